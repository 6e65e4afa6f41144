#pragma once

#include "models/machine/machine.hpp"
#include "sim/tests/support.hpp"

namespace hopcast {

// NOLINTBEGIN(readability-identifier-naming): LogGP's own letters
constexpr Time L = nanoseconds(900);
constexpr Time o = nanoseconds(200);
constexpr Time g = nanoseconds(150);
constexpr Time G = picoseconds(80);
// NOLINTEND(readability-identifier-naming)

/// (s - 1)G
constexpr Time streaming(Bytes size) { return G * std::max<std::int64_t>(size.count() - 1, 0); }
constexpr Time eager_time(Bytes size) { return o + L + streaming(size) + o; }
constexpr Time read_time(Bytes size) { return 4 * o + 3 * L + streaming(size); }

/// One switch, with the costs above and no others.
inline Machine loggp_machine(int nodes) {
  Machine machine;
  machine.nodes = nodes;
  machine.loggp.ranges = {{.latency = L,
                           .send_overhead = o,
                           .receive_overhead = o,
                           .gap = g,
                           .gap_per_byte = Rate::from_picoseconds_per_byte(80)}};
  return machine;
}

}  // namespace hopcast
