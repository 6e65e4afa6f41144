#include "validation/readers/measurement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/units/error.hpp"
#include "sim/units/text.hpp"
#include "sim/units/units.hpp"

namespace hopcast {
namespace {

Cell text_cell(std::string_view text) { return text.empty() ? Cell() : Cell{std::string(text)}; }

Cell key_cell(const std::string& text) {
  if (text == "true" || text == "false") {
    return {text == "true"};
  }
  return is_digits(text, 9) ? Cell{parse_count(text)} : Cell{text};
}

}  // namespace

std::int64_t Experiment::count(const std::string& key, std::int64_t otherwise) const {
  return keys.contains(key) ? parse_count(keys.at(key)) : otherwise;
}

bool Experiment::flag(const std::string& key) const { return keys.contains(key) && parse_flag(keys.at(key)); }

Experiment Experiment::series() const {
  Experiment curve = *this;
  curve.size = Bytes();
  if (curve.keys.contains("delay")) {
    curve.keys["delay"] = "some";  // it grows with the size
  }
  return curve;
}

std::string Experiment::title() const {
  std::vector<std::string> details;
  if (!algorithm.empty()) {
    details.push_back(algorithm);
  }
  if (seating != RankMapping::block) {
    details.emplace_back(seating_names.at(static_cast<std::size_t>(seating)));
  }
  for (const auto& [key, value] : keys) {
    if (key == "delay") {
      details.emplace_back("delayed");
    } else if (key == "window" && traits().is_one_sided) {
      details.emplace_back("streamed");  // IMB's window shrinks as the size grows
    } else if (key != "acknowledged" && key != "gpu" && key != "nccl" && !(key == "pairs" && value == "1") &&
               !(key == "window" && value == "64")) {
      details.push_back(value == "true" ? key : fmt::format("{}={}", key, value));
    }
  }
  if (shifts_root) {
    details.emplace_back("root_shift");
  }
  return details.empty() ? benchmark : fmt::format("{} ({})", benchmark, fmt::join(details, " "));
}

NamedCells columns_of(const Measurement& measurement) {
  const auto& m = measurement;
  NamedCells cells{{"benchmark", {m.benchmark}},
                   {"algorithm", {m.algorithm}},
                   {"nodes", {std::int64_t{m.nodes}}},
                   {"ranks_per_node", {std::int64_t{m.ranks_per_node}}},
                   {"size_bytes", size_cell(m.size)},
                   {"statistic", text_cell(statistic_names.at(static_cast<std::size_t>(m.statistic)))},
                   {"time_us", time_cell(m.time_us)},
                   {"method", text_cell(method_names.at(static_cast<std::size_t>(m.method)))},
                   {"ranks", m.ranks == m.nodes * m.ranks_per_node ? Cell() : Cell{std::int64_t{m.ranks}}},
                   {"placement", text_cell(m.seating == RankMapping::block
                                               ? ""
                                               : seating_names.at(static_cast<std::size_t>(m.seating)))}};
  const auto add_key = [&](std::string_view column) {
    const auto key = m.keys.find(std::string(column));
    cells.emplace_back(column, key == m.keys.end() ? Cell() : key_cell(key->second));
  };
  std::ranges::for_each(workload_columns, add_key);
  cells.emplace_back("protocol", m.is_eager ? text_cell(protocol_names.at(*m.is_eager ? 0 : 1)) : Cell());
  std::ranges::for_each(collective_columns, add_key);
  cells.emplace_back("root_shift", m.shifts_root ? Cell{true} : Cell());
  std::ranges::for_each(further_columns, add_key);
  std::ranges::for_each(nccl_columns, add_key);
  return cells;
}

std::string benchmark_named(std::string_view name) {
  std::vector<std::string_view> names;
  std::ranges::transform(benchmark_traits, std::back_inserter(names), &BenchmarkTraits::name);
  names.insert(names.end(), collective_names.begin(), collective_names.end());
  return std::string(names[index_among(names, name)]);
}

std::size_t index_among(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find_if(names, [name](std::string_view n) { return same_name(n, name); });
  if (found == names.end()) {
    throw InputError(fmt::format("{} is none of {}", quote(name), fmt::join(names, ", ")));
  }
  return found - names.begin();
}

}  // namespace hopcast
