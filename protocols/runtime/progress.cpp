#include "protocols/runtime/progress.hpp"

namespace hopcast {

Progress::Progress(Hardware& hardware, const MpiSettings& settings)
    : hardware_(hardware),
      pool_(hardware.simulator.pool()),
      kind_(settings.progress == ProgressKind::offload && !settings.uses_rdma(hardware.machine)
                ? ProgressKind::polling
                : settings.progress),
      thread_(settings.thread),
      states_(hardware.machine.ranks()),
      inboxes_(hardware.machine.ranks()) {
  for (RankId rank = 0; kind_ != ProgressKind::polling && rank < hardware.machine.ranks(); ++rank) {
    helpers_.push_back({rank});
  }
}

void Progress::defer(RankId rank, Action handler) {
  std::optional<CriticalPathTracker>& tracker = hardware_.watchers.trail;
  inboxes_[rank].push(pool_.make(Notice{tracker ? tracker->when_polled(rank, handler) : handler}));
  if (kind_ == ProgressKind::thread && !std::exchange(helpers_[rank].is_waking, true)) {
    const Action woken = Action::of<&Progress::wake>(this, helpers_[rank]);
    hardware_.simulator.after(hardware_.cores.is_busy(thread_of(rank)) ? Time() : thread_.wake_up,
                              tracker ? tracker->after({}, Cause::progress, woken) : woken);
  }
}

void Progress::wake(Helper& helper) {
  look(helper.rank);
  helper.is_waking = false;
}

void Progress::look(RankId rank) {
  Fifo<Notice>* inbox = inboxes_.find(rank);
  while (inbox != nullptr && !inbox->empty()) {
    Notice& notice = inbox->pop();
    notice.handler();
    pool_.recycle(notice);
  }
}

void Progress::help(const Endpoint& endpoint, Work work, Action done) {
  if (is_offloaded(endpoint)) {
    perform(endpoint, work, done);
  } else if (kind_ == ProgressKind::thread && hardware_.cores.is_busy(endpoint.core)) {
    if (!thread_.own_core) {
      helpers_[endpoint.core.rank].taken += work.duration;
      work.duration = work.duration.scaled(1 / thread_.share);
    }
    hardware_.cores.run(thread_of(endpoint.core.rank), work, done);
  } else {
    hardware_.cores.run(endpoint.core, work, done);
  }
}

void Progress::perform(const Endpoint& endpoint, Work work, Action done) {
  if (is_offloaded(endpoint)) {
    hardware_.run_on_nic(endpoint.core.rank, endpoint.rail, work.duration, done);
  } else {
    run(endpoint, work, done);
  }
}

void Progress::react(const Endpoint& endpoint, Work work, Action done) {
  if (must_defer(endpoint)) {
    defer(endpoint.core.rank, Action::of<&Progress::take>(this, pool_.make(Step{endpoint, work, done})));
  } else {
    perform(endpoint, work, done);
  }
}

void Progress::take(Step& step) {
  run(step.endpoint, step.work, step.done);
  pool_.recycle(step);
}

void Progress::compute(CoreId core, Time duration, Action done) {
  states_[core.rank] = State::computing;
  if (!helpers_.empty()) {
    ++helpers_[core.rank].computations;
    done = Action::of<&Progress::computed>(this, pool_.make(Step{{core}, {}, done}));
  }
  hardware_.cores.run(core, {.duration = duration, .cause = Cause::computation}, done);
}

void Progress::computed(Step& step) {
  Helper& helper = helpers_[step.endpoint.core.rank];
  if (helper.taken > Time()) {
    hardware_.cores.run(step.endpoint.core, {std::exchange(helper.taken, {})},
                        Action::of<&Progress::computed>(this, step));
    return;
  }
  --helper.computations;
  const Action done = step.done;
  pool_.recycle(step);
  done();
}

}  // namespace hopcast
