#include "protocols/progress.hpp"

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
  inboxes_[rank].push(pool_.make(Notice{handler}));
  if (kind_ == ProgressKind::thread && !std::exchange(helpers_[rank].is_waking, true)) {
    hardware_.simulator.after(hardware_.cores.is_busy(thread_of(rank)) ? Time() : thread_.wake_up,
                              Action::of<&Progress::wake>(this, helpers_[rank]));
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

void Progress::help(const Site& site, Work work, Action done) {
  if (is_offloaded(site)) {
    perform(site, work, done);
  } else if (kind_ == ProgressKind::thread && hardware_.cores.is_busy(site.core)) {
    if (!thread_.own_core) {
      helpers_[site.core.rank].taken += work.duration;
      work.duration = work.duration.scaled(1 / thread_.share);
    }
    hardware_.cores.run(thread_of(site.core.rank), work, done);
  } else {
    hardware_.cores.run(site.core, work, done);
  }
}

void Progress::perform(const Site& site, Work work, Action done) {
  if (is_offloaded(site)) {
    hardware_.run_on_nic(site.core.rank, site.rail, work.duration, done);
  } else {
    run(site, work, done);
  }
}

void Progress::react(const Site& site, Work work, Action done) {
  if (overlooks(site)) {
    defer(site.core.rank, Action::of<&Progress::take>(this, pool_.make(Step{site, work, done})));
  } else {
    perform(site, work, done);
  }
}

void Progress::take(Step& step) {
  run(step.site, step.work, step.done);
  pool_.recycle(step);
}

void Progress::compute(CoreId core, Time duration, Action done) {
  away_[core.rank] = true;
  if (!helpers_.empty()) {
    ++helpers_[core.rank].computations;
    done = Action::of<&Progress::computed>(this, pool_.make(Step{{core}, {}, done}));
  }
  hardware_.cores.run(core, {duration}, done);
}

void Progress::computed(Step& step) {
  Helper& helper = helpers_[step.site.core.rank];
  if (helper.taken > Time()) {
    hardware_.cores.run(step.site.core, {std::exchange(helper.taken, {})},
                        Action::of<&Progress::computed>(this, step));
    return;
  }
  --helper.computations;
  const Action done = step.done;
  pool_.recycle(step);
  done();
}

}  // namespace hopcast
