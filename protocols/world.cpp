#include "protocols/world.hpp"

#include <fmt/format.h>

#include "protocols/deadlock.hpp"
#include "sim/error.hpp"

namespace hopcast {

World::World(Machine machine, const MpiSettings& settings)
    : machine_(std::move(machine)),
      hardware_(simulator_, machine_),
      progress_(simulator_.pool(), machine_.ranks()),
      point_to_point_(hardware_, progress_, settings) {}

const Context& World::create_context(Group group) {
  constexpr std::size_t most_contexts = (std::size_t{1} << 32) / ids_per_context;
  if (contexts_.size() == most_contexts) {
    throw InputError(fmt::format("the program passes the limit of {} communicators", most_contexts));
  }
  for (int rank = 0; rank < group.size(); ++rank) {
    if (group[rank] < 0 || group[rank] >= machine_.ranks()) {
      throw InputError(
          fmt::format("a group has rank {}, but the machine has {}", group[rank], machine_.ranks()));
    }
  }
  const auto id = static_cast<std::uint32_t>(contexts_.size()) * ids_per_context;
  return contexts_.emplace_back(Context{std::move(group), id});
}

Task World::run_rank(const Program& program, Communicator communicator) {
  co_await program(communicator);
  outcome_.finished[communicator.rank()] = simulator_.now();
  progress_.poll(communicator.rank());  // as in MPI_Finalize
}

Outcome World::run(const Program& program, int ranks) {
  const FrameScope frames(simulator_.pool());
  const Context& all = create_context(Group::range(0, ranks));
  outcome_.finished.resize(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    simulator_.spawn(run_rank(program, Communicator(*this, all, rank)));
  }
  simulator_.run();
  if (simulator_.has_unfinished_tasks()) {
    throw Deadlock(point_to_point_.mailboxes());
  }
  refuse_unmatched(point_to_point_.mailboxes());
  return std::move(outcome_);
}

}  // namespace hopcast
