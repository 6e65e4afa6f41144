#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "validation/calibration/evidence.hpp"

namespace hopcast {

/// A cost that a fit may turn. It is never negative.
struct FitParameter {
  /// Of the machine file. The knobs of a table's ranges share one.
  std::string key;
  std::function<double(Model&)> get;
  std::function<void(Model&, double)> set;
  /// Values well below this are as good as none.
  double negligible;
  /// The cases that it can change; by default all.
  std::function<bool(const Case&)> reaches = [](const Case& /*each*/) { return true; };

  /// What it is taken to be where the data is silent: a value, or a multiple of another knob.
  double expected = 0;
  std::optional<std::size_t> like;
  double times_like = 1;

  /// It is most likely just as expected, so it moves only on clear evidence.
  bool sticks = false;
};

struct Fitted {
  Model model;
  /// Of the data and the expectations together; lower is better.
  double cost = 0;
  /// For each knob, the standard error of its logarithm by the data alone.
  std::vector<double> uncertainties;
};

/// The cost of a residual. It is that of Student's t, which an outlier moves little.
double loss(double residual);
double loss(const Model& model, const Cases& cases, int threads);

/// Levenberg-Marquardt on the knobs' logarithms, with slopes from the simulator.
Fitted fit(Model model, const std::vector<FitParameter>& parameters, const Cases& cases, int iterations,
           int threads);

}  // namespace hopcast
