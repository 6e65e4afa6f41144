#include "validation/comparison/comparison.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "sim/process/heartbeat.hpp"
#include "sim/process/parallel.hpp"
#include "sim/units/error.hpp"
#include "sim/units/percentile.hpp"
#include "sim/units/text.hpp"
#include "validation/comparison/harness.hpp"

namespace hopcast {
namespace {

std::vector<Point> slowest_of_each_run(const std::vector<Measurement>& measurements) {
  std::map<std::pair<std::string, Experiment>, Statistic> slowest;
  for (const Measurement& m : measurements) {
    Statistic& known = slowest[{m.file, m}];
    known = std::max(known, m.statistic);
  }
  std::vector<Point> points;
  for (const Measurement& m : measurements) {
    if (m.statistic == slowest.at({m.file, m})) {
      points.push_back({m});
    }
  }
  return points;
}

void add_spreads(std::vector<Point>& points) {
  std::map<std::pair<Experiment, Statistic>, std::vector<Point*>> repeats;
  for (Point& point : points) {
    repeats[{point.measured, point.measured.statistic}].push_back(&point);
  }
  for (const auto& [what, runs] : repeats) {
    std::vector<double> times;
    std::ranges::transform(runs, std::back_inserter(times),
                           [](const Point* p) { return p->measured.time_us; });
    const double middle = median(times);
    for (Point* point : runs) {
      point->runs = static_cast<int>(runs.size());
      point->spread =
          runs.size() > 1 ? std::optional(std::abs(point->measured.time_us / middle - 1)) : std::nullopt;
    }
  }
}

std::pair<std::int64_t, std::string> group_of(Aspect aspect, const Point& point) {
  const Measurement& m = point.measured;
  if (aspect == Aspect::distance) {
    constexpr std::array<const char*, 4> ranges{"under 1 step away", "1 to under 3 steps away",
                                                "3 to under 5 steps away", "5 steps away and more"};
    const auto range = std::ranges::count_if(
        std::array{1.0F, 3.0F, 5.0F}, [&](float bound) { return point.uncertainty->distance >= bound; });
    return {range, ranges.at(range)};
  }
  if (aspect == Aspect::benchmark) {
    return {0, m.title()};
  }
  if (aspect == Aspect::nodes) {
    return {std::int64_t{m.nodes} << 32 | m.ranks_per_node,
            fmt::format("{} x {}", m.nodes, m.ranks_per_node)};
  }
  constexpr std::array<const char*, 4> ranges{"under 1 KiB", "1 KiB to under 32 KiB", "32 KiB to under 1 MiB",
                                              "1 MiB and up"};
  const auto range = std::ranges::count_if(std::array{kibibytes(1), kibibytes(32), mebibytes(1)},
                                           [&](Bytes bound) { return m.size >= bound; });
  return {range, ranges.at(range)};
}

}  // namespace

std::vector<Measurement> usable(std::span<const Measurement> measurements, std::vector<std::string>& notes) {
  std::vector<Measurement> kept;
  std::map<std::string, std::int64_t> left_out;
  for (const Measurement& m : measurements) {
    if (!can_simulate(m)) {
      ++left_out[fmt::format("of {}, for which there is no workload", m.title())];
    } else if (m.collective() && m.collective() != Collective::barrier && m.size == Bytes()) {
      ++left_out["of collectives of no bytes, which send nothing"];
    } else if (m.traits().is_one_sided && m.size == Bytes()) {
      ++left_out["of one-sided operations of no bytes, which send nothing"];
    } else {
      kept.push_back(m);
    }
  }
  for (const auto& [what, count] : left_out) {
    notes.push_back(fmt::format("left out {} {}", counted(count, "measurement"), what));
  }
  return kept;
}

Comparison compare(const Setup& setup, std::span<const Measurement> measurements, const Effort& effort) {
  Comparison comparison;
  comparison.points = slowest_of_each_run(usable(measurements, comparison.notes));
  if (comparison.points.empty()) {
    throw InputError(fmt::format("nothing is left to compare: {}", fmt::join(comparison.notes, "; ")));
  }
  add_spreads(comparison.points);
  const std::optional<Gpu> gpu =
      setup.bare().machine.model.node.gpu;  // a fault of the machine is no measurement's
  if (const auto other = std::ranges::find_if(
          measurements,
          [&gpu](const Measurement& m) { return gpu && m.is_of_nccl() && m.keys.at("gpu") != gpu->type; });
      other != measurements.end()) {
    comparison.notes.push_back(fmt::format("{} is from GPUs of the type {}, but the machine has {}",
                                           other->file, other->keys.at("gpu"), gpu->type));
  }

  std::map<Experiment, std::vector<Point*>> by_experiment;
  for (Point& point : comparison.points) {
    by_experiment[point.measured].push_back(&point);
  }
  std::vector<const std::vector<Point*>*> runs;
  std::ranges::transform(by_experiment, std::back_inserter(runs),
                         [](const auto& each) { return &each.second; });
  const auto at_its_line = [&](std::size_t index, const auto& work) {
    const Measurement& m = runs[index]->front()->measured;
    in_context(fmt::format("{}:{}", m.file, m.line), [&] { work(m, setup.scenario(m)); });
  };
  in_parallel(runs.size(), effort.threads, [&](std::size_t index) {
    at_its_line(index, [](const Measurement& /*m*/, const Scenario& /*checked*/) {});
  });
  std::vector<std::optional<std::string>> caveats(runs.size());
  effort.on_stage(fmt::format("simulating {}", counted(std::ssize(runs), "point")));
  // The share of the work goes by the number of ranks, which is the best guess before a point has run.
  std::size_t all_ranks = 0;
  std::ranges::for_each(runs, [&](const auto* run) { all_ranks += run->front()->measured.ranks; });
  ProgressMeter meter(all_ranks, "the predictions");
  in_parallel(runs.size(), effort.threads, [&](std::size_t index) {
    at_its_line(index, [&](const Measurement& m, const Scenario& scenario) {
      const Prediction prediction = predict_with_interval(m, scenario);
      meter.advance(m.ranks);
      caveats[index] = prediction.caveat;
      for (Point* point : *runs[index]) {
        point->predicted_us = prediction.time(point->measured.statistic);
        point->algorithm = prediction.algorithm;
        point->uncertainty = prediction.uncertainty;
      }
    });
  });
  for (const std::optional<std::string>& caveat : caveats) {
    if (caveat) {
      comparison.notes.push_back(*caveat);
    }
  }
  fold_calibration_caveats(comparison.notes);
  return comparison;
}

Errors errors_of(std::span<const Point> points) {
  std::vector<double> deviations;
  std::vector<double> errors;
  std::vector<double> spreads;
  std::vector<double> widths;
  double within = 0;
  for (const Point& point : points) {
    deviations.push_back(point.deviation());
    errors.push_back(std::abs(point.deviation()));
    if (point.spread) {
      spreads.push_back(*point.spread);
    }
    if (point.uncertainty) {
      widths.push_back(point.interval().width());
      within += point.is_within_interval() ? 1 : 0;
    }
  }
  Errors all{points.size(), median(errors), percentile(errors, 0.9), std::ranges::max(errors),
             median(deviations)};
  if (!spreads.empty()) {
    all.median_spread = median(spreads);
    all.p90_spread = percentile(spreads, 0.9);
  }
  if (!widths.empty()) {
    all.coverage = within / static_cast<double>(widths.size());
    all.median_width = median(widths);
  }
  return all;
}

std::vector<std::pair<std::string, Errors>> errors_by(Aspect aspect, std::span<const Point> points) {
  std::map<std::pair<std::int64_t, std::string>, std::vector<Point>> groups;
  for (const Point& point : points) {
    if (aspect != Aspect::distance || point.uncertainty) {
      groups[group_of(aspect, point)].push_back(point);
    }
  }
  std::vector<std::pair<std::string, Errors>> all;
  all.reserve(groups.size());
  for (const auto& [group, members] : groups) {
    all.emplace_back(group.second, errors_of(members));
  }
  return all;
}

}  // namespace hopcast
