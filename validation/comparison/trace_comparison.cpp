#include "validation/comparison/trace_comparison.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "scenarios/traces/trace_files.hpp"
#include "sim/units/error.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

/// Each call's count and mean time.
std::map<std::string, std::pair<std::int64_t, double>> by_call(const Profile& profile) {
  std::map<std::string, std::pair<std::int64_t, double>> calls;
  for (std::size_t call = 0; call < profile.calls.size(); ++call) {
    calls[profile.calls[call]] = {profile.counts[call], profile.mean([&](int rank) {
                                    return call < profile.in_calls[rank].size() ? profile.in_calls[rank][call]
                                                                                : Time();
                                  })};
  }
  return calls;
}

Profile measured_in(const std::filesystem::path& trace, std::vector<std::string>& notes) {
  Recording recording = read_recording(trace);
  if (!recording.passed_over.empty()) {
    recording.notes.push_back(
        fmt::format("these calls count as computation: {}", fmt::join(recording.passed_over, ", ")));
  }
  std::ranges::transform(recording.notes, std::back_inserter(notes), [&trace](const std::string& note) {
    return fmt::format("{}: {}", trace.string(), note);
  });
  return std::move(recording.measured);
}

void compare_calls(const Profile& measured, const Profile& predicted, TraceComparison& comparison) {
  auto theirs = by_call(measured);
  auto ours = by_call(predicted);
  std::ranges::for_each(theirs, [&ours](const auto& call) { ours.try_emplace(call.first); });
  std::vector<std::string> unlike;
  for (const auto& [name, own] : ours) {
    comparison.calls.push_back({name, own.first, {theirs[name].second, own.second}});
    if (theirs[name].first != own.first) {
      unlike.push_back(fmt::format("{} {} and {} times", name, own.first, theirs[name].first));
    }
  }
  std::ranges::stable_sort(comparison.calls, std::greater(),
                           [](const TraceComparison::Call& call) { return call.time.measured_us; });
  if (!unlike.empty()) {
    comparison.notes.push_back(
        fmt::format("the replayed and the measured run differ: they call {}", fmt::join(unlike, ", ")));
  }
}

}  // namespace

TraceComparison compare_trace(const ScenarioSet& scenario, const std::filesystem::path& measured) {
  if (scenario.size() != 1) {
    throw InputError(
        fmt::format("a trace is compared with one point, but the scenario sweeps {}", scenario.size()));
  }
  Result result = run(scenario).front();
  const std::optional<Profile> truth =
      measured.empty() || !result.profile ? result.measured : measured_in(measured, result.notes);
  if (!truth || truth->totals.empty()) {
    throw InputError("there are no measured times to compare with: only a trace workload in OTF2 has them");
  }
  const Profile& predicted = *result.profile;
  if (truth->totals.size() != predicted.totals.size()) {
    throw InputError(fmt::format("{} has {}, but the scenario's trace has {}", measured.string(),
                                 counted(std::ssize(truth->totals), "rank"), predicted.totals.size()));
  }
  const auto both = [&](const auto& figure) {
    return TraceComparison::Pair{figure(*truth), figure(predicted)};
  };
  TraceComparison comparison{
      .total = both([](const Profile& each) { return std::ranges::max(each.totals).microseconds(); }),
      .communication = both(std::mem_fn(&Profile::mean_communication)),
      .computation = both([](const Profile& each) {
        return each.mean([&each](int rank) { return each.totals[rank] - each.communication(rank); });
      }),
      .notes = result.notes};
  for (int rank = 0; rank < std::ssize(predicted.totals); ++rank) {
    comparison.ranks.push_back(
        {both([rank](const Profile& each) { return each.totals[rank].microseconds(); }),
         both([rank](const Profile& each) { return each.communication(rank).microseconds(); })});
  }
  compare_calls(*truth, predicted, comparison);
  return comparison;
}

}  // namespace hopcast
