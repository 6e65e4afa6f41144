#include "scenarios/uncertainty/distance.hpp"

#include <fmt/ranges.h>

#include <cmath>

namespace hopcast {
namespace {

double doublings(double from, double to) { return std::max(std::log2(to / from), 0.0); }

double doublings(Bytes from, Bytes to) {
  constexpr Bytes shortest(64);  // all below it cost about the same
  return doublings(std::max(from, shortest) / shortest, std::max(to, shortest) / shortest);
}

Distance between(const RunShape& run, const MeasuredSeries& series) {
  const bool is_same = run.benchmark == series.benchmark && run.variant == series.variant;
  const bool has_algorithm =
      run.algorithm.empty() || std::ranges::count(series.algorithms, run.algorithm) > 0;
  const double by_algorithm = has_algorithm ? 0 : 1;
  const double by_benchmark = is_same ? by_algorithm : steps_to_other_kind;
  const double half_steps = doublings(run.nodes, series.nodes) +
                            std::abs(std::log2(1.0 * run.ranks_per_node / series.ranks_per_node)) +
                            doublings(series.largest_size, run.size) +
                            doublings(run.size, series.smallest_size);
  // One node shows nothing of the network.
  const double by_network = series.nodes == 1 && run.nodes > 1 ? steps_to_other_kind : 0;
  return {doublings(series.nodes, run.nodes) + by_network, by_benchmark + half_steps / 2,
          is_same ? series.misfit : 0};
}

/// The value of one of the workload's keys, as a scenario would have it; empty if it has none.
std::string workload_value(const Scenario& scenario, std::string_view key) {
  for (const Parameter& parameter : scenario.work.workload->parameters()) {
    if (const auto* held = std::get_if<Parameter::Value>(&parameter.shape);
        held != nullptr && parameter.name == key) {
      return held->show().value_or("");
    }
  }
  return "";
}

}  // namespace

std::string variant_of(const Scenario& scenario) {
  std::vector<std::string> parts;
  for (const Parameter& parameter : scenario.work.workload->parameters()) {
    const auto* held = std::get_if<Parameter::Value>(&parameter.shape);
    const std::string& key = parameter.name;
    if (held != nullptr && (key == "groups" || key == "nonblocking" || key == "bidirectional")) {
      if (const std::string value = held->show().value_or("1"); value != "1" && value != "false") {
        parts.push_back(fmt::format("{}={}", key, value));
      }
    }
  }
  const Placement placement = scenario.machine.placement;
  if ((placement == Placement::cyclic || placement == Placement::random) &&
      scenario.machine.model.ranks_per_node > 1) {
    parts.emplace_back("interleaved");
  }
  return fmt::to_string(fmt::join(parts, " "));
}

bool forces_algorithm(const Scenario& scenario) {
  if (scenario.work.type != "collective") {
    return false;
  }
  if (const std::string named = workload_value(scenario, "algorithm"); !named.empty()) {
    return named != "default";
  }
  const auto operation = static_cast<std::size_t>(*collective_named(workload_value(scenario, "operation")));
  const std::string& everywhere = scenario.mpi.collectives.algorithms.at(operation);
  return !everywhere.empty() && everywhere != "default";
}

RunShape shape_of(const Scenario& scenario, const Outcome& outcome, const MachineUse& use) {
  const std::string size = workload_value(scenario, "size");
  RunShape shape{scenario.work.type, use.nodes, (scenario.ranks - 1) / use.nodes + 1,
                 size.empty() ? outcome.longest : parse_size(size)};
  shape.variant = variant_of(scenario) + (use.aggregates ? " in-network" : "");
  if (use.is_lone_pair) {  // the job's other ranks are idle
    shape.nodes = outcome.local_messages > 0 ? 1 : 2;
    shape.ranks_per_node = 2 / shape.nodes;
  }
  const auto call = std::ranges::find(outcome.algorithms, false, &AlgorithmUse::is_step);
  if (scenario.work.type == "collective" && call != outcome.algorithms.end()) {
    shape.benchmark = call->operation;
    shape.algorithm = call->algorithm;
    shape.is_forced = forces_algorithm(scenario);
  }
  return shape;
}

Distance distance_of(const RunShape& run, std::span<const MeasuredSeries> measured) {
  Distance nearest = between(
      run, measured.empty() ? MeasuredSeries{"ping-pong", 2, 1, Bytes(), mebibytes(4)} : measured.front());
  for (const MeasuredSeries& series : measured) {
    const Distance own = between(run, series);
    nearest = own.total() < nearest.total() ? own : nearest;
  }
  return nearest;
}

}  // namespace hopcast
