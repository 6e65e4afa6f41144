#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scenarios/results/result.hpp"

namespace hopcast {

enum class Failure : std::uint8_t { none, input, deadlock };

/// What is printed of one point of a sweep: its results, or its error.
struct Row {
  std::size_t point = 0;
  NamedCells parameters;
  /// The result's columns that have a value.
  NamedCells columns;
  std::vector<std::string> notes;
  /// One row for each link, the busiest first.
  std::vector<NamedCells> links;
  std::vector<NamedCells> ranks;
  bool is_striping_moot = true;
  Failure failure = Failure::none;
  std::string error;
  std::optional<Uncertainty> uncertainty;
  std::vector<NamedCells> flows;
  std::vector<NamedCells> queues;
  std::vector<NamedCells> by_step;
  /// Only for a report, and not kept in a journal.
  std::vector<NamedCells> picture;

  /// The point's time; nothing if it failed.
  std::optional<double> time_us() const;
};

/// What rows hold beside the usual columns.
struct ExtraColumns {
  bool links = false;
  bool ranks = false;
  /// Adds the columns `switches` and `cables`.
  bool counts = false;
  bool flows = false;
  bool queues = false;
  bool steps = false;

  /// How many of the `detail_tables` are wanted.
  int tables() const;

  friend bool operator==(const ExtraColumns&, const ExtraColumns&) = default;
};

/// A table that a row may have.
struct DetailTable {
  /// What each of its lines is about, as `by` names it, and its key in JSON.
  const char* subject;
  const char* key;
  bool ExtraColumns::* is_wanted;
  std::vector<NamedCells> Row::* lines;
};
inline constexpr std::array<DetailTable, 5> detail_tables{
    {{"link", "links", &ExtraColumns::links, &Row::links},
     {"rank", "ranks", &ExtraColumns::ranks, &Row::ranks},
     {"flow", "flows", &ExtraColumns::flows, &Row::flows},
     {"queue", "queues", &ExtraColumns::queues, &Row::queues},
     {"step", "by_step", &ExtraColumns::steps, &Row::by_step}}};

/// How many times as fast as another a row is; nothing if one has no time. Without an interval, its low and
/// high are its value.
std::optional<Speedup> speedup_of(const Row& baseline, const Row& row);

Row row_of(std::size_t point, Result result);

/// One line of JSON, without the parameters, which the point's number gives.
std::string encode(const Row& row);
/// Throws InputError if the line is not one that `encode` wrote.
Row decode_row(std::string_view line);

}  // namespace hopcast
