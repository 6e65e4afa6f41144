#pragma once

#include <unordered_map>

#include "models/machine/machine.hpp"
#include "models/observers/causes.hpp"
#include "sim/kernel/simulator.hpp"

namespace hopcast {

/// Follows the critical path as a run goes.
///
/// An event is set going by the last of the things that it needs. So the chain of those back to the start is
/// its critical path, and each pending event carries the sums over its chain. Nothing else is kept.
class CriticalPathTracker final : public Interceptor {
 public:
  struct Chain {
    Causes parts;
    /// The rank has just polled, and found something. If that makes its library send, the path is this one,
    /// on which the thing waited for progress. Otherwise it would have waited for the computation anyway.
    std::optional<Causes> by_waiting;

    void add(Cause cause, Time time);
  };

  explicit CriticalPathTracker(Simulator& simulator) : simulator_(simulator) { simulator.intercept(*this); }

  /// Of the event that runs now. Its parts add up to the present time.
  const Chain& chain() const { return chain_; }

  // Each of these returns an action that takes up a chain, and then runs `action`.

  /// The time until then goes to the `known` causes first, and the rest to `otherwise`.
  Action after(const Causes& known, Cause otherwise, Action action);
  /// A chain that is complete up to when it runs.
  Action along(const Chain& chain, Action action);
  /// For something that has arrived, and that runs when the rank polls.
  Action when_polled(RankId rank, Action action);
  /// What the hardware does not explain is a plain delay.
  Action intercept(Action action) override { return after({}, Cause::latency, action); }

  /// The rank starts now, on no chain.
  void begin() { chain_ = {only(Cause::late_start, simulator_.now())}; }
  void sends() { chain_ = {chain_.by_waiting.value_or(chain_.parts)}; }
  /// What follows is the program's own doing.
  void program_acts() { chain_.by_waiting.reset(); }
  /// Before that, nothing that has arrived could go on, even with progress.
  void posts_receive(RankId rank) { posts_[rank] = {chain_.parts, simulator_.now()}; }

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
  std::unordered_map<RankId, std::pair<Causes, Time>> posts_;
};

}  // namespace hopcast
