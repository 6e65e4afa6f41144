#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "validation/readers/measurement.hpp"

namespace hopcast {

/// A line of a log, trimmed, and without a launcher's label.
struct Line {
  int number;
  std::string_view text;

  /// The line's words, split at blanks.
  std::vector<std::string_view> fields() const;
  bool has(std::string_view part) const { return text.find(part) != std::string_view::npos; }
  /// What follows `part`, trimmed; empty without it.
  std::string_view after(std::string_view part) const;
  /// The whole number that follows `part`.
  std::optional<int> count_after(std::string_view part) const;
};

/// The lines of `text` that are not empty.
std::vector<Line> lines_of(std::string_view text);

/// A finite number as C prints it.
std::optional<double> number_in(std::string_view field);
std::optional<Bytes> size_in(std::string_view field);

/// One run of one benchmark. Its rows lack what only the user knows of their place on the nodes.
struct LogTable {
  std::string title;
  int line = 0;
  /// What the rows have in common.
  Experiment experiment;
  /// The number of ranks that take part, and the number that the job had.
  std::optional<int> ranks;
  std::optional<int> job_ranks;
  /// The tool runs on two ranks alone.
  bool is_pair = false;
  /// The rows have their own nodes and ranks.
  bool is_placed = false;
  std::vector<Measurement> rows;
  /// Why the table cannot be used.
  std::string skipped;
  /// What the user must still say before the table can be used.
  std::string question;
  std::vector<std::string> notes;
  /// Lines that look like rows, and hold no time.
  std::vector<Line> unread;

  /// Adds a row. If the time is missing or not positive, the line goes to `unread` instead.
  void add(const Line& source, Bytes size, Statistic statistic, std::optional<double> time_us);
  /// The fields of a row that begins with a size, if it has `columns` and does not fall back in size.
  std::optional<std::vector<std::string_view>> row(const Line& source, std::size_t columns);
  /// Makes the experiment a stream, with a window of 64 messages for each pair of ranks.
  void make_stream(bool bidirectional);
};

/// The time for `amount` at `rate`, if that is positive.
std::optional<double> time_at(std::optional<double> rate, double amount);

using LogTables = std::vector<LogTable>;

// Each reader finds its own tool's tables, and skips the rest.
LogTables read_osu(std::span<const Line> lines);
LogTables read_imb(std::span<const Line> lines);
LogTables read_netgauge(std::span<const Line> lines);
LogTables read_perftest(std::span<const Line> lines);
/// `benchmark` names the collective where the file does not.
LogTables read_nccl_tests(std::span<const Line> lines, const std::string& benchmark);
/// NetPIPE's files have no title, so try this only on files that no other reader knows.
LogTables read_netpipe(std::span<const Line> lines);
/// Returns no table if the text is not measurement CSV. Throws InputError for a bad row or header.
LogTables read_measurement_csv(std::string_view text);

}  // namespace hopcast
