#pragma once

#include <span>
#include <vector>

#include "sim/units/quantities.hpp"

namespace hopcast {

struct Sample {
  Bytes size;
  double time;
  /// The weight of this sample's relative error in the fit.
  double weight = 1;
};

/// Samples that lie on one line.
struct Segment {
  Bytes smallest;
  Bytes largest;
  double intercept;
  double slope;

  double at(Bytes size) const { return intercept + slope * static_cast<double>(size.count()); }
};

/// Splits a curve into as few lines as its noise allows. A lone outlier gets no line of its own, and moves
/// none. The samples must rise in size; a line always ends at `forced_end`.
std::vector<Segment> find_segments(std::span<const Sample> samples, Bytes forced_end = Bytes::max());

}  // namespace hopcast
