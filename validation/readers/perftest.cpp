// The verbs benchmarks of linux-rdma/perftest. A send's or a write's latency is half a round trip, and a
// read's or an atomic's a whole one. Bandwidths are read from the message rate, which has one unit.

#include <algorithm>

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
    table.notes.emplace_back("a send on bare verbs is taken as a write");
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
  const double messages = table.experiment.flag("bidirectional") ? 128 : 64;
  const std::optional<double> rate = value("MsgRate[Mpps]");
  std::optional<double> time = time_at(rate, messages);
  for (const auto& [name, bytes_per_us] : {std::pair("BWaverage[MB/sec]", 1.048576),
                                           {"BWaverage[MiB/sec]", 1.048576},
                                           {"BWaverage[Gb/sec]", 1e3 / 8}}) {
    if (!(rate > 0.1) && value(name)) {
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

}  // namespace

LogTables read_perftest(std::span<const Line> lines) {
  LogTables tables;
  std::vector<std::string> columns;
  // Where the server's and the client's output are interleaved, the server repeats the client's last row.
  bool has_both_sides = false;
  std::string_view last_row;
  for (const Line& line : lines) {
    if (is_title(line)) {
      has_both_sides = !tables.empty() && tables.back().rows.empty() && tables.back().title == line.text;
      if (has_both_sides) {
        tables.pop_back();
      }
      tables.push_back(table_of(line));
      columns.clear();
      last_row = {};
    } else if (tables.empty()) {
      continue;
    } else if (line.text.starts_with("#bytes") && line.has("#iterations")) {
      columns = perftest_columns(line);
    } else if (line.after("Dual-port").starts_with(": ON")) {
      tables.back().note("its rate is the sum of two ports, and is taken as one port's");
    } else if (line.text.starts_with("-----") && !tables.back().rows.empty()) {
      columns.clear();
    } else if (!columns.empty() && !(has_both_sides && line.text == last_row)) {
      read_perftest_row(tables.back(), columns, line);
      last_row = line.text;
    }
  }
  const auto bare = std::ranges::find_if(lines, is_bare_row);
  if (tables.empty() && bare != lines.end() && std::ranges::any_of(lines, [](const Line& line) {
        return line.has("perftest") || line.has("#iterations") || line.has("ib_write_") ||
               line.has("ib_read_");
      })) {
    tables.push_back({.title = "perftest",
                      .line = bare->number,
                      .skipped = "its title or header is missing, so neither the verb nor the unit is known; "
                                 "give the tool's whole output"});
  }
  return tables;
}

}  // namespace hopcast
