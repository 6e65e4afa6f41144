#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "sim/units/quantities.hpp"

namespace hopcast {

/// MPI's predefined reduction operators.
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
  using enum Datatype;
  // clang-format off
  constexpr std::array<std::pair<Datatype, int>, datatype_names.size()> sizes{{
      {byte, 1}, {character, 1}, {int8, 1}, {int16, 2}, {integer, 4}, {int32, 4}, {int64, 8},
      {half, 2}, {bfloat16, 2}, {single, 4}, {real, 8}}};
  // clang-format on
  return Bytes(std::ranges::find(sizes, type, &std::pair<Datatype, int>::first)->second);
}

/// How long a group holds its streaming tree.
enum class TreeLock : std::uint8_t { queue, keep };

/// The mode for long vectors, in which the NICs and switches work without the cores.
struct Streaming {
  Bytes threshold = kibibytes(16);
  /// The latency that each aggregating switch adds.
  Time latency;
  std::optional<Rate> rate;
  /// The number of streaming trees that a switch serves at once.
  int trees = 1;
  TreeLock lock = TreeLock::queue;
};

/// Switches that combine what passes through them, after SHARP (Graham et al., 2016 and 2020).
struct InNetwork {
  /// The time that a core spends on each collective.
  Time overhead;
  /// The latency that each aggregating switch adds to an operation.
  Time latency;
  /// A switch's reduction rate, in bytes of the result. All groups share it.
  std::optional<Rate> rate;
  /// The most inputs that one stage combines.
  int radix = 36;
  /// The largest payload of one operation.
  Bytes payload = kibibytes(1);
  /// The most operations that a group has outstanding on each rail.
  int outstanding = 8;
  /// The longest vector that is cut into operations.
  Bytes longest = kibibytes(64);
  /// The most groups that can have a tree through one switch.
  int groups = 167;
  /// The switches multicast the result. If false, it pays each stage's latency again on its way down.
  bool multicast = true;
  std::optional<Streaming> streaming;
  /// The operators and datatypes that the switches support; empty means all.
  std::vector<Operator> operators;
  std::vector<Datatype> datatypes;
  /// For each switch of the wiring, whether it can aggregate. Empty if all can.
  std::vector<bool> able;
};

}  // namespace hopcast
