#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace hopcast {

/// Interpolates between the two nearest values. `values` must not be empty.
inline double percentile(std::vector<double> values, double fraction) {
  std::ranges::sort(values);
  const double place = fraction * static_cast<double>(values.size() - 1);
  return std::lerp(values[static_cast<std::size_t>(place)],
                   values[static_cast<std::size_t>(std::ceil(place))], place - std::floor(place));
}

inline double median(std::vector<double> values) { return percentile(std::move(values), 0.5); }

}  // namespace hopcast
