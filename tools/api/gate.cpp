#include "tools/api/gate.hpp"

#include <fmt/format.h>

#include "sim/units/error.hpp"

namespace hopcast {
namespace {

std::string judge_error(std::string_view what, double error, const ValidateOptions& options) {
  return options.max_error && error > *options.max_error
             ? fmt::format("the {} is {:.1f}%, above `max_error` {:.4g}%", what, 100 * error,
                           100 * *options.max_error)
             : "";
}

}  // namespace

// Against a machine the error is a ratio, the larger time over the smaller, so that a slow cluster has no
// ceiling of 100%.
std::string apply_gate(std::vector<Point> points, const ValidateOptions& options) {
  const bool by_ratio = !options.against.empty();
  for (Point& point : points) {
    if (by_ratio && point.deviation() < 0) {
      std::swap(point.predicted_us, point.measured.time_us);
    }
  }
  const Errors errors = errors_of(points);
  constexpr std::array<std::string_view, 3> gates{"median", "p90", "worst"};
  const std::size_t usual = by_ratio ? 1 : 0;
  const std::size_t gate =
      options.gate.empty() ? usual : in_context("`gate`", [&] { return index_among(gates, options.gate); });
  return judge_error(
      fmt::format("{} {}", gates.at(gate), by_ratio ? "excess of the longer time over the shorter" : "error"),
      std::array{errors.median, errors.p90, errors.worst}.at(gate), options);
}

std::string apply_gate(const TraceComparison& comparison, const ValidateOptions& options) {
  const auto judge = [&options](const char* what, const TraceComparison::Pair& times) {
    return judge_error(what, std::abs(times.error().value_or(0)), options);
  };
  const std::string total = judge("error of the total time", comparison.total);
  return total.empty() ? judge("error of the communication time", comparison.communication) : total;
}

}  // namespace hopcast
