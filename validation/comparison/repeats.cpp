#include "validation/comparison/repeats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "sim/units/text.hpp"
#include "sim/units/units.hpp"

namespace hopcast {
namespace {

/// One pass of a benchmark through its sizes.
using SizeSweep = std::map<Bytes, const Measurement*>;

std::optional<std::string> warning_on(const SizeSweep& first, const SizeSweep& second) {
  constexpr double twofold = 1.9;  // with room for noise
  std::int64_t shared = 0;
  std::int64_t apart = 0;
  double widest = 0;
  Bytes widest_at;
  for (const auto& [size, one] : first) {
    if (const auto other = second.find(size); other != second.end()) {
      const double ratio =
          std::max(one->time_us / other->second->time_us, other->second->time_us / one->time_us);
      ++shared;
      apart += ratio >= twofold ? 1 : 0;
      widest_at = ratio > widest ? size : widest_at;
      widest = std::max(widest, ratio);
    }
  }
  if (apart == 0 || 4 * apart < shared) {
    return std::nullopt;
  }
  const Measurement& a = *first.at(widest_at);
  const Measurement& b = *second.at(widest_at);
  return fmt::format(
      "{}:{} and {}:{} are taken as repeats of {} on {} of {}, but differ twofold or more at {} of {} ({} "
      "and {} "
      "at {}); check the nodes, ranks and placement of each",
      a.file, a.line, b.file, b.line, a.title(), counted(a.nodes, "node"), counted(a.ranks_per_node, "rank"),
      apart, counted(shared, "size"), readable_time(a.time_us), readable_time(b.time_us),
      size_cell(a.size).shown());
}

}  // namespace

std::vector<std::string> unlike_repeats(std::span<const Measurement> measurements) {
  std::map<std::pair<Experiment, Statistic>, std::vector<SizeSweep>> curves;
  for (const Measurement& m : measurements) {
    Experiment curve = m;
    curve.size = Bytes();
    // The two ranks of a ping-pong see the same time, however a tool repeats it and combines them.
    const bool is_pair = m.benchmark == "ping-pong" && m.ranks == 2 && m.statistic != Statistic::min;
    curve.method = is_pair ? Method::loop : m.method;
    std::vector<SizeSweep>& sweeps = curves[{std::move(curve), is_pair ? Statistic::max : m.statistic}];
    if (sweeps.empty() || sweeps.back().contains(m.size) || sweeps.back().begin()->second->file != m.file) {
      sweeps.emplace_back();
    }
    sweeps.back()[m.size] = &m;
  }
  std::vector<std::string> warnings;
  std::set<std::pair<std::string_view, std::string_view>> named_files;
  for (const auto& [curve, sweeps] : curves) {
    for (std::size_t later = 1; later < sweeps.size(); ++later) {
      constexpr std::size_t most_compared = 16;  // keeps the work in proportion to the rows
      for (std::size_t earlier = 0; earlier < std::min(later, most_compared); ++earlier) {
        if (std::optional<std::string> warning = warning_on(sweeps[earlier], sweeps[later])) {
          if (named_files.emplace(sweeps[earlier].begin()->second->file, sweeps[later].begin()->second->file)
                  .second) {
            warnings.push_back(std::move(*warning));
          }
          break;
        }
      }
    }
  }
  return warnings;
}

}  // namespace hopcast
