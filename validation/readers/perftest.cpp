// The verbs benchmarks of linux-rdma/perftest. A send's or a write's latency is half a round trip, and a
// read's or an atomic's a whole one. Bandwidths are read from the message rate, which has one unit.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "validation/readers/benchmark_command.hpp"
#include "validation/readers/log.hpp"

namespace hopcast {
namespace {

LogTable table_of(const Line& title) {
  LogTable table{.title = std::string(title.text), .line = title.number, .is_pair = true};
  const bool round_trip = title.has("Read") || title.has("Atomic");
  Experiment& experiment = table.experiment;
  if (title.has("BW Test")) {
    table.make_stream(title.has("Bidirectional"));
  } else {
    experiment.benchmark = round_trip ? "rdma" : "ping-pong";
  }
  experiment.keys["verb"] = title.has("Read") ? "read" : "write";
  if (title.has("Atomic")) {
    experiment.keys["verb"] = "atomic";
  } else if (title.has("Send")) {
    table.note("a send on bare verbs is taken as a write");
  }
  experiment.method = Method::loop;
  if (title.has("Multicast")) {
    table.skipped = "multicast is not modelled";
  }
  return table;
}

bool is_title(const Line& line) {
  return line.text.ends_with(" Test") && (line.has(" BW ") || line.has(" Latency ")) &&
         (line.text.starts_with("RDMA_") || line.text.starts_with("Send") || line.text.starts_with("Atomic"));
}

/// The header's names without their blanks. Each begins with '#' or ends with its unit, except the last.
std::vector<std::string> perftest_columns(const Line& header) {
  std::vector<std::string> columns;
  bool is_complete = true;
  for (const std::string_view word : header.fields()) {
    (is_complete ? columns.emplace_back() : columns.back()) += word;
    is_complete = word.starts_with('#') || word.ends_with(']');
  }
  return columns;
}

void read_perftest_row(LogTable& table, const std::vector<std::string>& columns, const Line& line) {
  const std::vector<std::string_view> fields = line.fields();
  const std::optional<Bytes> size = size_in(fields.front());
  if (!size || (fields.size() > 1 && !number_in(fields[1]))) {
    return;
  }
  if (fields.size() < columns.size()) {
    table.unread.push_back(line);
    return;
  }
  const auto value = [&](std::string_view name) { return number_in(field_named(columns, fields, name)); };
  if (!table.experiment.traits().times_bandwidth) {
    const std::optional<double> median = value("t_typical[usec]");
    table.add(line, *size, Statistic::max, median ? median : value("t_avg[usec]"));
    return;
  }
  // The message rate serves where it has more digits than the bandwidth.
  const auto messages =
      static_cast<double>(table.experiment.window() * (table.experiment.flag("bidirectional") ? 2 : 1));
  const std::string_view rate = field_named(columns, fields, "MsgRate[Mpps]");
  constexpr std::size_t all_digits = std::string_view("0.123456").size();
  const bool is_precise = number_in(rate) > 0.1 && rate.size() >= all_digits;
  std::optional<double> time = time_at(number_in(rate), messages);
  for (const auto& [name, bytes_per_us] : {std::pair("BWaverage[MB/sec]", 1.048576),
                                           {"BWaverage[MiB/sec]", 1.048576},
                                           {"BWaverage[Gb/sec]", 1e3 / 8}}) {
    if (!is_precise && value(name)) {
      time = time_at(value(name), messages * static_cast<double>(size->count()) / bytes_per_us);
    }
  }
  table.add(line, *size, Statistic::max, time);
}

bool is_bare_row(const Line& line) {
  const std::vector<std::string_view> fields = line.fields();
  return fields.size() == 5 && size_in(fields[0]) && size_in(fields[1]) &&
         std::ranges::all_of(fields, [](auto f) { return number_in(f).has_value(); });
}

class PerftestReader {
 public:
  LogTables read(std::span<const Line> lines) {
    for (const Line& line : lines) {
      commands_.read(line);
      shows_gpu_ = shows_gpu_ || line.has("GPU buffer") || line.has("--use_cuda") || line.has("--use_rocm") ||
                   line.has("Using ROCm");
      if (is_title(line)) {
        read_title(line);
      } else if (line.text.starts_with("#bytes") && line.has("#iterations") && !tables_.empty()) {
        read_header(line);
      } else if (!tables_.empty()) {
        read_other(tables_.back(), line);
      }
    }
    return std::move(tables_);
  }

 private:
  void read_title(const Line& line) {
    has_both_sides_ = !tables_.empty() && tables_.back().rows.empty() && tables_.back().title == line.text;
    if (!has_both_sides_) {
      tables_.push_back(table_of(line));
    }
    const std::optional<BenchmarkCommand> command = commands_.take();
    if (command && command->has({"-C", "--report-cycles"}) && line.has("Latency")) {
      tables_.back().skipped = "its times are in processor cycles; run it without -C";
    }
    columns_.clear();
    last_row_ = {};
    headers_ = 0;
  }

  void read_header(const Line& line) {
    if (++headers_ > (has_both_sides_ ? 2 : 1) && !tables_.back().rows.empty()) {
      tables_.push_back(table_without_title("perftest", line));
    }
    columns_ = perftest_columns(line);
    if (std::exchange(shows_gpu_, false)) {
      tables_.back().note_gpu_buffers();
    }
  }

  void read_other(LogTable& table, const Line& line) {
    if (line.after("Dual-port").starts_with(": ON")) {
      table.note("its rate is the sum of two ports, and is taken as one port's");
    } else if (const std::optional<int> depth = line.has("TX depth") ? line.count_after(":") : std::nullopt) {
      if (table.experiment.traits().times_bandwidth && table.rows.empty() &&
          depth < table.experiment.window()) {
        table.note(fmt::format("its TX depth of {} may limit its rate, and is not modelled", *depth));
      }
    } else if (line.text.starts_with("-----") && !table.rows.empty()) {
      columns_.clear();
    } else if (!columns_.empty() && !(has_both_sides_ && line.text == last_row_)) {
      read_perftest_row(table, columns_, line);
      last_row_ = line.text;
    }
  }

  LogTables tables_;
  CommandAbove commands_{"ib_"};
  std::vector<std::string> columns_;
  int headers_ = 0;
  /// Where the server's and the client's output are interleaved, the server repeats the client's last row.
  bool has_both_sides_ = false;
  std::string_view last_row_;
  bool shows_gpu_ = false;
};

}  // namespace

LogTables read_perftest(std::span<const Line> lines) {
  LogTables tables = PerftestReader().read(lines);
  const auto bare = std::ranges::find_if(lines, is_bare_row);
  if (tables.empty() && bare != lines.end() && std::ranges::any_of(lines, [](const Line& line) {
        return line.has("perftest") || line.has("#iterations") || line.has("ib_write_") ||
               line.has("ib_read_");
      })) {
    tables.push_back(table_without_title("perftest", *bare, "title or header"));
  }
  return tables;
}

}  // namespace hopcast
