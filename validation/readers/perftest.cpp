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
  return table;
}

bool is_title(const Line& line) {
  return (line.text.ends_with("BW Test") || line.text.ends_with("Latency Test")) &&
         (line.text.starts_with("RDMA_") || line.text.starts_with("Send") || line.text.starts_with("Atomic"));
}

void read_row(LogTable& table, const Line& header, const Line& line) {
  const std::vector<std::string_view> fields = line.fields();
  const std::optional<Bytes> size = size_in(fields.front());
  if (!size || fields.size() < 3 || (!table.rows.empty() && *size == table.rows.back().size)) {
    return;  // the server repeats the client's last row
  }
  if (fields.size() < 5 && !header.has("tps")) {
    table.unread.push_back(line);
  } else if (!header.has("BW average")) {
    table.add(line, *size, Statistic::max, number_in(fields[header.has("t_typical") ? 4 : 2]));
  } else {
    // Whichever of the two columns has more digits.
    const double unit = header.has("Gb/sec") ? 1e3 / 8 : 1.048576;
    const std::optional<double> rate = number_in(fields[4]);
    const double messages = table.experiment.flag("bidirectional") ? 128 : 64;
    table.add(line, *size, Statistic::max,
              rate > 0.1
                  ? time_at(rate, messages)
                  : time_at(number_in(fields[3]), messages * static_cast<double>(size->count()) / unit));
  }
}

bool is_bare_row(const Line& line) {
  const std::vector<std::string_view> fields = line.fields();
  return fields.size() == 5 && size_in(fields[0]) && size_in(fields[1]) &&
         std::ranges::all_of(fields, [](auto f) { return number_in(f).has_value(); });
}

}  // namespace

LogTables read_perftest(std::span<const Line> lines) {
  LogTables tables;
  const Line* header = nullptr;
  for (const Line& line : lines) {
    if (is_title(line)) {
      if (!tables.empty() && tables.back().rows.empty() && tables.back().title == line.text) {
        tables.pop_back();  // the server's and the client's output are interleaved
      }
      tables.push_back(table_of(line));
      header = nullptr;
    } else if (line.text.starts_with("#bytes") && line.has("#iterations") && !tables.empty()) {
      header = &line;
    } else if (header != nullptr && line.text.starts_with("-----") && !tables.back().rows.empty()) {
      header = nullptr;
    } else if (header != nullptr) {
      read_row(tables.back(), *header, line);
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
