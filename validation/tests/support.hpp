#pragma once

#include "scenarios/tests/support.hpp"
#include "validation/comparison/comparison.hpp"

namespace hopcast {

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

inline Measurement on(int nodes, int ranks_per_node, Measurement measurement) {
  measurement.nodes = nodes;
  measurement.ranks_per_node = ranks_per_node;
  measurement.ranks = nodes * ranks_per_node;
  return measurement;
}

}  // namespace hopcast
