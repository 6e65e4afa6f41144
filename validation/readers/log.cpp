#include "validation/readers/log.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "scenarios/format/limits.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

/// `srun --label` writes "12: ", and `mpirun --tag-output` "[1,0]<stdout>:".
std::string_view without_label(std::string_view text) {
  constexpr std::string_view tag = "<stdout>:";
  if (const std::size_t place = text.find(tag); text.starts_with('[') && place != std::string_view::npos) {
    return trim(text.substr(place + tag.size()));
  }
  const std::size_t digits = text.find_first_not_of("0123456789");
  const bool labelled = digits > 0 && digits != std::string_view::npos &&
                        (text.substr(digits, 2) == ": " || text.substr(digits) == ":");
  return labelled ? trim(text.substr(digits + 1)) : text;
}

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

std::vector<Line> lines_of(std::string_view text) {
  std::vector<Line> lines;
  int number = 0;
  for (const std::string_view line :
       pieces_of(text, text.find('\n') == std::string_view::npos ? '\r' : '\n')) {
    ++number;
    if (const std::string_view rest = without_label(trim(line)); !rest.empty()) {
      lines.push_back({number, rest});
    }
  }
  return lines;
}

std::optional<double> number_in(std::string_view field) {
  const std::optional<double> number = whole_field<double>(field);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<Bytes> size_in(std::string_view field) {
  const std::optional<std::int64_t> count = whole_field<std::int64_t>(field);
  return count >= 0 && count <= largest_message.count() ? std::optional(Bytes(*count)) : std::nullopt;
}

std::optional<double> time_at(std::optional<double> rate, double amount) {
  return rate > 0 ? std::optional(amount / *rate) : std::nullopt;
}

void LogTable::add(const Line& source, Bytes size, Statistic statistic, std::optional<double> time_us) {
  if (time_us > 0 && std::isnormal(*time_us)) {
    // Twelve figures drop what a change of unit leaves in the last bits.
    rows.push_back({experiment, statistic, std::stod(fmt::format("{:.12g}", *time_us)), {}, source.number});
    rows.back().size = size;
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
    unread.push_back(source);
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

}  // namespace hopcast
