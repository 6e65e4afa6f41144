#include "protocols/runtime/dry_run.hpp"

#include <cmath>

namespace hopcast {
namespace {

constexpr std::int64_t most_dry_requests = 20'000'000;

Task run_dry(const Program& program, Communicator communicator) { co_await program(communicator); }

}  // namespace

Request DryRun::start(Operation& operation) {
  most_pending_ = std::max(most_pending_, ++pending_);
  if (++started_ > most_dry_requests) {
    world_.simulator_.stop();
  }
  world_.simulator_.after(Time(), Action::of<&DryRun::finish>(this, operation));
  return {operation, world_.simulator_.pool()};
}

void DryRun::finish(Operation& operation) {
  --pending_;
  complete(operation, world_.simulator_.pool());
}

Outcome DryRun::run(const Program& program, const Context& all) {
  world_.dry_run_ = this;
  // Rank 0 is often a root, so it stands only for itself. One rank is drawn from each stretch of the others.
  const int others = world_.ranks() - 1;
  const int stretches = std::min(others, std::clamp(others / 64, 1, 64));
  RandomStream random(world_.machine().seed, "dry run");
  double requests = 0;
  double pending = 0;
  for (int stretch = -1, first = 0; stretch < stretches; ++stretch) {
    const int ranks = stretch < 0 ? 1 : others / stretches + (stretch < others % stretches ? 1 : 0);
    const std::int64_t before = started_;
    most_pending_ = 0;
    world_.simulator_.spawn(run_dry(program, Communicator(world_, all, first + random.below(ranks))));
    world_.simulator_.run();
    if (started_ > most_dry_requests) {
      return {};
    }
    requests += static_cast<double>(started_ - before) * ranks;
    pending += static_cast<double>(most_pending_) * ranks;
    first += ranks;
  }
  Outcome estimate;
  estimate.messages = std::llround(requests / 2);
  estimate.most_requests = std::llround(pending);
  return estimate;
}

}  // namespace hopcast
