#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "protocols/collectives/call.hpp"
#include "protocols/runtime/communicator.hpp"
#include "sim/kernel/task.hpp"

namespace hopcast {

/// All that the choice of an algorithm may depend on. It is the same on every rank.
struct CallProperties {
  Collective operation;
  int ranks;
  /// The size of the vector, or of the mean block if the operation is sized by block.
  Bytes size;
  /// The size of the vector, or of all the blocks together.
  Bytes total;
  Bytes element;
  bool equal_blocks;
  bool commutative;
  bool built_in;
  bool nonblocking;
  /// The ranks span several nodes, and some share one.
  bool two_levels;
  /// Each node's ranks are consecutive.
  bool consecutive;
  /// The ranks span several nodes, to which the switches can multicast.
  bool multicast;
  /// Some ranks share a node.
  bool shares_nodes;
  bool several_nodes;
  bool several_sites;
  /// Some ranks share a node, and talk through its memory.
  bool shares_memory = false;

  friend bool operator==(const CallProperties&, const CallProperties&) = default;
};

/// What the switches can do for a call. It is the same on every rank.
struct OffloadDecision {
  /// What is missing, as text that follows "it needs"; empty if the algorithm can run.
  std::string lacks;
  /// How the algorithm will run, such as "streaming".
  std::string plan;

  friend bool operator==(const OffloadDecision&, const OffloadDecision&) = default;
};

struct Precondition {
  bool (*holds)(const CallProperties&, const Tuning&) = nullptr;
  /// The condition, as text that follows "it needs".
  std::string_view text;
  /// The algorithm that runs otherwise; "default" for the library's choice.
  std::string_view fallback;
  /// The condition is about rank placement, so a step among some of the ranks may miss it without a note.
  bool is_of_shape = false;
  /// A further check, made if `holds` passes, of switch resources that can run out.
  OffloadDecision (*consult)(const Communicator&, const Call&) = nullptr;
};

/// An algorithm takes the parameters that have a default here.
struct TuningDefaults {
  std::optional<Bytes> segment;
  std::optional<int> radix;
  std::optional<int> window;
  /// `all_rails`, or zero for ordinary messages.
  std::optional<int> ports;

  static constexpr int all_rails = -1;
  /// A value of `segment` that means 1/64 of the size, and at least 64 KiB.
  static constexpr Bytes by_size{-1};

  /// The names of the parameters that are set here, and not in `other`.
  std::vector<std::string_view> not_among(const TuningDefaults& other) const;

  friend bool operator==(const TuningDefaults&, const TuningDefaults&) = default;
};

/// How the chooser treats a built-in algorithm differently from the rest. Registration overwrites these.
struct AlgorithmTraits {
  bool allows_radix_one = false;
  bool has_nearest_first = false;  ///< See Library::nearest_first
  bool spans_sites = false;
  bool is_for_two_ranks = false;
  bool is_registered = false;   ///< It is a user's, so its ranks may share state
  bool is_unthrottled = false;  ///< Every rank posts a message to every other at once
  bool is_nccls = false;        ///< Only NCCL has it, and runs it; see Nccl::run
};

struct Algorithm {
  Collective operation;
  std::string_view name;
  std::function<Task(Communicator comm, Call call)> run;
  std::string_view summary;
  TuningDefaults takes;
  Precondition needs;
  AlgorithmTraits traits{};
};

/// All algorithms, sorted by operation. The first of each operation has no precondition.
std::span<const Algorithm> algorithms();
std::span<const Algorithm> algorithms(Collective operation);

/// Throws InputError if the operation has none of that name.
const Algorithm& find_algorithm(Collective operation, std::string_view name);

/// Adds an algorithm of your own for the rest of the process, or replaces one that you added under that name.
/// Its texts are copied. Sweeps call `run` from several threads. Throws InputError for a bad or built-in
/// name.
void register_algorithm(Algorithm algorithm);

/// A request for an algorithm and its parameters. With neither `algorithm` nor `library`, `mpi.algorithms`
/// decides, or else the library.
struct AlgorithmRequest {
  const Algorithm* algorithm = nullptr;
  /// The library alone chooses, here and in every step.
  bool library = false;
  TuningDefaults tuning;
  /// The algorithm replaces only the library's choice: `mpi.algorithms` and the user's rules come first.
  bool yields = false;

  friend bool operator==(const AlgorithmRequest&, const AlgorithmRequest&) = default;
};

/// Chooses an algorithm and runs it. `comm` is a collective's handle; see Communicator::next_collective.
Task perform(const Communicator& comm, Call call, const AlgorithmRequest& request = {});

}  // namespace hopcast
