#include "scenarios/sweeps/shard.hpp"

#include <fmt/format.h>

#include "sim/kernel/random.hpp"
#include "sim/units/error.hpp"
#include "sim/units/text.hpp"
#include "sim/units/units.hpp"

namespace hopcast {

Shard Shard::parse(std::string_view text) {
  return in_context("shard", [text]() -> Shard {
    const std::vector<std::string_view> parts = split(text, '/');
    if (parts.size() != 2 || trim(parts[0]).empty()) {
      throw InputError(fmt::format("expected I/N, such as 3/8, and not {}", quote(text)));
    }
    const auto index = static_cast<std::size_t>(parse_count(parts[0]));
    const auto count = static_cast<std::size_t>(parse_count(parts[1]));
    if (count == 0 || index > count) {
      throw InputError(fmt::format("there is no shard {} of {}", index, count));
    }
    return {index % count, count};
  });
}

// Each round of the deal starts somewhere else, or one shard could get the longest size of every series.
bool Shard::has(std::size_t point) const {
  return (point + mix_bits(point / count) % count) % count == index;
}

}  // namespace hopcast
