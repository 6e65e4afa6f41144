#include "scenarios/results/calibration_record.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "scenarios/format/limits.hpp"
#include "scenarios/format/scenario.hpp"
#include "scenarios/results/machine_use.hpp"
#include "scenarios/uncertainty/distance.hpp"
#include "scenarios/uncertainty/responses.hpp"
#include "sim/units/text.hpp"
#include "sim/units/units.hpp"

namespace hopcast {
namespace {

constexpr double poor_misfit = 0.25;

constexpr std::string_view caveat_start = "beyond the calibration: ";
constexpr std::string_view caveat_end = ". hopcast advise says what to measure";

std::string caveat_of(const std::vector<std::string>& causes) {
  return fmt::format("{}{}{}", caveat_start, fmt::join(causes, "; "), caveat_end);
}

Parameters series_parameters(MeasuredSeries& series) {
  return {value("benchmark", series.benchmark, "A workload type or a collective operation").required(),
          value("variant", series.variant, "What sets it apart from the plain benchmark"),
          value("nodes", series.nodes, "Of its job", {{1, most_ranks}}),
          value("ranks_per_node", series.ranks_per_node, "Of its job", {{1, most_ranks}}),
          value("smallest_size", series.smallest_size, "Of its points"),
          value("largest_size", series.largest_size, "Of its points"),
          list("algorithms", series.algorithms, "Those that the fit ran for it",
               [](std::string& name) { return value("", name, "An algorithm"); }),
          value("misfit", series.misfit, "The relative error that four fifths of its points are within",
                {{0.0, 1e6}})};
}

Parameters record_parameters(CalibrationRecord& record) {
  return {
      value("nodes", record.nodes, "The most that were measured", {{1, most_ranks}}),
      value("ranks_per_node", record.ranks_per_node, "The most that were measured", {{1, most_ranks}}),
      value("smallest_size", record.smallest_size, "The smallest that was measured"),
      value("largest_size", record.largest_size, "The largest that was measured"),
      value("eager_limit", record.eager_limit, "That of the measurements"),
      value("shared_memory_eager_limit", record.shared_memory_eager_limit, "That of the measurements"),
      value("misfit", record.misfit, "The relative error that nine tenths of those measurements are within"),
      list("assumed", record.assumed, "The keys that the measurements did not determine",
           [](std::string& key) { return value("", key, "A key"); }),
      value("checksum", record.checksum,
            "Of the calibrated costs, so that a run can tell if they have changed"),
      list("measured", record.measured, "The series, from which a run's interval takes its distance",
           [](MeasuredSeries& series) {
             return section("", "One benchmark on one job", [&series] { return series_parameters(series); });
           })};
}

}  // namespace

Parameter declare_calibration(std::optional<CalibrationRecord>& record) {
  return optional_section("calibration", record,
                          "Written by calibrate, so that a run can say when it goes past the measurements",
                          record_parameters);
}

std::optional<std::string> calibration_caveat(const Scenario& scenario, const Outcome& outcome) {
  if (!scenario.calibration) {
    return std::nullopt;
  }
  const CalibrationRecord& record = *scenario.calibration;
  const Machine& machine = scenario.machine.model;
  const MpiSettings& mpi = scenario.mpi;
  const MachineUse use = use_of(scenario, outcome);
  std::vector<std::string> caveats;
  const auto say_if = [&caveats](bool condition, const std::string& text) {
    if (condition) {
      caveats.push_back(text);
    }
  };
  say_if(use.nodes > 1 && record.eager_limit.value_or(mpi.eager_limit) != mpi.eager_limit,
         fmt::format("mpi.eager_limit was {}, so one protocol's costs are extrapolated",
                     record.eager_limit.value_or(Bytes())));
  const Bytes local_limit = mpi.shared_memory_eager_limit.value_or(mpi.eager_limit);
  say_if(use.shares_nodes && record.shared_memory_eager_limit.value_or(local_limit) != local_limit,
         fmt::format("mpi.shared_memory_eager_limit was {}",
                     record.shared_memory_eager_limit.value_or(Bytes())));
  say_if(!scenario.machine.preset.empty(), "machine.preset changes no calibrated value");
  say_if(outcome.longest < record.smallest_size && record.smallest_size > Bytes(64),
         fmt::format("no size below {} was measured", record.smallest_size));
  say_if(outcome.longest > record.largest_size,
         fmt::format("no size above {} was measured", record.largest_size));
  say_if(use.shares_nodes && machine.ranks_per_node > record.ranks_per_node,
         fmt::format("at most {} a node ran", counted(record.ranks_per_node, "rank")));
  say_if(outcome.wan_hops > 0, "no wide-area link was measured");
  say_if(use.aggregates, "no switch that aggregates was measured");
  say_if(use.crosses_switches && record.nodes <= 2, "no uplink was measured");
  say_if(record.misfit > poor_misfit,
         fmt::format("the fit missed a tenth of its own measurements by over {:.0f}%",
                     100 * record.misfit.value_or(0)));
  // Beside a measurement, the fit has made up for whatever is assumed.
  if (record.measured.empty() || distance_of(shape_of(scenario, outcome, use), record.measured).total() > 0) {
    say_if(
        can_matter(Unknown::library, scenario, use) && std::ranges::count(record.assumed, "mpi.library") > 0,
        "mpi.library is assumed");
    say_if(std::ranges::any_of(
               record.assumed,
               [&](const std::string& key) { return key != "mpi.library" && use.depends_on(key); }),
           "some costs are assumed");
  }
  return caveats.empty() ? std::nullopt : std::optional(caveat_of(caveats));
}

void fold_calibration_caveats(std::vector<std::string>& notes) {
  const auto is_caveat = [](const std::string& note) {
    return note.starts_with(caveat_start) && note.ends_with(caveat_end);
  };
  std::vector<std::string> causes;
  for (const std::string_view note : notes | std::views::filter(is_caveat)) {
    for (const std::string_view cause : split(
             note.substr(caveat_start.size(), note.size() - caveat_start.size() - caveat_end.size()), ';')) {
      if (std::ranges::count(causes, trim(cause)) == 0) {
        causes.emplace_back(trim(cause));
      }
    }
  }
  if (const auto first = std::ranges::find_if(notes, is_caveat); first != notes.end()) {
    *first = caveat_of(causes);
    notes.erase(std::remove_if(first + 1, notes.end(), is_caveat), notes.end());
  }
}

}  // namespace hopcast
