// Netgauge's patterns one_one and loggp (Hoefler, Lichei and Rehm, 2007). Its own fits of L, g and G are
// left aside, since calibration makes them anew from the round trips.

#include <fmt/format.h>

#include "sim/units/text.hpp"
#include "validation/readers/benchmark_command.hpp"
#include "validation/readers/log.hpp"

namespace hopcast {
namespace {

LogTable& begin_table(LogTables& tables, const char* title, const Line& line, std::optional<int> ranks) {
  LogTable& table =
      tables.emplace_back(LogTable{title, line.number, {.benchmark = "ping-pong"}, ranks, ranks});
  table.is_pair = ranks.value_or(2) == 2;
  table.experiment.method = table.is_pair ? Method::once : Method::barrier;
  return table;
}

/// "8 bytes -> 1.50 us == 40.00 Mbit/s". The time is the minimum, and the rate is from the median.
void read_ping_pong(LogTable& table, const Line& line) {
  if (const auto fields = table.row(line, 8)) {
    const Bytes size = *size_in(fields->front());
    table.add(line, size, Statistic::mean,
              time_at(number_in((*fields)[6]), 8 * static_cast<double>(size.count())));
  }
}

/// The size, n, PRTT(1, 0, s), PRTT(n, 0, s), and PRTT(n, d, s) with the first of these as d.
void read_round_trips(LogTable& table, const Line& line) {
  const auto fields = table.row(line, 11);
  if (!fields) {
    return;
  }
  const Bytes size = *size_in(fields->front());
  const std::optional<double> single = number_in((*fields)[2]);
  if (!(single > 0) || !size_in((*fields)[1])) {
    table.unread.push_back(line);
    return;
  }
  table.experiment = {.benchmark = "ping-pong"};
  table.add(line, size, Statistic::max, *single / 2);
  table.experiment = {.benchmark = "round-trip", .keys = {{"window", std::string((*fields)[1])}}};
  table.add(line, size, Statistic::max, number_in((*fields)[3]));
  table.experiment.keys["delay"] = fmt::format("{}us", *single);
  table.add(line, size, Statistic::max, number_in((*fields)[4]));
}

/// "L=37.6 s=1 o_s=...", where L is half the round trip of the first size.
void read_console(LogTable& table, const Line& line) {
  const std::vector<std::string_view> fields = line.fields();
  if (const std::optional<Bytes> size = size_in(fields[1].substr(2)); size && table.rows.empty()) {
    table.add(line, *size, Statistic::max, number_in(fields[0].substr(2)));
    table.note(
        "the console shows running fits, and of the times only the first size's; import the file that -o "
        "names for all of them");
  }
}

/// The patterns 1toN and Nto1 print rows like those of one_one, so only the banner's command tells them
/// apart.
void check_command(LogTable& table, const std::optional<BenchmarkCommand>& command) {
  const bool is_one_one = table.title.ends_with("one_one");
  if (!command) {
    if (is_one_one) {
      table.note("its banner is missing, so the pattern one_one over MPI is assumed");
    }
    return;
  }
  if (const std::string_view pattern = command->value({"-x", "--com_pattern"}).value_or("one_one");
      is_one_one && pattern != "one_one") {
    table.skipped = fmt::format("its pattern {} is not modelled", quote(pattern));
  }
  if (const std::string_view mode = command->value({"-m", "--mode"}).value_or("mpi"); mode != "mpi") {
    table.note(fmt::format("it measures the mode {}, and is taken as MPI", quote(mode)));
  }
}

}  // namespace

LogTables read_netgauge(std::span<const Line> lines) {
  LogTables tables;
  std::optional<int> ranks;
  std::optional<BenchmarkCommand> command;
  void (*read_row)(LogTable&, const Line&) = nullptr;
  for (const Line& line : lines) {
    if (line.has("Netgauge v")) {
      ranks = line.count_after("(P=");
      command = BenchmarkCommand{{}, words_of(line.text.substr(0, line.text.rfind(')')))};
      read_row = nullptr;
    } else if (line.text.starts_with("# size n PRTT")) {
      check_command(begin_table(tables, "Netgauge loggp", line, 2), command);
      read_row = read_round_trips;
    } else if (line.has(" bytes ") && line.has("->") && line.text.ends_with("Mbit/s")) {
      if (read_row != read_ping_pong || (!tables.back().rows.empty() &&
                                         size_in(line.fields().front()) == tables.back().rows.front().size)) {
        check_command(begin_table(tables, "Netgauge one_one", line, ranks), command);
        read_row = read_ping_pong;
      }
      read_row(tables.back(), line);
    } else if (line.text.starts_with("L=") && line.has(" o_s=") && line.fields()[1].starts_with("s=")) {
      if (read_row != read_console) {
        begin_table(tables, "Netgauge loggp", line, 2);
        read_row = read_console;
      }
      read_row(tables.back(), line);
    } else if (read_row == read_round_trips) {
      read_row(tables.back(), line);
    }
  }
  return tables;
}

}  // namespace hopcast
