#pragma once

#include <cstddef>
#include <string_view>

namespace hopcast {

/// One of `count` parts of a sweep, whose sizes differ by at most a point.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;

  /// Parses "I/N". Job arrays count from 0 or from 1, so shard N is shard 0. Throws InputError.
  static Shard parse(std::string_view text);

  bool has(std::size_t point) const;
};

}  // namespace hopcast
