#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "validation/readers/log_lines.hpp"
#include "validation/readers/measurement.hpp"

namespace hopcast {

/// A finite number as C prints it.
std::optional<double> number_in(std::string_view field);
std::optional<Bytes> size_in(std::string_view field);

/// A benchmark's major and minor version.
using ToolVersion = std::pair<int, int>;
/// The first version in a text: "v7.5.2" is 7.5, and "2019 Update 1" is 2019.1.
std::optional<ToolVersion> version_in(std::string_view text);

/// The field in the column called `name`; empty if there is none.
template <class Name>
std::string_view field_named(const std::vector<Name>& columns, std::span<const std::string_view> fields,
                             std::string_view name) {
  const std::size_t index = std::ranges::find(columns, name) - columns.begin();
  return index < columns.size() && index < fields.size() ? fields[index] : std::string_view();
}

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
  /// Rows whose data the benchmark found to be wrong.
  std::vector<Line> failed;
  /// The job's ranks that take part, in the benchmark's order. Empty for the first ones in their own order.
  std::vector<int> rank_order;
  /// A row's size is the sum of all ranks' blocks, until `divide_sizes` is told their number.
  bool has_total_sizes = false;
  /// Lines of numbers in or after the table that are no rows of it, nor of another.
  std::vector<Line> stray;

  /// Adds a row. If the line is cut, or the time is missing or not positive, the line goes to `unread`
  /// instead.
  void add(const Line& source, Bytes size, Statistic statistic, std::optional<double> time_us);
  /// The fields of a row that begins with a size, if it has `columns` and does not fall back in size.
  std::optional<std::vector<std::string_view>> row(const Line& source, std::size_t columns);
  /// Makes the experiment a stream, with a window of 64 messages for each pair of ranks.
  void make_stream(bool bidirectional);
  /// Gives a collective the datatype that MPI or NCCL calls `name`, unless that is its workload's default.
  void set_datatype(std::string_view name);
  void divide_sizes(int blocks);
  /// Adds a note, unless the table has it already.
  void note(std::string text);
  void note_gpu_buffers() { note("its buffers are on a GPU, which is not modelled"); }
};

/// A table that is skipped because nothing above its header names its benchmark.
LogTable table_without_title(const char* tool, const Line& header, std::string_view title = "title");

/// The workloads' name for a datatype of MPI or NCCL, or for one of the same size.
std::optional<std::string_view> datatype_like(std::string_view name);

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
