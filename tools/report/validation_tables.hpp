#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tools/report/table.hpp"
#include "validation/calibration/calibration.hpp"
#include "validation/comparison/comparison.hpp"

namespace hopcast {

Table findings_table(std::span<const ParameterEstimate> findings);
/// Each aspect's groups, and then all points together.
Table errors_table(std::span<const Point> points, const std::vector<Aspect>& aspects);

// With a `tolerance`, each point has a verdict on the measurement: slower, faster or ok.

/// A line for each benchmark and layout that has points out of tolerance.
std::string verdicts(std::span<const Point> points, double tolerance);
Table points_table(std::span<const Point> points, std::optional<double> tolerance);
Json comparison_json(std::span<const Point> points, std::optional<double> tolerance);
std::string comparison_text(std::span<const Point> points, std::optional<double> tolerance);

}  // namespace hopcast
