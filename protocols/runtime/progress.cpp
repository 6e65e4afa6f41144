#include "protocols/runtime/progress.hpp"

namespace hopcast {

Progress::Progress(Hardware& hardware, const MpiSettings& settings)
    : hardware_(hardware),
      pool_(hardware.simulator.pool()),
      kind_(settings.progress == ProgressKind::offload && !settings.uses_rdma(hardware.machine)
                ? ProgressKind::polling
                : settings.progress),
      thread_(settings.thread),
      away_(hardware.machine.ranks()),
      inboxes_(hardware.machine.ranks()) {
  for (RankId rank = 0; kind_ != ProgressKind::polling && rank < hardware.machine.ranks(); ++rank) {
    helpers_.push_back({rank});
  }
}

void Progress::defer(RankId rank, Action handler) {
  std::optional<CriticalPathTracker>& trail = hardware_.watchers.trail;
  inboxes_[rank].push(pool_.make(Notice{trail ? trail->when_polled(rank, handler) : handler}));
  if (kind_ == ProgressKind::thread && !std::exchange(helpers_[rank].is_waking, true)) {
    const Action woken = Action::of<&Progress::wake>(this, helpers_[rank]);
    hardware_.simulator.after(hardware_.cores.is_busy(thread_of(rank)) ? Time() : thread_.wake_up,
                              trail ? trail->after({}, Cause::progress, woken) : woken);
  }
}

void Progress::wake(Helper& helper) {
  look(helper.rank);
  helper.is_waking = false;
}

void Progress::look(RankId rank) {
  while (!inboxes_[rank].empty()) {
    Notice& notice = inboxes_[rank].pop();
    notice.handler();
    pool_.recycle(notice);
  }
}

void Progress::help(const Endpoint& station, Work work, Action done) {
  if (is_offloaded(station)) {
    perform(station, work, done);
  } else if (kind_ == ProgressKind::thread && hardware_.cores.is_busy(station.core)) {
    if (!thread_.own_core) {
      helpers_[station.core.rank].taken += work.duration;
      work.duration = work.duration.scaled(1 / thread_.share);
    }
    hardware_.cores.run(thread_of(station.core.rank), work, done);
  } else {
    hardware_.cores.run(station.core, work, done);
  }
}

void Progress::perform(const Endpoint& station, Work work, Action done) {
  if (is_offloaded(station)) {
    hardware_.run_on_nic(station.core.rank, station.rail, work.duration, done);
  } else {
    run(station, work, done);
  }
}

void Progress::react(const Endpoint& station, Work work, Action done) {
  if (overlooks(station)) {
    defer(station.core.rank, Action::of<&Progress::take>(this, pool_.make(Step{station, work, done})));
  } else {
    perform(station, work, done);
  }
}

void Progress::take(Step& step) {
  run(step.station, step.work, step.done);
  pool_.recycle(step);
}

void Progress::compute(CoreId core, Time duration, Action done) {
  away_[core.rank] = true;
  if (!helpers_.empty()) {
    ++helpers_[core.rank].computations;
    done = Action::of<&Progress::computed>(this, pool_.make(Step{{core}, {}, done}));
  }
  hardware_.cores.run(core, {.duration = duration, .cause = Cause::computation}, done);
}

void Progress::computed(Step& step) {
  Helper& helper = helpers_[step.station.core.rank];
  if (helper.taken > Time()) {
    hardware_.cores.run(step.station.core, {std::exchange(helper.taken, {})},
                        Action::of<&Progress::computed>(this, step));
    return;
  }
  --helper.computations;
  const Action done = step.done;
  pool_.recycle(step);
  done();
}

}  // namespace hopcast
