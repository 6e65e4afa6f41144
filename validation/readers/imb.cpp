// The Intel MPI Benchmarks. Their MB differs between versions, so only times and message rates are read.

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/format/limits.hpp"
#include "sim/units/text.hpp"
#include "validation/readers/imb_run.hpp"

namespace hopcast {
namespace {

bool is_switched_on(std::string_view value) {
  return std::ranges::count(std::array{"on", "1", "yes", "enable", "true"}, lower_case(value)) > 0;
}

/// The distance within each of the listed pairs, if they are the pairs that a workload forms at that
/// distance.
std::optional<int> pair_distance(std::span<const int> order) {
  const int distance = order[1] - order[0];
  const auto ranks = static_cast<int>(order.size());
  for (std::size_t first = 0; first + 1 < order.size(); first += 2) {
    if (distance < 1 || order[first + 1] != order[first] + distance || order[first] / distance % 2 != 0 ||
        order[first + 1] >= ranks) {
      return std::nullopt;
    }
  }
  return distance;
}

class ImbReader {
 public:
  LogTables read(std::span<const Line> lines) {
    for (const Line& line : lines) {
      run_.read(line);
      if (line.text.starts_with("# Benchmarking ")) {
        tables_.push_back({std::string(line.after("Benchmarking")), line.number});
        current_ = {};
      } else if (line.has("#repetitions")) {
        read_header(line);
      } else if (tables_.empty()) {
        continue;
      } else if (line.text.starts_with('#')) {
        read_comment(tables_.back(), line);
      } else if (!current_.columns.empty()) {
        read_row(tables_.back(), line);
      }
    }
    return std::move(tables_);
  }

 private:
  void read_header(const Line& line) {
    if (tables_.empty() || current_.has_rows) {
      tables_.push_back(table_without_title("IMB", line, "line \"# Benchmarking\""));
      current_ = {.is_classified = true};
    }
    current_.columns = line.fields();
    if (!std::exchange(current_.is_classified, true)) {
      classify(tables_.back());
    }
  }

  void read_comment(LogTable& table, const Line& line) {
    if (line.has("MODE:")) {
      current_.is_aggregate = line.after("MODE:") == "AGGREGATE";
      current_.has_rows = false;
    } else if (current_.is_classified) {
      // A rule or another tool's heading ends the rows, and a remark among them does not.
      if (std::ranges::any_of(
              std::array{"#--", "#==", "# --", "All processes", "OSU", "nThread", "algbw", "#bytes"},
              [&line](const char* mark) { return line.has(mark); })) {
        current_.columns.clear();
      }
    } else if (line.has("#processes =")) {
      table.ranks = table.job_ranks = line.count_after("=");
    } else if (line.has("groups of") && line.count_after("(") && line.count_after("groups of")) {
      current_.groups = *line.count_after("(");
      table.ranks = table.job_ranks = static_cast<int>(
          std::min<std::int64_t>(std::int64_t{current_.groups} * *line.count_after("groups of"), 1 << 30));
    } else if (line.has("additional process") && table.ranks) {
      table.job_ranks = *table.ranks + line.count_after("(").value_or(0);
    } else {  // "# Group 1: 2 3", or such a list's next line
      for (const std::string_view rank : words_of(line.after(line.has("Group") ? ":" : "#"))) {
        if (!is_digits(rank, 7)) {
          break;
        }
        table.rank_order.push_back(std::stoi(std::string(rank)));
      }
    }
  }

  bool classify_collective(LogTable& table, const std::string& name) {
    const auto* const found = std::ranges::find_if(collective_names, [&](std::string_view each) {
      return same_name(each, name) || same_name("i" + std::string(each), name);
    });
    if (found == collective_names.end()) {
      return false;
    }
    Experiment& experiment = table.experiment;
    experiment.benchmark = *found;
    const Collective operation = *experiment.collective();
    if (!same_name(*found, name)) {
      experiment.keys["nonblocking"] = "true";
    }
    if (current_.groups > 1) {
      experiment.keys["groups"] = std::to_string(current_.groups);
    }
    if (name != "barrier" && is_switched_on(run_.setting(table, "-sync", "off", {2017, 0}, "on"))) {
      experiment.method = Method::barrier;
    }
    experiment.shifts_root =
        has_root(operation) && is_switched_on(run_.setting(table, "-root_shift", "on", {2017, 0}, "off"));
    table.set_datatype(run_.datatype(is_reduction(operation)));
    if (operation == Collective::reduce_scatter) {
      size_reduce_scatter(table);
    }
    return true;
  }

  /// Since 2019 Update 1, #bytes is one rank's block. Before, it was the vector, as it is for the workload.
  void size_reduce_scatter(LogTable& table) {
    constexpr ToolVersion change(2019, 1);
    if (run_.version().value_or(change) < change) {
      return;
    }
    if (!run_.version()) {
      table.note("its version is missing, so #bytes is taken as one rank's block, as since 2019 Update 1");
    }
    if (!table.ranks) {
      table.skipped = "its number of processes is missing";
    }
    current_.blocks = std::max(table.ranks.value_or(1) / current_.groups, 1);
  }

  bool classify_one_sided(LogTable& table, const std::string& name) const {
    for (const auto& [known, operation] : {std::pair("unidir_put", "put"),
                                           {"unidir_get", "get"},
                                           {"bidir_put", "put"},
                                           {"bidir_get", "get"},
                                           {"one_put_all", "put"},
                                           {"one_get_all", "get"},
                                           {"accumulate", "accumulate"}}) {
      if (name == known) {
        Experiment& experiment = table.experiment;
        experiment.benchmark = "one-sided";
        experiment.keys["operation"] = operation;
        const bool flushes = is_of_rma(table);
        experiment.keys["sync"] = flushes ? "flush" : "fence";
        if (name.starts_with("bidir")) {
          experiment.keys["bidirectional"] = "true";
        } else if (name.ends_with("_all")) {
          experiment.keys["targets"] = "all";
        } else if (name == "accumulate" && !flushes) {
          experiment.keys["targets"] = "root";
        }
        return true;
      }
    }
    return false;
  }

  /// IMB-RMA flushes, and IMB-EXT fences. The one writes Unidir_put, and the other Unidir_Put. Both have an
  /// Accumulate, for which IMB-RMA prints its only origin's time, and IMB-EXT the range over all ranks.
  bool is_of_rma(const LogTable& table) const {
    if (table.title.ends_with("Accumulate")) {
      return run_.names_part() ? run_.is_part("RMA") : std::ranges::count(current_.columns, "t[usec]") > 0;
    }
    return table.title.find("_put") != std::string::npos || table.title.find("_get") != std::string::npos;
  }

  void classify_stream(LogTable& table, bool bidirectional) const {
    table.make_stream(bidirectional);
    table.experiment.keys["acknowledged"] = "true";
    const std::string_view window = run_.setting(table, "-window_size", "64", {2021, 2}, "256");
    if (is_digits(window, 7)) {
      table.experiment.keys["window"] = std::to_string(std::stoi(std::string(window)));
    } else {
      table.skipped = fmt::format("its -window_size {} is no count", quote(window));
    }
  }

  void classify(LogTable& table) {
    std::string name = lower_case(table.title);
    name.erase(0, name.starts_with("multi-") ? 6 : 0);
    name.erase(name.size() - (name.ends_with("_pure") ? 5 : 0));  // IMB-NBC, without the overlap
    Experiment& experiment = table.experiment;
    experiment.method = Method::loop;
    if (run_.is_part("MT") || run_.is_part("MPI-IO")) {
      table.skipped = "threads and file I/O are not modelled";
    } else if (name.starts_with("pingpong")) {
      experiment.benchmark = "ping-pong";
    } else if (name.starts_with("pingping")) {
      table.make_stream(true);
      experiment.keys["window"] = "1";
    } else if (name == "uniband" || name == "biband") {
      classify_stream(table, name == "biband");
    } else if (name == "sendrecv") {
      experiment.benchmark = "ring-shift";
      experiment.keys["steps"] = "1";
    } else if (name == "exchange") {
      experiment.benchmark = "halo";
      experiment.keys = {{"neighbours", "2"}, {"sync", "send-recv"}};
    } else if (!classify_collective(table, name) && !classify_one_sided(table, name)) {
      table.skipped = "the benchmark is unknown";
    }
    settle_rank_order(table);
    if (current_.groups > 1 && name.starts_with("ping")) {
      pair_up(table);
    } else if (current_.groups > 1 && !experiment.collective()) {
      table.skipped = "this benchmark is not modelled in several groups";
    }
    if (run_.is_on_gpus()) {
      table.note_gpu_buffers();
    }
    if (run_.flag("-contig_type").value_or("base") != "base") {
      table.note("its derived datatype is not modelled");
    }
  }

  /// IMB abridges a long list of ranks. `-map PxQ` then tells the order: it takes every Pth rank, Q at a
  /// time.
  void settle_rank_order(LogTable& table) const {
    std::vector<int>& order = table.rank_order;
    const int ranks = table.ranks.value_or(0);
    if (std::ssize(order) != ranks) {
      order.clear();
      const Line map{table.line, run_.flag("-map").value_or("")};
      const int p = map.count_after("").value_or(1);
      const int q = map.count_after("x").value_or(1);
      for (int rank = 0;
           p > 1 && q > 1 && std::int64_t{p} * q <= most_ranks && ranks <= p * q && rank < ranks; ++rank) {
        order.push_back(rank % q * p + rank / q);
      }
    }
    if (std::ranges::equal(order, std::views::iota(0, ranks))) {
      order = {};
    }
  }

  /// Each group is one pair.
  static void pair_up(LogTable& table) {
    const std::optional<int> distance =
        table.rank_order.empty() ? std::nullopt : pair_distance(table.rank_order);
    if (distance) {
      table.rank_order.clear();
    }
    if (!distance || *distance != table.ranks.value_or(0) / 2) {
      table.experiment.keys["peer"] = std::to_string(distance.value_or(1));
    }
  }

  void read_row(LogTable& table, const Line& line) {
    const std::vector<std::string_view> fields = line.fields();
    if (!size_in(fields.front())) {
      return;
    }
    const auto field = [&](std::string_view name) { return field_named(current_.columns, fields, name); };
    const std::optional<Bytes> bytes = field("#bytes").empty() ? Bytes() : size_in(field("#bytes"));
    if (!bytes || *bytes > largest_message / current_.blocks || fields.size() != current_.columns.size()) {
      table.unread.push_back(line);
      return;
    }
    if (number_in(field("defects")) > 0) {
      table.failed.push_back(line);
      return;
    }
    current_.has_rows = true;
    const Bytes size = *bytes * current_.blocks;
    Experiment& experiment = table.experiment;
    if (current_.is_aggregate) {
      experiment.keys["window"] = field("#repetitions");
    }
    if (experiment.flag("acknowledged") && !current_.is_aggregate) {
      const double messages = static_cast<double>(experiment.window()) * table.ranks.value_or(2) /
                              (experiment.flag("bidirectional") ? 1 : 2);
      table.add(line, size, Statistic::max, time_at(number_in(field("Msg/sec")), messages * 1e6));
    }
    for (const auto& [name, statistic] :
         {std::pair("t[usec]", run_.is_part("P2P") ? Statistic::mean : Statistic::max),
          {"t_pure[usec]", Statistic::max},
          {"t_min[usec]", Statistic::min},
          {"t_avg[usec]", Statistic::mean},
          {"t_max[usec]", Statistic::max}}) {
      if (!field(name).empty()) {
        table.add(line, size, statistic, number_in(field(name)));
      }
    }
  }

  /// What is needed to read the last table's rows.
  struct OpenTable {
    std::vector<std::string_view> columns;
    int groups = 1;
    /// The workload's size is this many times #bytes.
    int blocks = 1;
    bool is_aggregate = false;
    bool is_classified = false;
    /// Since its title or its last "MODE:".
    bool has_rows = false;
  };

  LogTables tables_;
  ImbRun run_;
  OpenTable current_;
};

}  // namespace

LogTables read_imb(std::span<const Line> lines) { return ImbReader().read(lines); }

}  // namespace hopcast
