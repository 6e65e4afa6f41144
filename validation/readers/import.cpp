#include "validation/readers/import.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "sim/units/error.hpp"
#include "sim/units/terminal.hpp"
#include "sim/units/text.hpp"
#include "validation/readers/row_placement.hpp"

namespace hopcast {
namespace {

constexpr const char* without_rows = "it has no row with a time";

/// How many numbers end a line. Text may be glued to the first of them.
std::size_t numbers_at_end(std::span<const std::string_view> fields) {
  std::size_t words = fields.size();
  while (words > 0 && number_in(fields[words - 1])) {
    --words;
  }
  const bool is_glued = words > 0 && is_digits(fields[words - 1].substr(fields[words - 1].size() - 1));
  return fields.size() - words + (is_glued ? 1 : 0);
}

/// Whether a line with decimals is all numbers, or ends in as many as `row` does.
bool looks_like_a_row(const Line& line, std::string_view row) {
  const std::vector<std::string_view> fields = line.fields();
  const std::size_t numbers = numbers_at_end(fields);
  return numbers >= 2 && line.has(".") && !line.text.starts_with('#') &&
         ((numbers == fields.size() && size_in(fields.front())) || numbers == numbers_at_end(words_of(row)));
}

/// Gives each line that looks like a row, and that no reader has taken, to the table above it.
void find_stray_rows(std::span<const Line> lines, LogTables& tables) {
  std::vector<bool> is_taken(std::ranges::max(lines, {}, &Line::number).number + 1);
  for (const LogTable& table : tables) {
    for (const Measurement& row : table.rows) {
      is_taken[row.line] = true;
    }
    for (const auto* others : {&table.unread, &table.failed, &table.stray}) {
      std::ranges::for_each(*others, [&is_taken](const Line& line) { is_taken[line.number] = true; });
    }
  }
  std::string_view last_taken;  // perftest's server repeats its client's row
  for (const Line& line : lines) {
    if (is_taken[line.number]) {
      last_taken = line.text;
    } else if (line.text != last_taken && looks_like_a_row(line, last_taken)) {
      const auto next = std::ranges::upper_bound(tables, line.number, {}, &LogTable::line);
      (next == tables.begin() ? *next : next[-1]).stray.push_back(line);
    }
  }
}

LogTables tables_in(std::string_view text, const Source& source) {
  const std::vector<Line> lines = lines_of(text);
  LogTables tables = read_osu(lines);
  const auto add = [&tables](LogTables found) {
    tables.insert(tables.end(), std::move_iterator(found.begin()), std::move_iterator(found.end()));
  };
  add(read_imb(lines));
  add(read_netgauge(lines));
  add(read_perftest(lines));
  add(read_nccl_tests(lines, source.benchmarks.size() == 1 ? source.benchmarks.front() : ""));
  if (!std::ranges::is_sorted(tables, {}, &LogTable::line)) {
    std::ranges::stable_sort(tables, {}, &LogTable::line);
  }
  if (!tables.empty()) {
    find_stray_rows(lines, tables);
    return tables;
  }
  tables = read_measurement_csv(text);
  tables = tables.empty() ? read_netpipe(lines) : std::move(tables);
  if (tables.empty()) {
    throw InputError(
        "it holds no table of OSU, IMB, Netgauge, NetPIPE, nccl-tests or perftest, and no CSV header with "
        "the columns benchmark, size_bytes and time_us");
  }
  return tables;
}

template <class T>
bool selects(const std::vector<T>& wanted, const T& value) {
  return wanted.empty() || std::ranges::count(wanted, value) > 0;
}

void select_and_place(LogTable& table, const Source& source) {
  const std::string benchmark = table.rows.empty() ? "" : table.rows.front().benchmark;
  std::erase_if(table.rows, [&](const Measurement& row) {
    return !source.benchmarks.empty() &&
           std::ranges::none_of(source.benchmarks,
                                [&](const std::string& name) { return same_name(name, row.benchmark); });
  });
  if (table.rows.empty()) {
    table.skipped =
        benchmark.empty() ? without_rows : fmt::format("it is of {}, which is not selected", benchmark);
    return;
  }
  place_rows(table, source);
  std::erase_if(table.rows, [&](const Measurement& row) { return !selects(source.ranks, row.ranks); });
  if (table.rows.empty()) {
    table.skipped = "it is not selected";
  }
}

/// What to tell of the lines that look like rows, and gave none.
std::vector<std::string> notes_on_rows(LogTable& table) {
  std::vector<std::string> notes;
  const auto tell = [&notes](std::span<const Line> lines, std::string_view why) {
    if (!lines.empty()) {
      notes.push_back(fmt::format("skipped {} {}, from line {}: {}", counted(std::ssize(lines), "row"), why,
                                  lines.front().number, quote(lines.front().text)));
    }
  };
  const auto cut = std::ranges::stable_partition(table.unread, std::not_fn(&Line::is_cut));
  tell({table.unread.begin(), cut.begin()}, "without a time");
  tell(cut, "cut within a number");
  std::ranges::sort(table.stray, {}, &Line::number);
  tell(table.stray, "that no header or order of sizes fits");
  tell(table.failed, "whose data failed the benchmark's check");
  return notes;
}

/// Collects notes on tables, and merges those with the same text.
class TableNotes {
 public:
  void add(std::size_t number, const LogTable& table, const std::string& text) {
    const auto [place, is_new] = places_.emplace(text, notes_.size());
    if (is_new) {
      notes_.push_back({text, quote(table.title), table.line});
    }
    Note& note = notes_[place->second];
    note.numbers.push_back(number);
    if (note.title.size() < 200 && note.title.find(quote(table.title)) == std::string::npos) {
      note.title += ", " + quote(table.title);
    }
  }

  std::vector<std::string> texts() const {
    std::vector<std::string> all;
    all.reserve(notes_.size());
    for (const Note& note : notes_) {
      const std::size_t shown = std::min(note.numbers.size(), most_numbers);
      const std::string others =
          shown < note.numbers.size() ? fmt::format(" and {} more", note.numbers.size() - shown) : "";
      all.push_back(note.numbers.size() == 1
                        ? fmt::format("table {} ({}, line {}): {}", note.numbers.front(), note.title,
                                      note.line, note.text)
                        : fmt::format("tables {}{} ({}): {}",
                                      fmt::join(std::span(note.numbers).first(shown), ", "), others,
                                      note.title, note.text));
    }
    return all;
  }

 private:
  static constexpr std::size_t most_numbers = 100;

  struct Note {
    std::string text;
    std::string title;
    int line;
    std::vector<std::size_t> numbers;
  };
  std::vector<Note> notes_;
  std::map<std::string, std::size_t> places_;
};

void import_table(LogTable& table, std::size_t number, const Source& source, TableNotes& notes) {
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
    notes.add(number, table, "skipped, as " + table.skipped);
    table.rows.clear();
  }
  if (!table.rows.empty()) {
    for (const std::string& note : table.notes) {
      notes.add(number, table, note);
    }
  }
  if (!table.rows.empty() || table.skipped == without_rows) {
    for (const std::string& note : notes_on_rows(table)) {
      notes.add(number, table, note);
    }
  }
}

/// Moves the rows over, and frees their old place.
void take_rows(std::vector<Measurement> rows, std::vector<Measurement>& all) {
  if (all.capacity() == 0) {
    all = std::move(rows);
  } else {
    std::ranges::move(rows, std::back_inserter(all));
  }
}

void import_file(const Source& source, std::string_view text, Imported& imported) {
  LogTables tables = tables_in(text, source);
  for (const int number : source.tables) {
    if (number > std::ssize(tables)) {
      throw InputError(fmt::format("table {} is selected, but there are only {}", number, tables.size()));
    }
  }
  TableNotes notes;
  const std::size_t before = imported.measurements.size();
  if (before == 0 && tables.size() > 1) {
    imported.measurements.reserve(
        std::transform_reduce(tables.begin(), tables.end(), std::size_t{0}, std::plus(),
                              [](const LogTable& each) { return each.rows.size(); }));
  }
  for (std::size_t index = 0; index < tables.size(); ++index) {
    import_table(tables[index], index + 1, source, notes);
    take_rows(std::move(tables[index].rows), imported.measurements);
  }
  if (imported.measurements.size() == before) {
    throw InputError(fmt::format("it gives no measurement\n  {}", fmt::join(notes.texts(), "\n  ")));
  }
  for (const std::string& note : notes.texts()) {
    imported.notes.push_back(fmt::format("{}: {}", source.file.string(), note));
  }
}

}  // namespace

Imported import_logs(std::span<const Source> sources) {
  Imported imported;
  for (const Source& source : sources) {
    for (const std::string& name : source.benchmarks) {
      in_context("benchmark", [&] { return benchmark_named(name); });
    }
    const std::string text =
        without_repeated_tags(as_displayed(read_text_file(source.file, longest_log_file)));
    in_context(source.file.string(), [&] { import_file(source, text, imported); });
  }
  return imported;
}

}  // namespace hopcast
