// The OSU Micro-Benchmarks. MB is 10^6 bytes, a latency is half a round trip, and a bandwidth is the sum over
// all pairs and both directions.

#include <fmt/format.h>

#include <algorithm>

#include "sim/units/text.hpp"
#include "validation/readers/benchmark_command.hpp"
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

/// The letters of a title's name in lower case, since versions differ in their hyphens and underscores.
std::string letters_of(std::string_view title) {
  std::string letters = lower_case(title.substr(0, title.find("Test")));
  std::erase_if(letters, [](char c) { return c < 'a' || c > 'z'; });
  return letters;
}

std::string accelerator_in(const std::string& name) {
  return named(
      name,
      {{"cuda", "cuda"}, {"rocm", "rocm"}, {"openacc", "openacc"}, {"managed", "managed"}, {"sycl", "sycl"}});
}

std::optional<ToolVersion> osu_version(const LogTable& table) {
  return version_in(Line{table.line, table.title}.after("Test"));
}

/// `name` is what follows "OSU MPI" and the accelerator.
void classify_two_sided(LogTable& table, const std::string& name) {
  const bool many_pairs = name == "multilatency" || name.ends_with("messagerate");
  if (name == "latency" || name == "multilatency") {
    table.experiment.benchmark = "ping-pong";
  } else if (name == "bidirectionalbandwidth") {
    table.make_stream(true);
  } else if (name == "bandwidth" || many_pairs) {
    table.make_stream(false);
    table.experiment.keys["acknowledged"] = "true";
  } else if (table.skipped.empty()) {
    table.skipped = "the benchmark is unknown";
  }
  table.is_pair = !many_pairs;
  // Since 5.9, osu_multi_lat and osu_mbw_mr have a barrier before each iteration.
  if (const std::optional<ToolVersion> version = osu_version(table); many_pairs && !version) {
    table.note("it names no version, so its pairs are taken to loop without a barrier, as before OSU 5.9");
  } else if (many_pairs && version >= ToolVersion(5, 9)) {
    table.experiment.method = Method::barrier;
  }
}

void classify(LogTable& table) {
  const std::string title = letters_of(table.title);
  const auto has = [&title](std::string_view part) { return title.find(part) != std::string::npos; };
  Experiment& experiment = table.experiment;
  experiment.method = Method::loop;
  table.skipped = named(title, {{"hello", "it times no communication"},
                                {"mpiinit", "it times no communication"},
                                {"multithreaded", "threads are not modelled"},
                                {"multiprocess", "forked processes are not modelled"},
                                {"persistent", "persistent requests are not modelled"},
                                {"neighbor", "neighbourhood collectives are not modelled"},
                                {"reducescatterblock", "the benchmark is unknown"},
                                {"alltoallw", "the benchmark is unknown"}});
  const std::string operation = named(title, {{"getaccumulate", "get-accumulate"},
                                              {"accumulate", "accumulate"},
                                              {"fetchandop", "fetch-and-op"},
                                              {"compareandswap", "compare-and-swap"},
                                              {"mpiput", "put"},
                                              {"mpiget", "get"}});
  const std::string collective = named(title, {{"allreduce", "allreduce"},
                                               {"alltoallv", "alltoallv"},
                                               {"alltoall", "alltoall"},
                                               {"allgatherv", "allgatherv"},
                                               {"allgather", "allgather"},
                                               {"reducescatter", "reduce-scatter"},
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
    experiment.method = collective == "barrier" && !has("nonblocking") ? Method::loop : Method::barrier;
    if (has("nonblocking")) {
      experiment.keys["nonblocking"] = "true";
    }
  } else if (!operation.empty() && !has("multi")) {
    if (has("bandwidth")) {
      table.make_stream(has("bidirectional"));
    }
    table.is_pair = true;
    experiment.benchmark = "one-sided";
    experiment.keys["operation"] = operation;
  } else {
    classify_two_sided(
        table, title.substr(std::min(title.find("mpi") + 3 + accelerator_in(title).size(), title.size())));
  }
}

/// The header's column names. A name may contain blanks, and ends with its unit.
std::vector<std::string> columns_in(const Line& header) {
  std::vector<std::string> columns(1);
  for (const std::string_view field : header.fields()) {
    std::string& name = columns.back();
    name += lower_case(field.substr(field.starts_with('#') ? 1 : 0));
    if (name.ends_with(')') || name.ends_with("/s") || name.ends_with("/sec") || name.ends_with("size") ||
        name == "iterations" || name == "validation") {
      columns.emplace_back();
    }
  }
  columns.pop_back();
  return columns;
}

/// The statistic of a column that holds a time.
std::optional<Statistic> statistic_of(std::string_view column) {
  if (column == "latency(us)" || column == "avglatency(us)" || column == "purecomm.(us)") {
    return Statistic::mean;
  }
  if (column == "minlatency(us)" || column == "mincomm.(us)") {
    return Statistic::min;
  }
  return column == "maxlatency(us)" || column == "maxcomm.(us)" ? std::optional(Statistic::max)
                                                                : std::nullopt;
}

bool is_bandwidth(std::string_view column) {
  return column.ends_with("bandwidth(mb/s)") || column == "mb/s" || column == "mb/sec";
}

bool is_message_rate(std::string_view column) { return column.starts_with("messages/s"); }

class OsuReader {
 public:
  LogTables read(std::span<const Line> lines) {
    for (const Line& line : lines) {
      commands_.read(line);
      if (line.text.starts_with("# OSU ") && line.has("Test")) {
        read_title(line);
      } else if (std::vector<std::string> columns = header_in(line); !columns.empty()) {
        read_header(line, std::move(columns));
      } else if (line.has("# Benchmarking") || line.has("#bytes") || line.has("algbw") ||
                 (line.text.starts_with("# Size") && !columns_.empty())) {
        is_open_ = false;  // another tool's output
      } else if (is_open_ && (line.text.starts_with('#') || line.has("[ pairs:"))) {
        read_setting(line);
      } else if (is_open_ && !columns_.empty()) {
        read_row(tables_.back(), line);
      }
    }
    for (LogTable& table : tables_) {
      if (table.experiment.traits().times_bandwidth && !table.is_pair && !table.ranks) {
        table.skipped = "its line with the number of pairs is missing";
      }
    }
    return std::move(tables_);
  }

 private:
  /// The line's columns if it is a header, and otherwise none.
  static std::vector<std::string> header_in(const Line& line) {
    if (!line.has("(us)") && !line.has("MB/s")) {
      return {};
    }
    std::vector<std::string> columns = columns_in(line);
    const bool is_header = std::ranges::any_of(
        columns, [](const std::string& name) { return statistic_of(name) || is_bandwidth(name); });
    return is_header ? columns : std::vector<std::string>();
  }

  void read_title(const Line& line) {
    follows_bare_title_ = is_open_ && tables_.back().rows.empty() && tables_.back().title != line.after("#");
    LogTable& table = tables_.emplace_back(LogTable{std::string(line.after("#")), line.number});
    classify(table);
    columns_.clear();
    is_open_ = true;
    names_buffers_ = names_datatype_ = names_window_ = false;
    if (const std::optional<BenchmarkCommand> command = commands_.take()) {
      read_command(table, *command);
    }
  }

  void read_command(LogTable& table, const BenchmarkCommand& command) {
    Experiment& experiment = table.experiment;
    const std::string program = letters_of(command.program.substr(0, command.program.find('.')));
    if (experiment.keys.contains("window")) {
      const std::string_view window = command.value({"-W", "--window-size"}).value_or("64");
      names_window_ = program.find("bw") != std::string::npos && is_digits(window, 7);
      experiment.keys["window"] = names_window_ ? window : "64";
    }
    const std::string kind = experiment.flag("nonblocking") ? "osui" : "osu";
    if (!experiment.collective() || program != kind + letters_of(experiment.benchmark)) {
      return;
    }
    table.ranks = table.job_ranks = command.ranks;
    const std::string_view root = command.value({"-k", "--root-rank"}).value_or("fixed:0");
    experiment.shifts_root = has_root(*experiment.collective()) && root == "rotate";
    if (const std::optional<int> rank = Line{table.line, root}.count_after("fixed:");
        rank && has_root(*experiment.collective())) {
      experiment.keys["root"] = std::to_string(*rank);
    }
  }

  /// Only another datatype's header may follow a table's rows without a title of its own.
  void read_header(const Line& line, std::vector<std::string> columns) {
    is_open_ = is_open_ && tables_.back().rows.empty();
    if (!is_open_) {
      if (line.text.starts_with("# Size") || line.text.starts_with("# Avg")) {
        tables_.push_back(table_without_title("OSU", line));
      }
      return;
    }
    LogTable& table = tables_.back();
    if (follows_bare_title_ && !columns_.empty() && !names_datatype_) {
      table.skipped = "it interleaves the output of several jobs";
    }
    columns_ = std::move(columns);
    if (std::ranges::count(columns_, "transmitsize") > 0) {
      table.skipped = "derived datatypes are not modelled";
    }
  }

  /// The last table, or one more of the same benchmark if the last has rows, as with another datatype.
  LogTable& empty_table(const Line& line) {
    if (const LogTable& last = tables_.back(); !last.rows.empty()) {
      LogTable next{last.title, line.number, last.experiment, last.ranks, last.job_ranks, last.is_pair};
      next.skipped = last.skipped;
      next.notes = last.notes;
      tables_.push_back(std::move(next));
    }
    return tables_.back();
  }

  void read_setting(const Line& line) {
    if (line.has("Datatype:")) {
      const std::string_view name = line.after("Datatype:");
      empty_table(line).set_datatype(name.substr(0, name.find_first_of(". ")));
      names_datatype_ = true;
    }
    LogTable& table = tables_.back();
    if (!table.rows.empty()) {
      return;
    }
    if (const std::optional<int> pairs = line.count_after("pairs:")) {
      table.ranks = table.job_ranks = 2 * *pairs;
    }
    if (const std::optional<int> window = line.count_after("window size:")) {
      table.experiment.keys["window"] = std::to_string(*window);
      names_window_ = true;
    } else if (line.has("window size: varied")) {
      table.skipped = "a table with a column for each window is not read; run it without -V";
    }
    if (line.has("Synchronization:")) {
      table.experiment.keys["sync"] = named(std::string(line.text), {{"lock", "lock"},
                                                                     {"flush_local", "flush-local"},
                                                                     {"flush", "flush"},
                                                                     {"fence", "fence"},
                                                                     {"", "pscw"}});
    }
    names_buffers_ = names_buffers_ || line.has("Buffer on") || line.has("Memory on");
    if (line.has("DEVICE") || line.has("MANAGED")) {
      table.note_gpu_buffers();
    }
  }

  /// Settles what the lines above the first row have left open.
  void assume_the_rest(LogTable& table) const {
    Experiment& experiment = table.experiment;
    if (!names_buffers_ && !accelerator_in(letters_of(table.title)).empty()) {
      table.note_gpu_buffers();
    }
    if (experiment.keys.contains("window") && !names_window_) {
      table.note("it shows no window or command, so OSU's default of 64 messages is assumed");
    }
    if (experiment.traits().is_one_sided && experiment.keys.emplace("sync", "pscw").second) {
      table.note("it names no synchronization, so post, start, complete and wait are assumed");
    }
    if (experiment.traits().is_one_sided && !experiment.keys.contains("window") &&
        (experiment.keys["sync"] == "fence" || experiment.keys["sync"] == "pscw")) {
      experiment.keys["alternating"] = "true";
    }
    // Before 7.1 a reduction is always of floats, and no datatype is printed.
    const std::optional<ToolVersion> version = osu_version(table);
    if (!names_datatype_ && is_reduction(experiment.collective().value_or(Collective::barrier)) &&
        (!version || version >= ToolVersion(7, 1))) {
      const char* const since_7_1 = version >= ToolVersion(7, 5) ? "MPI_INT" : "MPI_CHAR";
      const char* const type = version ? since_7_1 : "MPI_FLOAT";
      table.set_datatype(type);
      table.note(fmt::format("it names no datatype, so {} is assumed", type));
    }
  }

  void read_row(LogTable& table, const Line& line) const {
    const bool sized = columns_.front() == "size";
    const auto fields = sized ? table.row(line, columns_.size()) : line.fields();
    if (!fields || (!sized && (fields->size() != columns_.size() || !table.rows.empty() ||
                               !number_in(fields->front())))) {
      return;
    }
    if (field_named(columns_, *fields, "validation") == "Fail") {
      table.failed.push_back(line);
      return;
    }
    if (table.rows.empty()) {
      assume_the_rest(table);
    }
    const Bytes size = sized ? *size_in(fields->front()) : Bytes();
    const Experiment& experiment = table.experiment;
    // A stream's time is that of a window, and a one-sided benchmark's that of an operation.
    const int pairs = table.ranks.value_or(2) / 2;
    const auto messages =
        static_cast<double>((experiment.traits().times_bandwidth ? experiment.window() : 1) *
                            (experiment.flag("bidirectional") ? 2 : 1) * pairs);
    const bool has_rate = std::ranges::any_of(columns_, is_message_rate);
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      const std::string& name = columns_[index];
      const std::optional<double> value = number_in((*fields)[index]);
      if (const std::optional<Statistic> statistic = statistic_of(name)) {
        table.add(line, size, *statistic, value);
      } else if (is_message_rate(name)) {
        table.add(line, size, Statistic::mean, time_at(value, messages * 1e6));
      } else if (!has_rate && is_bandwidth(name)) {
        table.add(line, size, Statistic::mean, time_at(value, messages * static_cast<double>(size.count())));
      }
    }
  }

  LogTables tables_;
  CommandAbove commands_{"osu_"};
  std::vector<std::string> columns_;
  /// The last title's tables may go on.
  bool is_open_ = false;
  /// The title before the last is another benchmark's, and has no rows.
  bool follows_bare_title_ = false;
  bool names_buffers_ = false;
  bool names_window_ = false;
  bool names_datatype_ = false;
};

}  // namespace

LogTables read_osu(std::span<const Line> lines) { return OsuReader().read(lines); }

}  // namespace hopcast
