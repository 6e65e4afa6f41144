#include "topologies/routing/balanced_routes.hpp"

#include <boost/container_hash/hash.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>

#include "sim/process/interruption.hpp"
#include "sim/units/error.hpp"
#include "topologies/routing/twin_graph.hpp"

namespace hopcast {

/// A goal is a switch with adapters. The tables are filled in turns, one for each goal.
struct BalancedRoutes::Tables {
  /// The entries of some switches, for consecutive turns. Each is the start of a pattern.
  struct Row {
    int first_turn;
    std::vector<std::uint32_t> starts;
  };
  /// From `first_turn` on, a switch follows `row`.
  struct Stay {
    int first_turn;
    int row;
  };

  std::vector<int> turn_of_switch;
  /// Each adapter's place among those of its switch.
  std::vector<int> place_of_adapter;
  /// Each switch's stays, in order.
  std::vector<std::vector<Stay>> stays;
  std::vector<Row> rows;
  /// A pattern has a port for each adapter of a goal. Equal patterns are kept once.
  std::vector<int> patterns;
};

/// Switches with the same peers, as many adapters and the same counts of routes choose alike. They form a
/// cohort, which chooses once for them all and has one row. A switch leaves its cohort for its own turn, and
/// when others' routes pass through it.
class BalancedRoutes::Filler {
 public:
  Filler(const SwitchGraph& graph, Tables& tables)
      : graph_(graph), twins_(graph), tables_(tables), adapters_at_(graph.switches()) {
    for (const int at : graph.attachments()) {
      tables.place_of_adapter.push_back(at == SwitchGraph::unreachable ? 0 : adapters_at_[at]++);
    }
    tables.turn_of_switch.resize(graph.switches());
    tables.stays.resize(graph.switches());
  }

  void fill() {
    for (int at = 0; at < graph_.switches(); ++at) {
      join(at, Counts(graph_.ports(at).size()));
    }
    for (goal_ = 0; goal_ < graph_.switches(); ++goal_) {
      if (adapters_at_[goal_] > 0) {
        throw_if_interrupted();
        tables_.turn_of_switch[goal_] = turn_;
        Counts routes = leave(goal_);
        take_turn();
        ++turn_;
        join(goal_, std::move(routes));
      }
    }
  }

 private:
  using Counts = std::vector<std::int64_t>;

  struct Cohort {
    /// A switch that is or was a member. Its ports lead where those of the members do.
    int sample;
    /// The routes so far over each port of one member.
    Counts routes;
    int members = 0;
    /// The routes that pass through in this turn, to each adapter of the goal; empty if there are none.
    Counts passing;
    /// The ports on shortest paths, and the class of the goal for which they were found.
    std::vector<int> ways;
    int ways_class = -1;
  };

  int cohort_of(int at) const { return tables_.stays[at].back().row; }

  int add_cohort(int at, Counts routes) {
    cohorts_.push_back({at, std::move(routes)});
    tables_.rows.push_back({turn_});
    const int index = static_cast<int>(cohorts_.size()) - 1;
    if (adapters_at_[at] > 0) {
      senders_.push_back(index);
    }
    return index;
  }

  void enter(int at, int cohort) {
    ++cohorts_[cohort].members;
    tables_.stays[at].push_back({turn_, cohort});
  }

  /// Returns the counts of routes that the switch takes with it.
  Counts leave(int at) {
    Cohort& cohort = cohorts_[cohort_of(at)];
    --cohort.members;
    return cohort.routes;
  }

  /// Only the differences between the counts of a switch decide its choices.
  static bool differ_by_a_constant(const Counts& a, const Counts& b) {
    return std::ranges::equal(a, b, [&](std::int64_t x, std::int64_t y) { return x - y == a[0] - b[0]; });
  }

  void join(int at, Counts routes) {
    std::vector<int> shape{twins_.class_of(at), adapters_at_[at]};
    std::ranges::transform(graph_.ports(at), std::back_inserter(shape), &SwitchGraph::Port::peer);
    std::vector<int>& alike = cohorts_by_shape_[shape];
    std::erase_if(alike, [this](int index) { return cohorts_[index].members == 0; });
    const auto found = std::ranges::find_if(
        alike, [&](int index) { return differ_by_a_constant(cohorts_[index].routes, routes); });
    enter(at, found != alike.end() ? *found : alike.emplace_back(add_cohort(at, std::move(routes))));
  }

  /// Cohorts choose from the farthest in, so each knows by then which routes pass through it.
  void take_turn() {
    if (twins_.class_of(goal_) != searched_class_) {
      searched_class_ = twins_.class_of(goal_);
      distances_ = twins_.distances_to(goal_);
      by_distance_.resize(std::max(std::ranges::max(distances_), 0) + 1);
    }
    std::erase_if(senders_, [this](int index) { return cohorts_[index].members == 0; });
    for (const int index : senders_) {
      schedule(index);
    }
    for (std::size_t distance = by_distance_.size() - 1; distance > 0; --distance) {
      for (const int index : by_distance_[distance]) {
        route(cohorts_[index], distance == 1);
        record(tables_.rows[index]);
      }
      by_distance_[distance].clear();
    }
  }

  void schedule(int cohort) {
    if (const int distance = distances_[twins_.class_of(cohorts_[cohort].sample)]; distance > 0) {
      by_distance_[distance].push_back(cohort);
    }
  }

  /// Sets `pattern_`, and passes the routes on to the next switches.
  void route(Cohort& cohort, bool is_last_hop) {
    if (is_last_hop || cohort.ways_class != searched_class_) {
      twins_.find_ways(cohort.sample, goal_, distances_, cohort.ways);
      cohort.ways_class = searched_class_;
    }
    Counts& sources = cohort.passing;
    sources.resize(adapters_at_[goal_]);
    for (const int own = adapters_at_[cohort.sample]; std::int64_t& count : sources) {
      count += own;
    }
    pattern_.assign(sources.size(), cohort.ways.front());
    if (cohort.ways.size() == 1) {
      cohort.routes[cohort.ways.front()] += std::reduce(sources.begin(), sources.end());
    } else {
      choose_ports(cohort, sources);
    }
    if (!is_last_hop) {
      pass_on(cohort, sources);
    }
    sources.clear();
  }

  /// Every way has one of the goal's adapters before any has another, so that they spread over every way in.
  void choose_ports(Cohort& cohort, const Counts& sources) {
    unused_ways_.clear();
    for (std::size_t adapter = 0; adapter < sources.size(); ++adapter) {
      if (sources[adapter] == 0) {
        continue;
      }
      if (unused_ways_.empty()) {
        unused_ways_ = cohort.ways;
      }
      const auto best = std::ranges::min_element(unused_ways_, {},
                                                 [&](int way) { return std::pair(cohort.routes[way], way); });
      pattern_[adapter] = *best;
      cohort.routes[*best] += sources[adapter];
      *best = unused_ways_.back();
      unused_ways_.pop_back();
    }
  }

  void pass_on(const Cohort& cohort, const Counts& sources) {
    const std::span<const SwitchGraph::Port> ports = graph_.ports(cohort.sample);
    onward_.resize(std::max(onward_.size(), ports.size()));
    for (const int way : cohort.ways) {
      onward_[way] = nullptr;
    }
    for (std::size_t adapter = 0; adapter < sources.size(); ++adapter) {
      if (const int way = pattern_[adapter]; sources[adapter] > 0) {
        if (onward_[way] == nullptr) {
          onward_[way] = passing_through(ports[way].peer).data();
        }
        onward_[way][adapter] += sources[adapter] * cohort.members;
      }
    }
  }

  Counts& passing_through(int at) {
    if (Counts& known = cohorts_[cohort_of(at)].passing; !known.empty()) {
      return known;
    }
    const bool splits = cohorts_[cohort_of(at)].members > 1;
    if (splits) {
      enter(at, add_cohort(at, leave(at)));
    }
    if (splits || adapters_at_[at] == 0) {
      schedule(cohort_of(at));
    }
    Counts& passing = cohorts_[cohort_of(at)].passing;
    passing.resize(pattern_.size());
    return passing;
  }

  /// Where `pattern_` starts in the tables, to which it is added if it is new.
  std::uint32_t find_pattern() {
    constexpr std::size_t most_remembered = 1 << 22;
    if (remembered_ > most_remembered) {  // an irregular fabric repeats few patterns
      pattern_starts_.clear();
      remembered_ = 0;
    }
    const auto [known, is_new] = pattern_starts_.try_emplace(pattern_, tables_.patterns.size());
    if (is_new) {
      tables_.patterns.insert(tables_.patterns.end(), pattern_.begin(), pattern_.end());
      remembered_ += pattern_.size();
    }
    return known->second;
  }

  void record(Tables::Row& row) {
    constexpr std::size_t most_entries = 1 << 28;
    const bool repeats =
        !row.starts.empty() && row.starts.back() + pattern_.size() <= tables_.patterns.size() &&
        std::equal(pattern_.begin(), pattern_.end(), tables_.patterns.begin() + row.starts.back());
    const std::uint32_t start = repeats ? row.starts.back() : find_pattern();
    const std::size_t length = turn_ - row.first_turn + 1;
    row_entries_ += length - row.starts.size();
    row.starts.resize(length, start);
    if (std::max(row_entries_, tables_.patterns.size()) > most_entries) {
      throw InputError(
          fmt::format("balanced routes for {} switches and {} adapters pass the limit of {} table "
                      "entries; set machine.routing to ecmp or adaptive",
                      graph_.switches(), graph_.attachments().size(), most_entries));
    }
  }

  const SwitchGraph& graph_;
  TwinGraph twins_;
  Tables& tables_;
  std::vector<int> adapters_at_;
  std::deque<Cohort> cohorts_;  // in the order of the rows
  std::vector<int> senders_;    // the cohorts with adapters
  std::map<std::vector<int>, std::vector<int>> cohorts_by_shape_;
  std::unordered_map<std::vector<int>, std::uint32_t, boost::hash<std::vector<int>>> pattern_starts_;
  std::size_t remembered_ = 0;
  std::size_t row_entries_ = 0;

  int turn_ = 0;
  int goal_ = 0;
  int searched_class_ = -1;
  std::vector<int> distances_;
  std::vector<std::vector<int>> by_distance_;
  std::vector<int> pattern_;
  std::vector<int> unused_ways_;
  std::vector<std::int64_t*> onward_;  // for each port, the routes that pass through its peer
};

BalancedRoutes::BalancedRoutes(const SwitchGraph& graph, CableId /*cables*/) : graph_(graph) {
  const auto tables = std::make_shared<Tables>();
  Filler(graph, *tables).fill();
  tables_ = tables;
}

void BalancedRoutes::path(CableId source, CableId destination, Route& route) const {
  const int goal = graph_.attachments()[destination];
  const int turn = tables_->turn_of_switch[goal];
  for (int at = graph_.attachments()[source]; at != goal;) {
    const auto next_stay = std::ranges::upper_bound(tables_->stays[at], turn, {}, &Tables::Stay::first_turn);
    const Tables::Row& row = tables_->rows[std::prev(next_stay)->row];
    const int way =
        tables_->patterns[row.starts[turn - row.first_turn] + tables_->place_of_adapter[destination]];
    const SwitchGraph::Port& port = graph_.ports(at)[way];
    route.push_back(port.link);
    at = port.peer;
  }
}

}  // namespace hopcast
