#include "protocols/collectives/hybrid/plan.hpp"

#include <fmt/format.h>

#include "sim/units/text.hpp"

namespace hopcast {
namespace {

/// A mixed plan has the roughest formulas, so it must promise at most this share of the best plain one's
/// time.
constexpr double mixed_margin = 0.92;
constexpr int shares_tried = 32;
constexpr int most_segments = 64;
/// With shorter pieces, the extra messages cost a guest more than they save its partners.
constexpr Bytes shortest_piece = kibibytes(32);

class PlanSearch {
 public:
  explicit PlanSearch(const PlanInputs& given) : given_(given), size_(given.call.total()) {}

  /// The best plan for the nodes' leaders.
  Plan best() {
    const HostCosts::Choice hosts = on_hosts(size_);
    best_ = {.hosts = hosts.algorithm, .expected = hosts.cost.time};
    if (given_.cover.trees != nullptr && given_.cover.guests.empty()) {
      try_switches_alone();
      try_splits();
    } else if (given_.cover.trees != nullptr) {
      try_guests();
    }
    return best_;
  }

 private:
  HostCosts::Choice on_hosts(Bytes size) const {
    return given_.rivals.among_leaders.best(given_.prices, given_.call.operation, given_.leaders, size);
  }
  bool takes(Mode mode, Bytes size) const {
    return mode == Mode::streaming ? given_.may_stream && size >= given_.model.streaming->threshold
                                   : size <= given_.model.longest;
  }
  Cost in_switches(Mode mode, Bytes size) const {
    return given_.prices.in_switches(*given_.cover.trees, size, mode, given_.rivals.turns,
                                     given_.rivals.sharers);
  }
  void consider(const Plan& plan, Time bound = Time::max()) {
    if (plan.expected < std::min(best_.expected, bound)) {
      best_ = plan;
      best_.cover = &given_.cover;
    }
  }

  void try_switches_alone() {
    for (const Mode mode : {Mode::low_latency, Mode::streaming}) {
      if (takes(mode, size_)) {
        consider({.mode = mode, .by_switches = size_, .expected = in_switches(mode, size_).time});
      }
    }
  }

  /// While the hosts' messages are on the wire, they and the stream each go at half speed. That draws out
  /// every group's turn on the tree, and holds the hosts up during their own group's.
  void try_splits() {
    const Time bound = best_.expected.scaled(mixed_margin);
    const Blocks shares = Blocks::even(size_, shares_tried, given_.call.element);
    for (int share = 1; share < shares_tried; ++share) {
      const Bytes first = shares.offset(share);
      if (first == size_ || !takes(Mode::streaming, first)) {
        continue;
      }
      const Cost tree = in_switches(Mode::streaming, first);
      const HostCosts::Choice hosts = on_hosts(size_ - first);
      const Time overlap = tree.on_wire.scaled(hosts.cost.on_wire / std::max(hosts.cost.time, Time(1)));
      const int sharers = given_.rivals.turns * given_.rivals.sharers;
      consider({.mode = Mode::streaming,
                .by_switches = first,
                .hosts = hosts.algorithm,
                .expected = std::max(tree.time + overlap * sharers,
                                     hosts.cost.time + overlap * given_.rivals.sharers)},
               bound);
    }
  }

  /// A pipeline of three stages: in from the guests, through the switches, and out to the guests.
  Plan with_guests(Mode mode, int segments) const {
    const CostModel& costs = given_.prices;
    const Coverage& cover = given_.cover;
    const Collective operation = given_.call.operation;
    const Bytes segment = size_.part(0, segments);
    const int pieces = segment / cover.partners() >= shortest_piece ? cover.partners() : 1;
    const Bytes piece = segment / pieces;
    const std::int64_t fan_in = (std::ssize(cover.guests) * pieces - 1) / std::ssize(cover.covered) + 1;

    const Cost transfer =
        costs.message(pieces > 1 ? given_.rivals.divided_visits : given_.rivals.visits, piece);
    const Cost combining = is_reduction(operation) ? costs.reduce(given_.rivals.visits, piece) * fan_in +
                                                         costs.copy(pieces > 1 ? segment : Bytes())
                                                   : Cost();
    const Time work = combining.time + costs.overheads(piece) * (fan_in - 1);
    const Cost tree = in_switches(mode, segment);
    // With a root, the guests' data and the stream go opposite ways on a partner's link.
    const Time shared = has_root(operation) ? Time() : transfer.on_wire;
    const Time period = std::max(tree.time + shared + work, transfer.time);
    const int trips = has_root(operation) ? 1 : 2;
    return {.mode = mode,
            .by_switches = size_,
            .segments = segments,
            .pieces = pieces,
            .expected = transfer.time * trips + work + tree.time + period * (segments - 1)};
  }

  void try_guests() {
    const Time bound = best_.expected.scaled(mixed_margin);
    if (takes(Mode::low_latency, size_)) {
      consider(with_guests(Mode::low_latency, 1), bound);
    }
    for (int segments = 1; segments <= most_segments && takes(Mode::streaming, size_ / segments);
         segments *= 2) {
      consider(with_guests(Mode::streaming, segments), bound);
    }
  }

  const PlanInputs& given_;
  Bytes size_;
  Plan best_;
};

/// Adds the steps within the nodes to a plan for their leaders.
void add_levels(Plan& plan, const PlanInputs& given) {
  const auto step = [&](Collective operation) {
    const HostCosts::Choice choice =
        given.rivals.within_nodes.best(given.prices, operation, *given.fullest_node, given.call.total());
    plan.expected += choice.cost.time;
    return choice.algorithm;
  };
  const Collective operation = given.call.operation;
  plan.levels = {"hybrid",
                 operation == Collective::bcast
                     ? ""
                     : step(operation == Collective::barrier ? operation : Collective::reduce),
                 operation == Collective::reduce ? "" : step(Collective::bcast)};
}

std::string describe(const Plan& plan, Bytes size) {
  if (plan.cover == nullptr) {
    return std::string(plan.hosts);
  }
  if (!plan.hosts.empty()) {
    return fmt::format("{:.0f}% {} + {}", 100 * (plan.by_switches / size), name_of(plan.mode), plan.hosts);
  }
  return fmt::format(
      "{}{}{}", name_of(plan.mode),
      plan.cover->guests.empty() ? "" : " + " + counted(std::ssize(plan.cover->guests), "guest"),
      plan.segments > 1 ? fmt::format(" in {} segments", plan.segments) : "");
}

}  // namespace

Plan best_plan(const PlanInputs& given) {
  // The libraries have many trees that the formulas do not know.
  if (given.cover.trees == nullptr && given.call.operation != Collective::allreduce) {
    return {.hosts = "default", .text = "default"};
  }
  Plan plan = PlanSearch(given).best();
  if (given.fullest_node != nullptr) {
    const HostCosts::Choice flat =
        given.rivals.on_all_ranks.best(given.prices, given.call.operation, given.ranks, given.call.total());
    add_levels(plan, given);
    if (flat.cost.time < plan.expected) {
      plan = {.hosts = flat.algorithm, .expected = flat.cost.time};
    }
  }
  plan.text = describe(plan, given.call.total());
  return plan;
}

}  // namespace hopcast
