#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "protocols/matching/envelope.hpp"
#include "sim/kernel/pool.hpp"

namespace hopcast {

/// A dependency graph of steps for each rank.
struct Schedule {
  /// Steps that become ready together start in the order of these kinds.
  enum class Kind : std::uint8_t { send, receive, compute };

  /// An edge to a step that waits for another.
  struct Edge {
    std::uint32_t step : 31;
    /// The step waits for nothing else.
    std::uint32_t is_sole : 1;
  };

  /// The edges from a step: to those that wait for its start, then to those that wait for its end.
  struct Dependents {
    std::uint32_t on_start = 0;
    std::uint32_t on_end = 0;
    /// Up to two edges are inline, which spares a cache miss. With more, the first indexes `Rank::edges`.
    std::array<Edge, 2> few{};

    bool are_few() const { return on_start + on_end <= few.size(); }
  };

  struct Step {
    std::int64_t amount = 0;  ///< Bytes, or picoseconds of computation
    int peer = 0;
    Tag tag = 0;
    Dependents dependents;
    std::uint32_t prerequisites = 0;
    Kind kind = Kind::compute;
    std::uint8_t core = 0;
    std::uint8_t rail = 0;
    /// The step is part of a collective, so it matches only other such steps.
    bool collective = false;
  };

  struct Rank {
    std::span<Step> steps;
    std::span<Edge> edges;

    /// A step's outgoing edges. The span may point into `dependents`.
    std::span<const Edge> edges_of(const Dependents& dependents) const {
      return {dependents.are_few() ? dependents.few.data() : &edges[dependents.few[0].step],
              dependents.on_start + dependents.on_end};
    }
  };

  /// Holds the steps and edges. Its huge pages matter, since a replay visits all ranks in each round.
  std::unique_ptr<Pool> memory = std::make_unique<Pool>();
  std::vector<Rank> ranks;
  int cores = 1;
  int rails = 1;
  std::vector<std::string> notes;
};

}  // namespace hopcast
