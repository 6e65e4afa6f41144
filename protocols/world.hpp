#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "protocols/communicator.hpp"
#include "protocols/point_to_point.hpp"

namespace hopcast {

/// What each rank runs, given its handle on the communicator of all.
using Program = std::function<Task(Communicator&)>;

struct Outcome {
  /// When each rank's program ended.
  std::vector<Time> finished;
  /// The program's own sends, without control messages.
  std::int64_t messages = 0;
  Bytes bytes;

  Time slowest() const { return std::ranges::max(finished); }
};

/// One run of an MPI program on a machine.
class World {
 public:
  /// A context's first id is for its own messages; its collectives take the rest in rotation.
  static constexpr std::uint32_t ids_per_context = 1024;

  World(Machine machine, const MpiSettings& settings);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World() { simulator_.destroy_tasks(); }

  Simulator& simulator() { return simulator_; }

  /// Makes a communicator, at no cost in simulated time. Its members join it with Communicator::in.
  const Context& create_context(Group group);

  /// Runs `program` on the first `ranks` ranks. A world runs once.
  /// Throws Deadlock, or InputError if the program breaks MPI's rules.
  Outcome run(const Program& program, int ranks);
  Outcome run(const Program& program) { return run(program, machine_.ranks()); }

 private:
  friend class Communicator;

  Task run_rank(const Program& program, Communicator communicator);

  Machine machine_;
  Simulator simulator_;
  Hardware hardware_;
  Progress progress_;
  PointToPoint point_to_point_;
  std::deque<Context> contexts_;
  Outcome outcome_;
};

}  // namespace hopcast
