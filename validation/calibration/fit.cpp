#include "validation/calibration/fit.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <cmath>

#include "sim/process/heartbeat.hpp"
#include "sim/process/parallel.hpp"
#include "sim/units/percentile.hpp"

namespace hopcast {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// The scale of the robust loss, in tolerances. Residuals beyond it count ever less.
constexpr double usual_knee = 2;
// These four are in the logarithm of a parameter.
constexpr double slope_step = 0.03;
constexpr double longest_step = 1;
constexpr double expected_spread = 1;
constexpr double sticking_spread = 0.05;

double loss_at(double residual, double knee) {
  return knee * knee * std::log1p(residual * residual / (knee * knee));
}

class Problem {
 public:
  Problem(Model model, const std::vector<FitParameter>& parameters, const Cases& cases, int threads)
      : start_(std::move(model)),
        parameters_(parameters),
        cases_(cases),
        threads_(threads),
        lowest_(parameters.size()),
        highest_(parameters.size()),
        x_(parameters.size()) {
    for (Index k = 0; k < x_.size(); ++k) {
      lowest_[k] = std::log(parameters_[k].lowest + parameters_[k].negligible);
      highest_[k] = std::log(parameters_[k].highest + parameters_[k].negligible);
      x_[k] = std::clamp(std::log(parameters_[k].get(start_) + parameters_[k].negligible), lowest_[k],
                         highest_[k]);
    }
    for (const Case* each : cases_) {
      first_rows_.push_back(first_rows_.back() + std::ssize(each->observations));
      std::ranges::transform(each->observations, std::back_inserter(tolerances_),
                             &Case::Observation::tolerance);
    }
    residuals_ = residuals_at(x_);
    slopes_ = MatrixXd::Zero(residuals_.size(), x_.size());
  }

  /// Takes one step, and returns whether another may gain anything.
  bool step() {
    std::vector<double> sizes(residuals_.begin(), residuals_.end());
    std::ranges::for_each(sizes, [](double& size) { size = std::abs(size); });
    // While the fit is poor everywhere, no point is an outlier.
    const double knee = std::max(usual_knee, 2 * median(sizes));
    const VectorXd weights = (1 + residuals_.array().square() / (knee * knee)).inverse();
    update_slopes();
    information_ = slopes_.transpose() * weights.asDiagonal() * slopes_;
    MatrixXd curvature = information_;
    VectorXd gradient = slopes_.transpose() * weights.cwiseProduct(residuals_);
    add_expectations(curvature, gradient);
    for (Index k = 0; k < x_.size(); ++k) {
      const bool is_held = gradient[k] > 0 ? x_[k] <= lowest_[k] : x_[k] >= highest_[k];
      curvature(k, k) += is_held ? 1e12 : 0;
    }
    const double before = cost(x_, residuals_, knee);
    for (int attempt = 0; attempt < 5; ++attempt, damping_ *= 6) {
      MatrixXd damped = curvature;
      damped.diagonal().array() += damping_;
      const VectorXd next =
          (x_ - damped.ldlt().solve(gradient).cwiseMax(-longest_step).cwiseMin(longest_step))
              .cwiseMax(lowest_)
              .cwiseMin(highest_);
      const VectorXd residuals = residuals_at(next);
      if (const double after = cost(next, residuals, knee); after < before) {
        carry_slopes(next - x_, residuals - residuals_);
        x_ = next;
        residuals_ = residuals;
        damping_ /= 4;
        return before - after > 0.02 + 1e-3 * after || attempt > 0;
      }
    }
    return false;
  }

  Fitted result() const {
    Fitted fitted{model_at(x_), cost(x_, residuals_, usual_knee)};
    MatrixXd known = information_;
    for (Index k = 0; k < x_.size(); ++k) {
      known(k, k) += 1e-2;
      if (const FitParameter& parameter = parameters_[k];
          parameter.like && std::abs(departure(x_, k)) < sticking_spread) {
        join(known, k, 1 / (sticking_spread * sticking_spread));  // the two are one
      }
    }
    const VectorXd variances = known.ldlt().solve(MatrixXd::Identity(x_.size(), x_.size())).diagonal();
    std::ranges::transform(variances, std::back_inserter(fitted.uncertainties),
                           [](double v) { return std::sqrt(v); });
    for (Index k = 0; k < x_.size(); ++k) {
      // The data wanted what no hardware has, so the value stands for something that the model lacks.
      if (x_[k] >= highest_[k] || (parameters_[k].lowest > 0 && x_[k] <= lowest_[k])) {
        fitted.uncertainties[k] = std::numeric_limits<double>::infinity();
      }
    }
    return fitted;
  }

 private:
  Model model_at(const VectorXd& x) const {
    Model model = start_;
    for (Index k = 0; k < x.size(); ++k) {
      parameters_[k].set(
          model, x[k] <= lowest_[k] ? parameters_[k].lowest : std::exp(x[k]) - parameters_[k].negligible);
    }
    return model;
  }

  VectorXd residuals_of(std::size_t index, const Model& model) const {
    const std::vector<double> own = cases_[index]->residuals(cases_[index]->simulate(model));
    return Eigen::Map<const VectorXd>(own.data(), std::ssize(own));
  }

  VectorXd residuals_at(const VectorXd& x) const {
    const Model model = model_at(x);
    VectorXd all(first_rows_.back());
    in_parallel(cases_.size(), threads_, [&](std::size_t index) {
      const VectorXd own = residuals_of(index, model);
      all.segment(first_rows_[index], own.size()) = own;
    });
    return all;
  }

  /// A time is a sum of costs until its critical path changes, and a slope is a cost's share of it. So after
  /// a step the slopes follow from the changes of both, with no simulation.
  void carry_slopes(const VectorXd& step, const VectorXd& change) {
    const Eigen::Map<const VectorXd> tolerances(tolerances_.data(), change.size());
    const VectorXd by_time = (-change.cwiseProduct(tolerances)).array().exp();
    const VectorXd by_cost = step.array().exp();
    slopes_ = by_time.asDiagonal() * slopes_ * by_cost.asDiagonal();
  }

  /// A large job is slow to simulate. Its slopes are carried for some steps, and the slight ones throughout.
  bool keeps_slope(std::size_t index, Index k) const {
    constexpr int fewest_ranks = 32;
    constexpr int steps_kept = 4;
    constexpr double slight_slope = 0.7;  // about 0.2% of a collective's time in one slope_step
    const auto own = slopes_.col(k).segment(first_rows_[index], std::ssize(cases_[index]->observations));
    return cases_[index]->experiment.ranks >= fewest_ranks && steps_ > 0 &&
           (steps_ % steps_kept != 0 || own.cwiseAbs().maxCoeff() < slight_slope);
  }

  void update_slopes() {
    std::vector<Model> models;
    models.reserve(parameters_.size());
    for (Index k = 0; k < x_.size(); ++k) {
      models.push_back(model_at(x_ + slope_step * VectorXd::Unit(x_.size(), k)));
    }
    in_parallel(cases_.size() * parameters_.size(), threads_, [&](std::size_t task) {
      const std::size_t index = task / parameters_.size();
      const std::size_t k = task % parameters_.size();
      if (parameters_[k].reaches(*cases_[index]) && !keeps_slope(index, static_cast<Index>(k))) {
        const VectorXd own = residuals_of(index, models[k]);
        slopes_.col(static_cast<Index>(k)).segment(first_rows_[index], own.size()) =
            (own - residuals_.segment(first_rows_[index], own.size())) / slope_step;
      }
    });
    ++steps_;
  }

  double departure(const VectorXd& x, Index k) const {
    const FitParameter& parameter = parameters_[k];
    return x[k] - (parameter.like ? x[static_cast<Index>(*parameter.like)] + std::log(parameter.times_like)
                                  : std::log(parameter.expected + parameter.negligible));
  }

  void join(MatrixXd& curvature, Index k, double weight) const {
    curvature(k, k) += weight;
    if (parameters_[k].like) {
      const auto other = static_cast<Index>(*parameters_[k].like);
      curvature(other, other) += weight;
      curvature(k, other) -= weight;
      curvature(other, k) -= weight;
    }
  }

  void add_expectations(MatrixXd& curvature, VectorXd& gradient) const {
    for (Index k = 0; k < x_.size(); ++k) {
      const double off = departure(x_, k);
      const double weight = 1 / (expected_spread * expected_spread) +
                            (parameters_[k].sticks ? 1 / (sticking_spread * sticking_spread + off * off) : 0);
      join(curvature, k, weight);
      gradient[k] += weight * off;
      if (parameters_[k].like) {
        gradient[static_cast<Index>(*parameters_[k].like)] -= weight * off;
      }
    }
  }

  double cost(const VectorXd& x, const VectorXd& residuals, double knee) const {
    double sum = 0;
    for (const double residual : residuals) {
      sum += loss_at(residual, knee);
    }
    for (Index k = 0; k < x.size(); ++k) {
      const double off = departure(x, k);
      sum += std::pow(off / expected_spread, 2) +
             (parameters_[k].sticks ? loss_at(off / sticking_spread, 1) : 0);
    }
    return sum;
  }

  Model start_;
  const std::vector<FitParameter>& parameters_;
  const Cases& cases_;
  int threads_;
  std::vector<Index> first_rows_{0};  // of each case's residuals
  std::vector<double> tolerances_;
  VectorXd lowest_;
  VectorXd highest_;
  VectorXd x_;
  VectorXd residuals_;
  MatrixXd slopes_;
  int steps_ = 0;
  MatrixXd information_;
  double damping_ = 4;
};

}  // namespace

double loss(double residual) { return loss_at(residual, usual_knee); }

double loss(const Model& model, const Cases& cases, int threads) {
  return fit(model, {}, cases, 0, threads).cost;
}

Fitted fit(Model model, const std::vector<FitParameter>& parameters, const Cases& cases, int iterations,
           int threads) {
  ProgressMeter meter(iterations, "this fit's iterations");
  Problem problem(std::move(model), parameters, cases, threads);
  for (int iteration = 0; !parameters.empty() && iteration < std::max(iterations, 1) && problem.step();
       ++iteration) {
    meter.advance();
  }
  return problem.result();
}

}  // namespace hopcast
