#include "tools/cli/sweep_commands.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "scenarios/format/parameter.hpp"
#include "sim/text.hpp"
#include "tools/cli/last_words.hpp"
#include "tools/cli/progress_line.hpp"
#include "tools/cli/rows.hpp"

namespace hopcast {
namespace {

constexpr std::size_t most_report_points = 100'000;
constexpr std::size_t most_points_with_links = 2000;
constexpr std::size_t links_in_report = 12;

void check_report_size(const ScenarioSet& scenarios) {
  if (scenarios.size() > most_report_points) {
    throw InputError(fmt::format("a report holds up to {} points, and the sweep has {}", most_report_points,
                                 scenarios.size()));
  }
}

void check_format(Extras extras, Format format) {
  if (extras.links && extras.ranks && format == Format::csv) {
    throw InputError("a CSV file holds one table, so it takes one --by");
  }
}

/// Where a label lies on a chart's axis: in bytes, microseconds or bytes a second. Null if it is no number.
Json position_of(const Cell& label, ValueType type) {
  const auto* text = std::get_if<std::string>(&label.value);
  if (type > ValueType::rate || text == nullptr) {
    return type > ValueType::rate ? Json() : as_json({{"", label}})[""];
  }
  if (text->find_first_of("0123456789") != 0 || (type != ValueType::time && type != ValueType::rate)) {
    return nullptr;
  }
  return type == ValueType::time ? parse_time(*text).microseconds() : parse_rate(*text).bytes_per_second();
}

Json report_data(const ScenarioSet& scenarios, const std::vector<Row>& rows) {
  constexpr std::array units{"", "", "bytes", "us", "rate"};
  Json data{
      {"kind", "run"}, {"scenario", scenarios.merged()}, {"keys", Json::array()}, {"rows", Json::array()}};
  for (const SweptKey& swept : scenarios.swept_keys()) {
    Json& key = data["keys"].emplace_back(Json{{"key", swept.key}, {"stride", swept.stride}});
    key["unit"] = swept.type > ValueType::rate ? "" : units.at(static_cast<std::size_t>(swept.type));
    for (const Cell& label : swept.labels) {
      key["labels"].push_back(label.shown());
      key["positions"].push_back(position_of(label, swept.type));
    }
  }
  for (const Row& row : rows) {
    Json& json = data["rows"].emplace_back(json_row(row, {}));
    json.erase("parameters");
    json.erase("notes");
    json["point"] = row.point;
    for (const NamedCells& link : std::span(row.links).first(std::min(row.links.size(), links_in_report))) {
      json["links"].push_back(as_json(link));
    }
  }
  return data;
}

/// A timeline is of one point, and no row holds it.
Reply run_with_timeline(const ScenarioSet& scenarios, const RunOptions& options, Format format) {
  const std::optional<TimelineScope> scope = options.timeline.scope(scenarios);
  if (!options.sweep.journal.empty() || options.sweep.shard.count > 1) {
    throw InputError("a timeline shows one point, so it takes no --journal, --resume or --shard");
  }
  std::vector<std::string> notes;
  options.timeline.write(scenarios, run(scenarios, 1, {.timeline = scope}).front().timeline, notes);
  RunOptions plain = options;
  plain.timeline = {};
  Reply reply = run_command(scenarios, plain, format);
  std::ranges::move(notes, std::back_inserter(reply.notes));
  return reply;
}

}  // namespace

SweepOptions settled(SweepOptions options, const ScenarioSet& scenarios, bool makes_report) {
  if (makes_report) {
    check_report_size(scenarios);
    options.busiest_links = scenarios.size() <= most_points_with_links ? links_in_report : 0;
  }
  options.on_progress = progress_line("points");
  return options;
}

Reply rows_reply(const ScenarioSet& scenarios, const std::vector<Row>& rows, std::vector<std::string> notes,
                 Extras extras, bool makes_report, Format format) {
  Reply reply{render_rows(rows, extras, format), std::move(notes)};
  for (const Row& row : rows) {
    std::ranges::copy_if(row.notes, std::back_inserter(reply.notes), [&reply](const std::string& note) {
      return reply.notes.empty() || reply.notes.back() != note;
    });
  }
  const auto has_failed = [](const Row& row) { return row.failure != Failure::none; };
  if (const auto first = std::ranges::find_if(rows, has_failed); first != rows.end()) {
    const std::string place = scenarios.describe(first->point);
    reply.failure =
        fmt::format("{} of {} failed; the first{}{}: {}", std::ranges::count_if(rows, has_failed),
                    counted(std::ssize(rows), "point"), place.empty() ? "" : ", at ", place, first->error);
    reply.status = first->failure == Failure::deadlock ? ExitStatus::deadlock : ExitStatus::bad_input;
  }
  if (makes_report) {
    reply.report = dump_json(report_data(scenarios, rows));
  }
  return reply;
}

std::filesystem::path journal_beside(const std::filesystem::path& output) {
  return output.string() + ".journal";
}

Reply run_command(const ScenarioSet& scenarios, const RunOptions& options, Format format) {
  check_format(options.sweep.extras, format);
  if (!options.timeline.file.empty()) {
    return run_with_timeline(scenarios, options, format);
  }
  SweepOptions own = settled(options.sweep, scenarios, options.makes_report);
  own.is_strict = own.is_strict || scenarios.swept_keys().empty();
  std::optional<LastWords> last_words;
  if (!own.journal.empty()) {
    last_words.emplace(
        fmt::format("\nhopcast: stopped; the finished points are in {}, and --resume goes on from there\n",
                    own.journal.string()));
  }
  Sweep sweep(scenarios, std::move(own));
  sweep.run(options.threads);
  return rows_reply(scenarios, sweep.take_rows(), sweep.notes(), options.sweep.extras, options.makes_report,
                    format);
}

Reply merge_command(const std::vector<std::string>& files, const RunOptions& options, Format format) {
  std::vector<std::filesystem::path> journals;
  std::ranges::transform(files, std::back_inserter(journals), [](const std::filesystem::path& file) {
    return std::filesystem::exists(journal_beside(file)) ? journal_beside(file) : file;
  });
  const MergedSweep merged = merge_journals(journals, options.sweep.baseline);
  check_format(merged.extras, format);
  if (options.makes_report) {
    check_report_size(merged.scenarios);
  }
  return rows_reply(merged.scenarios, merged.rows, {}, merged.extras, options.makes_report, format);
}

}  // namespace hopcast
