#pragma once

#include "tools/api/validation.hpp"

namespace hopcast {

// Each returns Validation::failure.
std::string apply_gate(std::vector<Point> points, const ValidateOptions& options);
std::string apply_gate(const TraceComparison& comparison, const ValidateOptions& options);

}  // namespace hopcast
