#pragma once

#include <unordered_map>

#include "models/machine/machine.hpp"
#include "models/observers/causes.hpp"
#include "models/observers/path_record.hpp"
#include "sim/kernel/simulator.hpp"

namespace hopcast {

/// Tracks the critical path during a run.
///
/// An event is triggered by the last of the things that it needs. The chain of those triggers back to the
/// start is its critical path, and each pending event carries the sums over its chain. Beside that, only
/// the chains' flows are kept.
class CriticalPathTracker final : public Interceptor {
 public:
  struct Chain {
    Causes parts;
    /// Set when a poll has just found a message: the path on which that message waited for progress. It
    /// replaces `parts` if the library now sends. Otherwise the computation was the limit anyway.
    std::optional<Causes> by_waiting;
    // The last hop in `record` of each of the two.
    std::int64_t hop = PathHop::none;
    std::int64_t hop_by_waiting = PathHop::none;

    void add(Cause cause, Time time);
  };

  explicit CriticalPathTracker(Simulator& simulator) : simulator_(simulator) { simulator.intercept(*this); }

  /// The chain of the event that is running. Its parts add up to the present time.
  const Chain& chain() const { return chain_; }

  // Each of these returns an action that takes up a chain, and then runs `action`.

  /// The time until then goes to the `known` causes first, and the rest to `otherwise`.
  Action after(const Causes& known, Cause otherwise, Action action);
  /// Continues `chain`, which already covers the time until the action runs.
  Action along(const Chain& chain, Action action);
  /// Continues the chain of something that has arrived, and is handled when the rank polls.
  Action when_polled(RankId rank, Action action);
  /// Counts any delay that the hardware does not explain as latency.
  Action intercept(Action action) override { return after({}, Cause::latency, action); }

  /// Starts a new chain for a rank that starts now.
  void begin() { chain_ = {only(Cause::late_start, simulator_.now())}; }
  void sends() {
    chain_ = {
        chain_.by_waiting.value_or(chain_.parts), {}, chain_.by_waiting ? chain_.hop_by_waiting : chain_.hop};
  }
  /// Notes that the running event is the end of this flow.
  void add_hop(PathHop hop) {
    hop.previous = std::exchange(chain_.hop, std::ssize(record.hops));
    record.hops.push_back(hop);
  }
  /// Notes that the program itself causes what follows, so it did not wait for progress.
  void program_acts() { chain_.by_waiting.reset(); }
  /// Notes a posted receive. Until then no message that had arrived could go on, even with progress.
  void posts_receive(RankId rank) { posts_[rank] = {chain_, simulator_.now()}; }

  PathRecord record;
  /// The rank after the last of each job, the timed one first.
  std::vector<RankId> job_ends;

 private:
  struct Link {
    Chain chain;
    Time since;
    Causes known;
    Cause otherwise;
    RankId rank;
    Action action;
  };

  void follow(Link& link);
  void polled(Link& link);

  Simulator& simulator_;
  Chain chain_{};
  std::unordered_map<RankId, std::pair<Chain, Time>> posts_;
};

}  // namespace hopcast
