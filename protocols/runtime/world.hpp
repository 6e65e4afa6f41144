#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <vector>

#include "protocols/collectives/chooser.hpp"
#include "protocols/collectives/in_network/multicast.hpp"
#include "protocols/collectives/trials.hpp"
#include "protocols/one_sided/windows.hpp"
#include "protocols/runtime/communicator.hpp"
#include "protocols/runtime/outcome.hpp"
#include "protocols/runtime/point_to_point.hpp"

namespace hopcast {

class DryRun;
class Nccl;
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
class World {  // NOLINT(clang-analyzer-optin.performance.Padding): the members are in the order of their use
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
  Chooser& chooser() { return choosers_.local(); }
  Trials& trials() { return trials_; }
  HardwareMulticast& meetings() {
    need_one_thread("hardware multicast");
    return multicast_;
  }
  SwitchOffload& sessions() {
    need_one_thread("an in-network collective");
    return *switch_offload_;
  }
  Planner& planner() {
    need_one_thread("a hybrid collective");
    return *planner_;
  }
  Windows& windows();
  /// Null unless the library is NCCL.
  Nccl* nccl() { return nccl_.get(); }
  /// Throws NeedsOneThread if the run is divided.
  void need_one_thread(const char* feature) const;
  /// Attaches an observer. Call it before `run`.
  void observe(DataObserver& observer) {
    services_.observer = &observer;
    services_.is_watched = true;
  }
  /// Adds to the time that a rank of the timed job has spent in one kind of call.
  void account(RankId rank, int call, Time time);
  /// Adds to the time that all ranks of the timed job have spent in one step of an application.
  void account_step(RankId rank, int step, Time time);

  /// An object that the ranks of a communicator share for the rest of an undivided run, made when it is first
  /// asked for. A communicator has one.
  template <class State>
  State& shared_by(const Context& context) {
    std::shared_ptr<void>& state = shared_states_[&context];
    state = state ? state : std::make_shared<State>();
    return *static_cast<State*>(state.get());
  }

  /// Makes a communicator, at no cost in simulated time. Its members join it with Communicator::in.
  const Context& create_context(Group group, std::span<const Context* const> siblings = {});

  /// The communicator whose messages, or whose collectives' messages, have this id.
  const Context& context_with(std::uint32_t id) const;

  /// A world runs once. Background jobs keep a deadlock from showing, so with them the job has a
  /// `time_limit`. Throws Deadlock, or InputError if the program breaks MPI's rules.
  Outcome run(const Program& program, std::span<const Background> background = {}, Time time_limit = {});

 private:
  friend class Communicator;
  friend class DryRun;

  /// A partition's part of the Outcome.
  struct Totals {
    std::int64_t messages = 0;
    Bytes bytes;
    Bytes longest;
    Time duration;
    std::int64_t local_messages = 0;
    Bytes local_bytes;
    /// In picoseconds. As whole numbers, their sum does not depend on the partitions.
    std::vector<__int128_t> in_steps;
  };

  Simulator& divided_as_asked(const Detail& detail);
  void gather_outcome();

  void count_message(RankId sender, Bytes size) {
    if (is_timed(sender)) {
      Totals& totals = totals_.local();
      ++totals.messages;
      totals.bytes += size;
      totals.longest = std::max(totals.longest, size);
      if (!outcome_.ranks.empty()) {
        ++outcome_.ranks[sender].messages;
        outcome_.ranks[sender].bytes += size;
      }
    }
  }
  void count_if_local(RankId sender, RankId receiver, Bytes size) {
    if (shares_nodes_ && is_timed(sender) && machine_.node_of(sender) == machine_.node_of(receiver)) {
      Totals& totals = totals_.local();
      ++totals.local_messages;
      totals.local_bytes += size;
    }
  }
  void count_computation(RankId rank, Time duration) {
    if (rank < std::ssize(computation_)) {
      computation_[rank] = std::min(computation_[rank], Time::max() - duration) + duration;
    }
  }
  Task run_rank(const Program& program, Communicator communicator, Time delay);
  Task run_background(const Background& job, Communicator communicator);

  Machine machine_;
  MpiSettings settings_;
  int ranks_;
  Outcome outcome_;
  Simulator simulator_;
  Hardware hardware_;
  Services services_;
  PointToPoint point_to_point_;
  PerPartition<Chooser> choosers_;
  Trials trials_{machine_, settings_};
  PerPartition<Totals> totals_;
  HardwareMulticast multicast_;
  std::unique_ptr<SwitchOffload> switch_offload_;
  std::unique_ptr<Planner> planner_;
  Windows windows_;
  std::unique_ptr<Nccl> nccl_;
  /// Guards the contexts, the splits, and what a context makes when it is first asked.
  std::recursive_mutex contexts_mutex_;
  std::deque<Context> contexts_;
  std::map<std::tuple<const Context*, const Group*, std::size_t>, std::vector<const Context*>> splits_;
  std::map<const Context*, std::shared_ptr<void>> shared_states_;
  Time start_;
  int running_;
  bool has_background_ = false;
  bool is_dry_;
  std::vector<Time> computation_;  // by timed rank
  bool shares_nodes_ = !machine_.seats.empty() || machine_.ranks_per_node > 1;
  DryRun* dry_run_ = nullptr;
};

}  // namespace hopcast
