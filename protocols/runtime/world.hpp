#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "protocols/collectives/chooser.hpp"
#include "protocols/collectives/in_network/multicast.hpp"
#include "protocols/one_sided/windows.hpp"
#include "protocols/runtime/communicator.hpp"
#include "protocols/runtime/outcome.hpp"
#include "protocols/runtime/point_to_point.hpp"

namespace hopcast {

class Planner;
class SwitchOffload;

/// What each rank runs, given its handle on the communicator of all.
using Program = std::function<Task(Communicator&)>;

/// Another job on the machine, which runs its program again and again until the timed job ends.
struct Background {
  Program program;
  /// The number of its ranks, which follow those of the job before it.
  int ranks;
  /// How long before the timed job it starts.
  Time lead;
  Time pause;
};

/// One run of an MPI program on a machine.
class World {
 public:
  /// The timed job has the first `ranks` ranks; by default all.
  World(Machine machine, MpiSettings settings, std::optional<int> ranks = {}, const Detail& detail = {});
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  Simulator& simulator() { return simulator_; }
  const Machine& machine() const { return machine_; }
  /// The number of ranks in the timed job.
  int ranks() const { return ranks_; }
  bool is_timed(RankId rank) const { return rank < ranks_; }
  Services& services() { return services_; }
  Chooser& chooser() { return chooser_; }
  HardwareMulticast& meetings() { return multicast_; }
  SwitchOffload& sessions() { return *switch_offload_; }
  Planner& planner() { return *planner_; }
  Windows& windows() { return windows_; }
  /// Attaches an observer. Call it before `run`.
  void observe(DataObserver& observer) {
    services_.observer = &observer;
    services_.is_watched = true;
  }
  /// Adds to the time that a rank of the timed job has spent in one kind of call.
  void account(RankId rank, int call, Time time);

  /// Makes a communicator, at no cost in simulated time. Its members join it with Communicator::in.
  const Context& create_context(Group group, std::span<const Context* const> siblings = {});

  /// A world runs once. Background jobs keep a deadlock from showing, so with them the job has a
  /// `time_limit`. Throws Deadlock, or InputError if the program breaks MPI's rules.
  Outcome run(const Program& program, std::span<const Background> background = {}, Time time_limit = {});

 private:
  friend class Communicator;

  void count_message(RankId sender, Bytes size) {
    if (is_timed(sender)) {
      ++outcome_.messages;
      outcome_.bytes += size;
      outcome_.longest = std::max(outcome_.longest, size);
      if (!outcome_.ranks.empty()) {
        ++outcome_.ranks[sender].messages;
        outcome_.ranks[sender].bytes += size;
      }
    }
  }
  Task run_rank(const Program& program, Communicator communicator, Time delay);
  Task run_background(const Background& job, Communicator communicator);

  Machine machine_;
  MpiSettings settings_;
  int ranks_;
  Simulator simulator_;
  Hardware hardware_;
  Services services_;
  PointToPoint point_to_point_;
  Chooser chooser_;
  HardwareMulticast multicast_;
  std::unique_ptr<SwitchOffload> switch_offload_;
  std::unique_ptr<Planner> planner_;
  Windows windows_;
  std::deque<Context> contexts_;
  std::map<std::tuple<const Context*, const Group*, std::size_t>, std::vector<const Context*>> splits_;
  Outcome outcome_;
  Time start_;
  int running_;
  bool has_background_ = false;
};

}  // namespace hopcast
