#pragma once

#include <fmt/ranges.h>

#include <random>

#include "scenarios/tests/support.hpp"
#include "sim/units/text.hpp"
#include "validation/comparison/comparison.hpp"
#include "validation/readers/import.hpp"

namespace hopcast {

inline Imported import_text(const std::string& text, Source source = {}) {
  const ScratchFolder folder;
  source.file = folder.write("log", text);
  return import_logs({&source, 1});
}

inline std::vector<std::string> rows_of(const std::string& text, const Source& source = {}) {
  std::vector<std::string> rows;
  for (const Measurement& m : import_text(text, source).measurements) {
    rows.push_back(fmt::format("{} {}x{} {} {} {:.6g}", m.benchmark, m.nodes, m.ranks_per_node,
                               m.size.count(), statistic_names.at(static_cast<std::size_t>(m.statistic)),
                               m.time_us));
  }
  return rows;
}

inline std::string sample(const std::string& name) {
  return read_text_file(source_path("validation/tests/logs") / (name + ".log"), longest_log_file);
}

inline std::string with_each_replaced(std::string text, const std::string& old, const std::string& fresh) {
  for (auto at = text.find(old); at != std::string::npos; at = text.find(old, at + fresh.size())) {
    text.replace(at, old.size(), fresh);
  }
  return text;
}

/// Each row's benchmark with its keys, and its method.
inline std::vector<std::string> kinds_of(const std::string& text, const Source& source = {}) {
  std::vector<std::string> kinds;
  for (const Measurement& m : import_text(text, source).measurements) {
    kinds.push_back(fmt::format("{} {}", m.title(), method_names.at(static_cast<std::size_t>(m.method))));
  }
  return kinds;
}

inline std::string notes_on(const std::string& text, const Source& source = {}) {
  return fmt::format("{}", fmt::join(import_text(text, source).notes, "\n"));
}

inline std::string refusal_of(const std::string& text, const Source& source = {}) {
  return refusal([&] { import_text(text, source); });
}

inline Setup loggp_setup() {
  return Setup::parse(fmt::format(R"({{"machine": {{"loggp": {}}}}})", loggp_json), "machine");
}

/// With one rank on each of two nodes, unless changed.
inline Measurement measured(const std::string& benchmark, Bytes size, double time_us = 1,
                            const std::map<std::string, std::string>& keys = {}) {
  return {{.benchmark = benchmark, .nodes = 2, .ranks_per_node = 1, .ranks = 2, .keys = keys, .size = size},
          Statistic::max,
          time_us,
          "log"};
}

/// What the machine's benchmarks would print, with normal noise of 2%.
inline std::vector<Measurement> observe(const Setup& machine, const std::vector<Measurement>& plan,
                                        unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution noise(1.0, 0.02);
  std::vector<Measurement> seen;
  for (const Point& point : compare(machine, plan).points) {
    seen.push_back(point.measured);
    seen.back().time_us = point.predicted_us * noise(random);
  }
  return seen;
}

inline Measurement on(int nodes, int ranks_per_node, Measurement measurement) {
  measurement.nodes = nodes;
  measurement.ranks_per_node = ranks_per_node;
  measurement.ranks = nodes * ranks_per_node;
  return measurement;
}

}  // namespace hopcast
