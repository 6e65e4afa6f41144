#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "sim/units/quantities.hpp"

namespace hopcast {

/// MPI's own operators.
enum class Operator : std::uint8_t { sum, product, min, max, minloc, maxloc, all, any, exclusive_or };
inline constexpr std::array<std::string_view, 9> operator_names{"sum",    "product", "min", "max", "minloc",
                                                                "maxloc", "and",     "or",  "xor"};

enum class Datatype : std::uint8_t {
  byte,
  character,
  int8,
  int16,
  integer,
  int32,
  int64,
  half,
  bfloat16,
  single,
  real
};
inline constexpr std::array<std::string_view, 11> datatype_names{
    "byte", "char", "int8", "int16", "int", "int32", "int64", "half", "bfloat16", "float", "double"};
constexpr Bytes size_of(Datatype type) {
  return Bytes(std::array{1, 1, 1, 2, 4, 4, 8, 2, 2, 4, 8}.at(static_cast<std::size_t>(type)));
}

/// How long a group holds its streaming tree.
enum class TreeLock : std::uint8_t { queue, keep };

/// The mode for long vectors, in which the NICs and switches work without the cores.
struct Streaming {
  Bytes threshold = kibibytes(16);
  /// What each aggregating switch adds.
  Time latency;
  std::optional<Rate> rate;
  /// That a switch serves at once.
  int trees = 1;
  TreeLock lock = TreeLock::queue;
};

/// Switches that combine what passes through them, after SHARP (Graham et al., 2016 and 2020).
struct InNetwork {
  /// A core's, for each collective.
  Time overhead;
  /// What each aggregating switch adds to an operation.
  Time latency;
  /// In bytes of the result. All groups share it.
  std::optional<Rate> rate;
  /// The most inputs that one stage combines.
  int radix = 36;
  /// Of one operation.
  Bytes payload = kibibytes(1);
  /// A group's operations on each rail.
  int outstanding = 8;
  /// The longest vector that is cut into operations.
  Bytes longest = kibibytes(64);
  /// That have a tree through one switch.
  int groups = 167;
  /// Otherwise a result goes through each stage again on its way down.
  bool multicast = true;
  std::optional<Streaming> streaming;
  /// Empty for all.
  std::vector<Operator> operators;
  std::vector<Datatype> datatypes;
  /// For each switch of the wiring, whether it can aggregate. Empty if all can.
  std::vector<bool> able;
};

}  // namespace hopcast
