// NVIDIA's nccl-tests. The time is that of the out-of-place call, as the mean over ranks.

#include <algorithm>
#include <cmath>
#include <set>

#include "validation/readers/log.hpp"

namespace hopcast {
namespace {

struct Run {
  LogTable table;
  std::set<std::string_view> hosts;
  int ranks = 0;
  std::vector<std::string_view> columns;
  /// The row with the most digits in its bandwidths, which comes last.
  std::vector<std::string_view> last_row;

  std::string_view field(std::string_view name) const {
    const std::size_t index = std::ranges::find(columns, name) - columns.begin();
    return index < last_row.size() ? last_row[index] : std::string_view();
  }
};

std::string program_in(const Line& line) {
  for (const auto& [program, benchmark] : {std::pair("all_reduce_perf", "allreduce"),
                                           {"all_gather_perf", "allgather"},
                                           {"alltoall_perf", "alltoall"},
                                           {"reduce_scatter_perf", "reduce-scatter"},
                                           {"broadcast_perf", "bcast"},
                                           {"reduce_perf", "reduce"},
                                           {"gather_perf", "gather"},
                                           {"scatter_perf", "scatter"}}) {
    if (line.has(program)) {
      return benchmark;
    }
  }
  return {};
}

/// Each collective has its own columns, and its own ratio of "bus" to algorithm bandwidth.
std::string deduce(const Run& run) {
  const std::optional<double> bus = number_in(run.field("busbw"));
  const std::optional<double> algorithm = number_in(run.field("algbw"));
  const auto has_ratio = [&](double ratio) {
    return algorithm > 0.2 && bus && std::abs(*bus / *algorithm / ratio - 1) < 0.05;
  };
  const double share = 1 - 1.0 / run.ranks;
  const std::string_view reduction = run.field("redop");
  const bool reduces = !reduction.empty() && reduction != "none" && reduction != "N/A";
  const bool rooted = !run.field("root").empty() && run.field("root") != "-1";
  if (reduces && rooted) {
    return "reduce";
  }
  if (reduces && has_ratio(2 * share)) {
    return "allreduce";
  }
  if (reduces) {
    return has_ratio(share) ? "reduce-scatter" : "";
  }
  if (rooted) {
    return has_ratio(1) && !has_ratio(share) ? "bcast" : "";
  }
  return reduction.empty() && has_ratio(share) ? "allgather" : "";
}

void finish(Run& run, const std::string& benchmark) {
  LogTable& table = run.table;
  std::string name = table.experiment.benchmark;
  name = name.empty() ? benchmark : name;
  if (name.empty() && run.ranks > 1) {
    name = deduce(run);
    table.notes.push_back("it names no collective; its columns and bandwidths are those of " + name);
  }
  table.experiment.benchmark = name;
  if (run.ranks == 0) {
    table.skipped = "its list of ranks is missing";
    return;
  }
  if (!table.experiment.collective()) {
    table.question = "does not name its collective; give `benchmarks`";
    return;
  }
  table.is_placed = true;
  const auto nodes = static_cast<int>(run.hosts.size());
  for (Measurement& row : table.rows) {
    row.benchmark = name;
    row.nodes = nodes;
    row.ranks = run.ranks;
    row.ranks_per_node = (run.ranks + nodes - 1) / nodes;
    row.size = is_sized_by_block(*row.collective()) ? row.size / run.ranks : row.size;
  }
}

}  // namespace

LogTables read_nccl_tests(std::span<const Line> lines, const std::string& benchmark) {
  std::vector<Run> runs;
  std::string program;
  for (const Line& line : lines) {
    if (line.has("nThread") && line.has("nGpus")) {
      runs.push_back(
          {{"nccl-tests", line.number, {.benchmark = std::exchange(program, {}), .method = Method::loop}}});
    } else if (line.has("_perf") && !line.has("concluded")) {
      program = program_in(line);
    } else if (runs.empty()) {
      continue;
    } else if (Run& run = runs.back();
               line.text.starts_with('#') && line.has(" Rank ") && line.has(" Pid ")) {
      ++run.ranks;
      run.hosts.insert(line.after(" on ").substr(0, line.after(" on ").find(' ')));
    } else if (line.text.starts_with('#') && line.has("algbw") && line.has(" time ")) {
      run.columns = Line{line.number, line.after("#")}.fields();
    } else if (line.has("Avg bus bandwidth")) {
      run.columns.emplace_back();  // no further line is a row
    } else if (const auto fields = run.columns.empty() || run.columns.back().empty()
                                       ? std::nullopt
                                       : run.table.row(line, run.columns.size())) {
      run.last_row = *fields;
      run.table.add(line, *size_in(fields->front()), Statistic::mean, number_in(run.field("time")));
    }
  }
  LogTables tables;
  for (Run& run : runs) {
    finish(run, benchmark);
    tables.push_back(std::move(run.table));
  }
  return tables;
}

}  // namespace hopcast
