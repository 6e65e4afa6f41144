// The OSU Micro-Benchmarks. MB is 10^6 bytes, a latency is half a round trip, and a bandwidth is the sum over
// all pairs and both directions.

#include <algorithm>

#include "sim/units/text.hpp"
#include "validation/readers/log.hpp"

namespace hopcast {
namespace {

using Names = std::initializer_list<std::pair<std::string_view, const char*>>;

/// Returns the name paired with the first substring that `text` contains.
std::string named(const std::string& text, Names names) {
  const auto* found = std::ranges::find_if(
      names, [&](const auto& name) { return text.find(name.first) != std::string::npos; });
  return found == names.end() ? "" : found->second;
}

void classify(LogTable& table) {
  const std::string title = lower_case(table.title);
  const auto has = [&title](std::string_view part) { return title.find(part) != std::string::npos; };
  Experiment& experiment = table.experiment;
  experiment.method = Method::loop;
  table.skipped = named(title, {{"hello", "it times no communication"},
                                {" init ", "it times no communication"},
                                {"multi-threaded", "threads are not modelled"},
                                {"multi-process", "forked processes are not modelled"},
                                {"persistent", "persistent requests are not modelled"},
                                {"neighbor", "neighbourhood collectives are not modelled"},
                                {"reduce_scatter_block", "the benchmark is unknown"},
                                {"all-to-allw", "the benchmark is unknown"}});
  const std::string operation = named(title, {{"get_accumulate", "get-accumulate"},
                                              {"accumulate", "accumulate"},
                                              {"fetch_and_op", "fetch-and-op"},
                                              {"compare_and_swap", "compare-and-swap"},
                                              {"mpi_put", "put"},
                                              {"mpi_get", "get"}});
  const std::string collective = named(title, {{"allreduce", "allreduce"},
                                               {"all-to-allv", "alltoallv"},
                                               {"all-to-all", "alltoall"},
                                               {"allgatherv", "allgatherv"},
                                               {"allgather", "allgather"},
                                               {"reduce_scatter", "reduce-scatter"},
                                               {"reduce", "reduce"},
                                               {"broadcast", "bcast"},
                                               {"gatherv", "gatherv"},
                                               {"gather", "gather"},
                                               {"scatterv", "scatterv"},
                                               {"scatter", "scatter"},
                                               {"barrier", "barrier"}});
  if (!has("mpi")) {
    table.skipped = "it is not a benchmark of MPI";
  } else if (!collective.empty()) {
    experiment.benchmark = collective;
    experiment.method = collective == "barrier" && !has("non-blocking") ? Method::loop : Method::barrier;
    if (has("non-blocking")) {
      experiment.keys["nonblocking"] = "true";
    }
  } else if (has("bandwidth")) {
    table.make_stream(has("bi-directional"));
    if (!has("bi-directional") && operation.empty()) {
      experiment.keys["acknowledged"] = "true";
    }
  } else if (has("latency")) {
    experiment.benchmark = "ping-pong";
  } else if (table.skipped.empty()) {
    table.skipped = "the benchmark is unknown";
  }
  table.is_pair = collective.empty() && !has("multiple") && !has("multi latency");
  if (!operation.empty()) {
    experiment.benchmark = "one-sided";
    experiment.keys["operation"] = operation;
    experiment.keys["sync"] = "pscw";  // the versions that name none
  }
}

/// The header's column names. A name may contain blanks, and ends with its unit.
std::vector<std::string> columns_in(const Line& header) {
  std::vector<std::string> columns(1);
  for (const std::string_view field : header.fields()) {
    std::string& name = columns.back();
    name += lower_case(field.substr(field.starts_with('#') ? 1 : 0));
    if (name.ends_with(')') || name.ends_with("/s") || name == "size" || name == "iterations" ||
        name == "validation") {
      columns.emplace_back();
    }
  }
  columns.pop_back();
  return columns;
}

void read_setting(LogTable& table, const Line& line) {
  if (const std::optional<int> pairs = line.count_after("pairs:")) {
    table.ranks = table.job_ranks = 2 * *pairs;
  }
  if (const std::optional<int> window = line.count_after("window size:")) {
    table.experiment.keys["window"] = std::to_string(*window);
  }
  if (line.has("Synchronization:")) {
    table.experiment.keys["sync"] = named(std::string(line.text), {{"lock_all", "lock"},
                                                                   {"lock", "lock"},
                                                                   {"flush_local", "flush-local"},
                                                                   {"flush", "flush"},
                                                                   {"fence", "fence"},
                                                                   {"", "pscw"}});
  }
  if (line.has("DEVICE") || line.has("MANAGED")) {
    table.notes.emplace_back("its buffers are on a GPU, which is not modelled");
  }
}

void read_row(LogTable& table, const std::vector<std::string>& columns, const Line& line) {
  const bool sized = columns.front() == "size";
  const auto fields = sized ? table.row(line, columns.size()) : line.fields();
  if (!fields ||
      (!sized && (fields->size() != columns.size() || !table.rows.empty() || !number_in(fields->front())))) {
    return;
  }
  if (fields->back() == "Fail") {
    table.unread.push_back(line);
    return;
  }
  const Bytes size = sized ? *size_in(fields->front()) : Bytes();
  Experiment& experiment = table.experiment;
  if (experiment.traits().is_one_sided && !experiment.keys.contains("window") &&
      (experiment.keys["sync"] == "fence" || experiment.keys["sync"] == "pscw")) {
    experiment.keys["alternating"] = "true";
  }
  // A stream's time is that of a window, and a one-sided benchmark's that of an operation.
  const int pairs = table.ranks.value_or(2) / 2;
  const auto messages =
      static_cast<double>((experiment.traits().times_bandwidth ? experiment.count("window", 1) : 1) *
                          (experiment.flag("bidirectional") ? 2 : 1) * pairs);
  const bool has_rate = std::ranges::count(columns, "messages/s") > 0;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const std::string& name = columns[index];
    const std::optional<double> value = number_in((*fields)[index]);
    if (name == "latency(us)" || name == "avglatency(us)" || name == "purecomm.(us)") {
      table.add(line, size, Statistic::mean, value);
    } else if (name == "minlatency(us)" || name == "mincomm.(us)") {
      table.add(line, size, Statistic::min, value);
    } else if (name == "maxlatency(us)" || name == "maxcomm.(us)") {
      table.add(line, size, Statistic::max, value);
    } else if (name == "messages/s") {
      table.add(line, size, Statistic::mean, time_at(value, messages * 1e6));
    } else if (!has_rate && (name.ends_with("mb/s)") || name == "mb/s")) {
      table.add(line, size, Statistic::mean, time_at(value, messages * static_cast<double>(size.count())));
    }
  }
}

}  // namespace

LogTables read_osu(std::span<const Line> lines) {
  LogTables tables;
  std::vector<std::string> columns;
  bool open = false;
  for (const Line& line : lines) {
    if (line.text.starts_with("# OSU ") && line.has("Test")) {
      classify(tables.emplace_back(LogTable{std::string(line.after("#")), line.number}));
      columns.clear();
      open = true;
    } else if (!open) {
      continue;
    } else if (line.has("(us)") || (line.text.starts_with('#') && line.has("MB/s"))) {
      if (!tables.back().rows.empty()) {  // another datatype
        LogTable like_the_last = tables.back();
        tables.push_back(std::move(like_the_last));
        tables.back().line = line.number;
        tables.back().rows.clear();
        tables.back().unread.clear();
      }
      columns = columns_in(line);
    } else if (line.text.starts_with('#')) {
      open = !line.has("Benchmarking") && !line.has("#bytes");
      if (tables.back().rows.empty()) {
        read_setting(tables.back(), line);
      }
    } else if (!columns.empty()) {
      read_row(tables.back(), columns, line);
    }
  }
  for (LogTable& table : tables) {
    if (table.experiment.traits().times_bandwidth && !table.is_pair && !table.ranks) {
      table.skipped = "its line with the number of pairs is missing";
    }
  }
  return tables;
}

}  // namespace hopcast
