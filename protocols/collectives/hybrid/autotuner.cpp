#include "protocols/collectives/hybrid/autotuner.hpp"

#include "protocols/collectives/collective.hpp"
#include "protocols/collectives/hybrid/planner.hpp"
#include "protocols/runtime/world.hpp"

namespace hopcast {
namespace {

/// An algorithm displaces the best so far only if it takes at most this share of its time.
constexpr double winning_share = 0.99;
constexpr int most_autotuned_ranks = 1024;
constexpr Bytes most_autotuned_volume = mebibytes(4096);

/// The same collective on several groups at once.
class TrialRun {
 public:
  TrialRun(const Services& services, std::span<const Group> groups, const Call& call)
      : machine_(services.hardware.machine),
        settings_(services.settings),
        groups_(groups),
        memberships_(machine_.ranks()),
        is_nonblocking_(call.nonblocking) {
    machine_.engine = EngineKind::native;
    machine_.noise = {};
    for (const Group& group : groups) {
      for (int rank = 0; rank < group.size(); ++rank) {
        memberships_[group[rank]].push_back(static_cast<int>(layouts_.size()));
      }
      layouts_.emplace_back(CollectiveSpec{.operation = call.operation,
                                           .size = call.total(),
                                           .root = call.root % group.size(),
                                           .element = call.element,
                                           .wish = {&find_algorithm(call.operation, "hybrid")},
                                           .combines = call.combines,
                                           .datatype = call.datatype},
                            group.size());
    }
  }

  /// The time under an algorithm, or under the cost model's plan if that is empty. A run that reaches the
  /// `deadline` is given up, and has no time.
  std::optional<Time> time(std::string_view algorithm, std::optional<Time> deadline = {}) {
    World world(machine_, settings_);
    world.planner().impose(algorithm);
    running_ = world.ranks();
    if (deadline) {
      world.simulator().at(*deadline, Action::of<&TrialRun::give_up>(this));
    }
    try {
      return world.run([this](Communicator& comm) { return run_rank(comm); }).duration;
    } catch (const TooSlow&) {
      return std::nullopt;
    }
  }

 private:
  struct TooSlow : std::exception {};

  void give_up() const {
    if (running_ > 0) {
      throw TooSlow();
    }
  }

  Task run_rank(Communicator comm) {
    const std::vector<int>& own = memberships_[comm.rank()];
    std::vector<Request> requests;
    for (const int index : own) {
      const Communicator group = comm.split(groups_, index);
      if (is_nonblocking_ || own.size() > 1) {
        const auto slot = static_cast<int>(requests.size());
        co_await start_collective(group, layouts_[index], requests.emplace_back(), slot, is_nonblocking_);
      } else {
        co_await run_collective(group, layouts_[index]);
      }
    }
    co_await comm.wait_all(requests);
    --running_;
  }

  Machine machine_;
  const MpiSettings& settings_;
  std::span<const Group> groups_;
  std::vector<std::vector<int>> memberships_;  // by rank
  std::vector<Layout> layouts_;                // by group
  bool is_nonblocking_;
  int running_ = 0;
};

/// The likeliest winners come first, since a run ends as soon as it has lost.
std::vector<std::string_view> rivals_of_the_plan(Collective operation, bool shares_nodes) {
  std::vector<std::string_view> names{"in-network", "default"};
  for (const Algorithm& algorithm : algorithms(operation)) {
    const AlgorithmTraits& traits = algorithm.traits;
    const bool is_on_hosts = algorithm.needs.consult == nullptr && !traits.is_nccls;
    if (is_on_hosts && !traits.is_registered && !traits.spans_sites &&
        (shares_nodes || !algorithm.needs.is_of_shape)) {
      names.push_back(algorithm.name);
    }
  }
  return names;
}

}  // namespace

bool is_worth_autotuning(const Machine& machine, const Call& call) {
  return machine.ranks() <= most_autotuned_ranks && call.total() <= most_autotuned_volume / machine.ranks();
}

std::string_view autotune(const Services& services, std::span<const Group> groups, const Call& call) {
  const Machine& machine = services.hardware.machine;
  TrialRun trial(services, groups, call);
  Time best = trial.time("").value_or(Time());
  std::string_view winner;
  for (const std::string_view name : rivals_of_the_plan(call.operation, machine.ranks() > machine.nodes)) {
    if (const std::optional<Time> time = trial.time(name, best.scaled(winning_share))) {
      best = *time;
      winner = name;
    }
  }
  return winner;
}

}  // namespace hopcast
