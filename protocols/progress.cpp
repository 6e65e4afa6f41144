#include "protocols/progress.hpp"

namespace hopcast {

Progress::Progress(Hardware& hardware, const MpiSettings& settings)
    : hardware_(hardware),
      pool_(hardware.simulator.pool()),
      offload_(settings.progress == ProgressKind::offload && settings.reads_on(hardware.machine)),
      away_(hardware.machine.ranks()),
      inboxes_(hardware.machine.ranks()) {}

void Progress::perform(const Message& message, const Operation& operation, Work work, Action done) {
  if (is_offloaded(message)) {
    hardware_.run_on_nic(operation.owner, message.rail, work.duration, done);
  } else {
    hardware_.cores.run(operation.core_id(), work, done);
  }
}

void Progress::react(const Message& message, const Operation& operation, Work work, Action done) {
  if (away_[operation.owner] && !is_offloaded(message)) {
    notify(message, operation.owner,
           Action::of<&Progress::take>(this, pool_.make(Step{operation.core_id(), work, done})));
  } else {
    perform(message, operation, work, done);
  }
}

void Progress::take(Step& step) {
  hardware_.cores.run(step.core, step.work, step.done);
  pool_.recycle(step);
}

void Progress::drain(RankId rank) {
  away_[rank] = false;
  while (!inboxes_[rank].empty()) {
    Notice& notice = inboxes_[rank].pop();
    notice.handler();
    pool_.recycle(notice);
  }
}

}  // namespace hopcast
