#include "scenarios/results/explanation.hpp"

#include <cmath>

#include "scenarios/format/scenario.hpp"
#include "scenarios/results/simulation.hpp"

namespace hopcast {
namespace {

/// The relative change of a parameter. A much smaller one would be lost among the reorderings that it causes.
constexpr double step_share = 0.01;

/// A parameter becomes (1 + share) times itself, plus `more` picoseconds (for G, picoseconds per byte).
struct Change {
  double share = 0;
  double more = 0;

  Time added_to(Time time) const { return Time::rounded(share * static_cast<double>(time.count()) + more); }
  Rate of(Rate rate) const {
    return Rate::from_picoseconds_per_byte((1 + share) * rate.picoseconds_per_byte() + more);
  }
};

double wire_bytes_per_byte(const Wire& link) { return (link.mtu + link.header) / link.mtu; }

struct NetworkParameter {
  const char* name;
  /// The parameter's typical value, and the smallest step that can be added to it.
  double (*usual)(const Cluster&);
  double least;
  void (*change)(Cluster&, Change);
};

constexpr NetworkParameter latency{
    "L", [](const Cluster& cluster) { return static_cast<double>(cluster.loggp.control().latency.count()); },
    1,
    [](Cluster& cluster, Change change) {
      for (LogGP& range : cluster.loggp.ranges) {
        range.latency += change.added_to(range.latency);
      }
    }};

constexpr NetworkParameter overhead{
    "o",
    [](const Cluster& cluster) {
      const LogGP& range = cluster.loggp.control();
      return static_cast<double>((range.send_overhead + range.receive_overhead).count()) / 2;
    },
    1,
    [](Cluster& cluster, Change change) {
      for (LogGP& range : cluster.loggp.ranges) {
        range.send_overhead += change.added_to(range.send_overhead);
        range.receive_overhead += change.added_to(range.receive_overhead);
      }
    }};

/// G is only one of the things that can set the pace of bytes, so the cables and the bus change with it.
constexpr NetworkParameter gap_per_byte{
    "G",
    [](const Cluster& cluster) {
      return std::max(cluster.loggp.ranges.back().gap_per_byte.value_or(Rate()).picoseconds_per_byte(),
                      cluster.link.rate.value_or(Rate()).picoseconds_per_byte());
    },
    1e-3,
    [](Cluster& cluster, Change change) {
      for (LogGP& range : cluster.loggp.ranges) {
        range.gap_per_byte =
            range.gap_per_byte ? std::optional(change.of(*range.gap_per_byte)) : std::nullopt;
      }
      cluster.link.speed /= 1 + change.share;
      cluster.link.extra_picoseconds_per_byte += change.more / wire_bytes_per_byte(cluster.link);
      if (cluster.node.bus) {
        cluster.node.bus->rate = change.of(cluster.node.bus->rate);
      }
    }};

class SensitivityAnalysis {
 public:
  SensitivityAnalysis(const Scenario& scenario, double time_us) : scenario_(scenario), time_us_(time_us) {}

  Sensitivity of(const NetworkParameter& parameter) const {
    const double usual = parameter.usual(scenario_.machine.model.cluster(0));
    const double step = parameter.least * std::max(std::round(step_share * usual / parameter.least), 1.0);
    const double slope = added_by(parameter, {.more = step}) * 1e6 / step;
    const double other = added_by(parameter, {.more = 10 * step}) * 1e6 / (10 * step);
    const bool differs = std::abs(slope - other) > std::max(0.2 * std::abs(slope), 0.5);
    return {parameter.name, slope, added_by(parameter, {.share = step_share}) / time_us_ / step_share,
            differs ? std::optional(other) : std::nullopt};
  }

  Sensitivity of_wide_area() const {
    const auto added = [this](const auto& more) {
      Scenario changed = scenario_;
      std::ranges::for_each(changed.machine.model.wide_links,
                            [&more](WideLink& link) { link.latency += more(link.latency); });
      return simulate_job(changed).result.time_us - time_us_;
    };
    const Time step = std::max(scenario_.machine.model.wide_link(0, 1).latency.scaled(step_share), Time(1));
    return {"wan_latency", added([step](Time /*latency*/) { return step; }) / step.microseconds(),
            added([](Time own) { return own.scaled(step_share); }) / time_us_ / step_share};
  }

  /// The time is nearly linear in L, piece by piece, so secants within a bracket need few runs. Where it
  /// is not, the search starts lower, to find the first crossing, and at a jump it ends on the near side.
  std::optional<double> tolerated_latency(double slowdown, const Sensitivity& sensitivity) const {
    constexpr int most_runs = 40;
    const double allowed = slowdown * time_us_;
    std::pair<double, double> low(0, -allowed);  // more latency, and the excess over what is allowed
    std::optional<std::pair<double, double>> high;
    double more = allowed / std::max({sensitivity.slope, sensitivity.other_slope.value_or(0), 1.0});
    more /= sensitivity.other_slope ? 8 : 1;
    for (int run = 0; run < most_runs && more < 1e3 * time_us_; ++run) {
      const double excess = added_by(latency, {.more = more * 1e6}) - allowed;
      if (std::abs(excess) < 2e-3 * allowed) {
        return more;
      }
      (excess < 0 ? low : high.emplace()) = {more, excess};
      if (!high) {
        more *= 2;
      } else if (high->first - low.first < 2e-3 * high->first) {
        break;
      } else {
        more = low.first +
               (high->first - low.first) * (run % 3 == 2 ? 0.5 : low.second / (low.second - high->second));
      }
    }
    return high ? std::optional(low.first) : std::nullopt;
  }

 private:
  /// The time that the change adds, in microseconds.
  double added_by(const NetworkParameter& parameter, Change change) const {
    Scenario changed = scenario_;
    std::ranges::for_each(changed.machine.model.all_sites(),
                          [&](Cluster& site) { parameter.change(site, change); });
    return simulate_job(changed).result.time_us - time_us_;
  }

  const Scenario& scenario_;
  double time_us_;
};

Explanation explain_point(const Scenario& scenario, const std::optional<TimelineScope>& timeline) {
  SimulatedPoint point = simulate_job(scenario, {.links = true, .critical_path = true, .timeline = timeline});
  add_interval(scenario, point);
  Explanation explanation{std::move(point.result)};
  Result& result = explanation.result;
  const std::vector<PathHop> path = point.outcome.path_record.path_of(result.path->rank);
  if (result.time_us > 0) {
    explanation.picture = path_picture(scenario, point.outcome, path, result.path->rank);
  }
  if (scenario.repetitions > 1) {
    result.notes.emplace_back("this explains the first of the repetitions");
  }
  if (std::abs(result.path->length_us - result.time_us) > 1e-9 * result.time_us) {
    result.notes.push_back(fmt::format(
        "the critical path takes {}, and its parts are scaled to the time that the workload reports",
        readable_time(result.path->length_us)));
  }
  if (result.links.empty() || result.time_us == 0) {
    result.notes.emplace_back("no message crosses the network, so its L, o and G have no effect");
    return explanation;
  }
  explanation.cables = costly_cables(scenario, point.outcome, path, result.time_us);
  for (CostlyCable& cable : explanation.cables) {
    cable.added_us *= result.time_us / result.path->length_us;
  }
  explanation.time_if_all_repaired_us = time_if_all_repaired(scenario, explanation.cables);
  explanation.windows = limiting_windows(scenario, result.time_us);
  const SensitivityAnalysis analysis(scenario, result.time_us);
  explanation.sensitivities = {analysis.of(latency), analysis.of(overhead), analysis.of(gap_per_byte)};
  if (scenario.machine.model.site_count() > 1) {
    explanation.sensitivities.push_back(analysis.of_wide_area());
  }
  for (const Sensitivity& each : explanation.sensitivities) {
    if (each.other_slope) {
      result.notes.push_back(
          fmt::format("the time does not follow {} smoothly, so its figures are rough: the slope is {:.4g} "
                      "over a step of 1%, and {:.4g} over one of 10%",
                      each.parameter, each.slope, *each.other_slope));
    }
  }
  std::ranges::transform(
      Explanation::slowdowns_percent, explanation.tolerated_latency_us.begin(), [&](int percent) {
        return analysis.tolerated_latency(percent / 100.0, explanation.sensitivities.front());
      });
  return explanation;
}

}  // namespace

std::vector<Explanation> explain(const ScenarioSet& scenarios, int threads,
                                 const std::optional<TimelineScope>& timeline) {
  std::vector<Explanation> explanations(scenarios.size());
  for_each_point(scenarios, threads, [&](std::size_t point) {
    explanations[point] = explain_point(scenarios.scenario(point), timeline);
    explanations[point].result.parameters = scenarios.parameters(point);
  });
  return explanations;
}

}  // namespace hopcast
