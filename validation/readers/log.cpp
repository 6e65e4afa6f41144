#include "validation/readers/log.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "models/aggregation/in_network.hpp"
#include "scenarios/format/limits.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

template <class Number>
std::optional<Number> whole_field(std::string_view field) {
  Number value{};
  const auto [end, error] = std::from_chars(field.begin(), field.end(), value);
  return error == std::errc() && end == field.end() ? std::optional(value) : std::nullopt;
}

}  // namespace

std::vector<std::string_view> Line::fields() const { return words_of(text); }

std::string_view Line::after(std::string_view part) const {
  return has(part) ? trim(text.substr(text.find(part) + part.size())) : std::string_view();
}

std::optional<int> Line::count_after(std::string_view part) const {
  const std::string_view rest = after(part);
  const std::optional<int> count = whole_field<int>(rest.substr(0, rest.find_first_not_of("0123456789")));
  return count > 0 && count <= most_ranks ? count : std::nullopt;
}

std::optional<double> number_in(std::string_view field) {
  const std::optional<double> number = whole_field<double>(field);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<Bytes> size_in(std::string_view field) {
  const std::optional<std::int64_t> count = whole_field<std::int64_t>(field);
  return count >= 0 && count <= largest_message.count() ? std::optional(Bytes(*count)) : std::nullopt;
}

std::optional<ToolVersion> version_in(std::string_view text) {
  const auto take_number = [&text] {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return whole_field<int>(digits);
  };
  text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
  const std::optional<int> major = take_number();
  if (!major) {
    return std::nullopt;
  }
  for (const std::string_view separator : {".", " Update "}) {
    if (text.starts_with(separator)) {
      text.remove_prefix(separator.size());
      return ToolVersion(*major, take_number().value_or(0));
    }
  }
  return ToolVersion(*major, 0);
}

LogTable table_without_title(const char* tool, const Line& header, std::string_view title) {
  return {.title = tool,
          .line = header.number,
          .skipped = fmt::format(
              "its {} is missing, so the benchmark is not known; give the tool's whole output", title)};
}

std::optional<std::string_view> datatype_like(std::string_view name) {
  const std::string lower = lower_case(name);
  name = std::string_view(lower).substr(lower.starts_with("mpi_") ? 4 : 0);
  for (const auto& [other, own] : {std::pair("uint8", "int8"),
                                   {"uint32", "int32"},
                                   {"uint64", "int64"},
                                   {"float16", "half"},
                                   {"f8e4m3", "byte"},
                                   {"f8e5m2", "byte"}}) {
    name = name == other ? own : name;
  }
  const auto* const known = std::ranges::find(datatype_names, name);
  return known == datatype_names.end() ? std::nullopt : std::optional(*known);
}

std::optional<double> time_at(std::optional<double> rate, double amount) {
  return rate > 0 ? std::optional(amount / *rate) : std::nullopt;
}

void LogTable::add(const Line& source, Bytes size, Statistic statistic, std::optional<double> time_us) {
  if (!source.is_cut && time_us > 0 && std::isnormal(*time_us)) {
    // Twelve figures drop what a change of unit leaves in the last bits.
    rows.push_back({experiment, statistic, std::stod(fmt::format("{:.12g}", *time_us)), {}, source.number});
    rows.back().size = size;
    if (const auto type = experiment.keys.find("datatype");
        type != experiment.keys.end() &&
        size.count() % size_of(static_cast<Datatype>(index_among(datatype_names, type->second))).count() !=
            0) {
      rows.back().keys.erase("datatype");
      note(fmt::format("a size that holds no whole number of {} is taken as bytes", type->second));
    }
  } else if (unread.empty() || unread.back().number != source.number) {
    unread.push_back(source);
  }
}

std::optional<std::vector<std::string_view>> LogTable::row(const Line& source, std::size_t columns) {
  std::vector<std::string_view> fields = source.fields();
  const std::optional<Bytes> size = size_in(fields.front());
  if (size && fields.size() == columns && (rows.empty() || *size >= rows.back().size)) {
    return fields;
  }
  if (size) {
    (fields.size() == columns && !source.is_cut ? stray : unread).push_back(source);
  }
  return std::nullopt;
}

void LogTable::make_stream(bool bidirectional) {
  experiment.benchmark = "stream";
  experiment.keys["window"] = "64";
  if (bidirectional) {
    experiment.keys["bidirectional"] = "true";
  }
}

void LogTable::set_datatype(std::string_view name) {
  experiment.keys.erase("datatype");
  const std::optional<Collective> operation = experiment.collective();
  if (!operation || operation == Collective::barrier) {
    return;
  }
  const std::string_view usual = is_reduction(*operation) ? "float" : "byte";
  const std::optional<std::string_view> type = datatype_like(name);
  if (!type) {
    note(fmt::format("its datatype {} is unknown, and is taken as {}", quote(name), usual));
  } else if (*type != usual && (*type != "char" || is_reduction(*operation))) {
    experiment.keys["datatype"] = *type;
  }
}

void LogTable::divide_sizes(int blocks) {
  for (Measurement& each : rows) {
    each.size = each.size / blocks;
  }
  has_total_sizes = false;
}

void LogTable::note(std::string text) {
  constexpr std::size_t most_notes = 32;
  if (notes.size() < most_notes && std::ranges::count(notes, text) == 0) {
    notes.push_back(std::move(text));
  }
}

}  // namespace hopcast
