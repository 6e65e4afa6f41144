#include "validation/import.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/limits.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"
#include "validation/readers/log.hpp"

namespace hopcast {
namespace {

constexpr const char* both_flags = "give --nodes and --ranks-per-node (in a study, nodes and ranks_per_node)";

struct Shape {
  int nodes;
  int ranks_per_node;
  int ranks;
};

int divided_up(int count, int parts) { return (count + parts - 1) / parts; }

LogTables tables_in(std::string_view text, const Source& source) {
  const std::vector<Line> lines = lines_of(text);
  LogTables tables;
  for (LogTables found :
       {read_osu(lines), read_imb(lines), read_netgauge(lines), read_perftest(lines),
        read_nccl_tests(lines, source.benchmarks.size() == 1 ? source.benchmarks.front() : "")}) {
    std::ranges::move(found, std::back_inserter(tables));
  }
  std::ranges::stable_sort(tables, {}, &LogTable::line);
  tables = tables.empty() ? read_measurement_csv(text) : std::move(tables);
  tables = tables.empty() ? read_netpipe(lines) : std::move(tables);
  if (tables.empty()) {
    throw InputError(
        "it holds no table of OSU, IMB, Netgauge, NetPIPE, nccl-tests or perftest, and no CSV header with "
        "the columns benchmark, size_bytes and time_us");
  }
  return tables;
}

Shape shape_of_pair(LogTable& table, const Source& source) {
  const bool by_socket = source.seating == Seating::same_socket || source.seating == Seating::cross_socket;
  if (!source.nodes && !source.ranks_per_node && !by_socket) {
    table.notes.emplace_back(
        "its two ranks are taken to be on two nodes; if they shared one, give --nodes 1");
  }
  const bool one_node = source.nodes ? source.nodes == 1 : by_socket || source.ranks_per_node > 1;
  return one_node ? Shape{1, 2, 2} : Shape{2, 1, 2};
}

/// A table that uses only some of the job's ranks has the first ones.
Shape shape_of(LogTable& table, const Source& source) {
  const bool has_both = source.nodes && source.ranks_per_node;
  if (table.is_pair || (table.job_ranks == 2 && !has_both)) {
    return shape_of_pair(table, source);
  }
  const std::int64_t given = has_both ? std::int64_t{*source.nodes} * *source.ranks_per_node : 0;
  if (!table.ranks && !has_both) {
    throw InputError(fmt::format("does not say how many ranks ran; {}", both_flags));
  }
  if (!source.nodes && !source.ranks_per_node) {
    throw InputError(fmt::format("does not say how its {} lay on the nodes; {}",
                                 counted(*table.job_ranks, "rank"), both_flags));
  }
  if (std::max<std::int64_t>(given, table.job_ranks.value_or(0)) > most_ranks) {
    throw InputError(fmt::format("has more than the limit of {} ranks", most_ranks));
  }
  const int ranks = table.ranks.value_or(given);
  const int job = table.job_ranks.value_or(given);
  if (has_both ? job > given : source.nodes && job % *source.nodes != 0) {
    throw InputError(fmt::format("is from a job of {}, which does not fit {}{}", counted(job, "rank"),
                                 counted(*source.nodes, "node"),
                                 has_both ? fmt::format(" of {}", *source.ranks_per_node) : " evenly"));
  }
  int full = source.ranks_per_node ? *source.ranks_per_node : job / *source.nodes;
  if (has_both && divided_up(job, full) < *source.nodes) {
    full = divided_up(job, *source.nodes);
    table.notes.push_back(fmt::format("its job has {}, and not {}, so it is taken to have {} on each node",
                                      counted(job, "rank"), given, full));
  }
  if (source.seating == Seating::cyclic) {
    const int nodes = std::min(ranks, source.nodes.value_or(divided_up(job, full)));
    return {nodes, divided_up(ranks, nodes), ranks};
  }
  return {divided_up(ranks, full), std::min(full, ranks), ranks};
}

/// The source fills what a row leaves out, and must not contradict the rest.
Shape shape_of(const Measurement& row, const Source& source) {
  const auto settle = [&row](const char* name, int own, std::optional<int> given) {
    if (own == 0 && !given) {
      throw InputError(fmt::format("has no {} in line {}; {}", name, row.line, both_flags));
    }
    if (own != 0 && given && own != given) {
      throw InputError(fmt::format("has {} = {} in line {}, but {} was given", name, own, row.line, *given));
    }
    return given.value_or(own);
  };
  const int nodes = settle("nodes", row.nodes, source.nodes);
  const int ranks_per_node = settle("ranks_per_node", row.ranks_per_node, source.ranks_per_node);
  const std::int64_t seats = std::int64_t{nodes} * ranks_per_node;
  if (seats > most_ranks || row.ranks > seats) {
    throw InputError(fmt::format("has more ranks in line {} than its nodes hold, or than the limit of {}",
                                 row.line, most_ranks));
  }
  return {nodes, ranks_per_node, row.ranks == 0 ? static_cast<int>(seats) : row.ranks};
}

void place(Measurement& row, const Shape& shape, const Source& source) {
  row.nodes = shape.nodes;
  row.ranks_per_node = shape.ranks_per_node;
  row.ranks = shape.ranks;
  row.file = source.file.string();
  row.seating = row.seating == Seating::block ? source.seating : row.seating;
  if (row.seating == Seating::cyclic && (row.nodes == 1 || row.ranks_per_node == 1)) {
    row.seating = Seating::block;
  }
  if (row.seating > Seating::cyclic && (row.nodes != 1 || row.ranks != 2)) {
    throw InputError(fmt::format("has {} on {}, but a placement by socket is for a pair within a node",
                                 counted(row.ranks, "rank"), counted(row.nodes, "node")));
  }
  if (row.benchmark == "ping-pong" || row.benchmark == "stream") {
    row.keys.emplace("pairs", std::to_string(row.ranks / 2));
  }
}

template <class T>
bool selects(const std::vector<T>& wanted, const T& value) {
  return wanted.empty() || std::ranges::count(wanted, value) > 0;
}

void select_and_place(LogTable& table, const Source& source) {
  const bool had_rows = !table.rows.empty();
  std::erase_if(table.rows, [&](const Measurement& row) {
    return !source.benchmarks.empty() &&
           std::ranges::none_of(source.benchmarks,
                                [&](const std::string& name) { return same_name(name, row.benchmark); });
  });
  if (!table.rows.empty()) {
    const Shape common = table.is_placed ? Shape() : shape_of(table, source);
    for (Measurement& row : table.rows) {
      place(row, table.is_placed ? shape_of(row, source) : common, source);
    }
  }
  std::erase_if(table.rows, [&](const Measurement& row) { return !selects(source.ranks, row.ranks); });
  if (table.rows.empty()) {
    table.skipped = had_rows ? "it is not selected" : "it has no row with a time";
  }
}

/// Says the same of several tables once.
class Remarks {
 public:
  void add(std::size_t number, const LogTable& table, const std::string& text) {
    const auto [place, is_new] = places_.emplace(text, remarks_.size());
    if (is_new) {
      remarks_.push_back({text, quote(table.title), table.line});
    }
    Remark& remark = remarks_[place->second];
    remark.numbers.push_back(number);
    if (remark.title.size() < 200 && remark.title.find(quote(table.title)) == std::string::npos) {
      remark.title += ", " + quote(table.title);
    }
  }

  std::vector<std::string> texts() const {
    std::vector<std::string> all;
    all.reserve(remarks_.size());
    for (const Remark& remark : remarks_) {
      all.push_back(remark.numbers.size() == 1
                        ? fmt::format("table {} ({}, line {}): {}", remark.numbers.front(), remark.title,
                                      remark.line, remark.text)
                        : fmt::format("tables {} ({}): {}", fmt::join(remark.numbers, ", "), remark.title,
                                      remark.text));
    }
    return all;
  }

 private:
  struct Remark {
    std::string text;
    std::string title;
    int line;
    std::vector<std::size_t> numbers;
  };
  std::vector<Remark> remarks_;
  std::map<std::string, std::size_t> places_;
};

void import_table(LogTable& table, std::size_t number, const Source& source, Remarks& remarks) {
  if (!selects(source.tables, static_cast<int>(number)) ||
      (table.ranks && !selects(source.ranks, *table.ranks))) {
    table.skipped = "it is not selected";
  }
  try {
    if (table.skipped.empty() && !table.question.empty()) {
      throw InputError(table.question);
    }
    if (table.skipped.empty()) {
      select_and_place(table, source);
    }
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("table {} ({}, line {}) {}", number, quote(table.title), table.line, error.what()));
  }
  if (!table.skipped.empty()) {
    remarks.add(number, table, "skipped, as " + table.skipped);
    table.rows.clear();
    return;
  }
  for (const std::string& note : table.notes) {
    remarks.add(number, table, note);
  }
  if (!table.unread.empty()) {
    remarks.add(
        number, table,
        fmt::format("skipped {} without a time, from line {}: {}", counted(std::ssize(table.unread), "row"),
                    table.unread.front().number, quote(table.unread.front().text)));
  }
}

void import_file(const Source& source, std::string_view text, Imported& imported) {
  LogTables tables = tables_in(text, source);
  for (const int number : source.tables) {
    if (number > std::ssize(tables)) {
      throw InputError(fmt::format("table {} is selected, but there are only {}", number, tables.size()));
    }
  }
  Remarks remarks;
  const std::size_t before = imported.measurements.size();
  for (std::size_t index = 0; index < tables.size(); ++index) {
    import_table(tables[index], index + 1, source, remarks);
    std::ranges::move(tables[index].rows, std::back_inserter(imported.measurements));
  }
  if (imported.measurements.size() == before) {
    throw InputError(fmt::format("it gives no measurement\n  {}", fmt::join(remarks.texts(), "\n  ")));
  }
  for (const std::string& remark : remarks.texts()) {
    imported.notes.push_back(fmt::format("{}: {}", source.file.string(), remark));
  }
}

}  // namespace

Imported import_logs(std::span<const Source> sources) {
  Imported imported;
  for (const Source& source : sources) {
    for (const std::string& name : source.benchmarks) {
      in_context("benchmark", [&] { return benchmark_named(name); });
    }
    const std::string text = read_text_file(source.file, longest_log_file);
    in_context(source.file.string(), [&] { import_file(source, text, imported); });
  }
  return imported;
}

}  // namespace hopcast
