#include "validation/calibration/segments.hpp"

#include <cmath>
#include <limits>

#include "sim/units/percentile.hpp"

namespace hopcast {
namespace {

constexpr double least_noise = 0.02;
// The penalties are in units of the noise's variance.
constexpr double segment_penalty = 12;
constexpr double outlier_penalty = 11;

double size_of(const Sample& sample) { return static_cast<double>(sample.size.count()); }

/// Estimates the relative noise from how far each sample lies off the line through its neighbours.
double noise_of(std::span<const Sample> samples) {
  std::vector<double> misses{0};
  for (std::size_t i = 1; i + 1 < samples.size(); ++i) {
    const double span = size_of(samples[i + 1]) - size_of(samples[i - 1]);
    const double along = span > 0 ? (size_of(samples[i]) - size_of(samples[i - 1])) / span : 0.5;
    misses.push_back(
        std::abs(std::lerp(samples[i - 1].time, samples[i + 1].time, along) / samples[i].time - 1));
  }
  return std::max(least_noise, 1.2 * median(misses));
}

/// Least squares of the relative error, with neither coefficient negative.
Segment line_through(std::span<const Sample> samples, const std::vector<bool>& left_out) {
  double weights = 0;
  double mean_size = 0;
  double mean_time = 0;
  const auto weight = [&](std::size_t i) {
    return left_out[i] ? 0 : std::pow(samples[i].weight / samples[i].time, 2);
  };
  for (std::size_t i = 0; i < samples.size(); ++i) {
    weights += weight(i);
    mean_size += weight(i) * size_of(samples[i]);
    mean_time += weight(i) * samples[i].time;
  }
  mean_size /= weights;
  mean_time /= weights;
  double variance = 0;
  double covariance = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    variance += weight(i) * std::pow(size_of(samples[i]) - mean_size, 2);
    covariance += weight(i) * (size_of(samples[i]) - mean_size) * (samples[i].time - mean_time);
  }
  const double slope = variance > 0 ? std::clamp(covariance / variance, 0.0, mean_time / mean_size) : 0;
  return {samples.front().size, samples.back().size, mean_time - slope * mean_size, slope};
}

/// Leaves out the worst sample for as long as that pays, up to a quarter of them.
std::pair<Segment, double> robust_line(std::span<const Sample> samples, double noise) {
  std::vector<bool> left_out(samples.size());
  std::pair<Segment, double> best{{}, std::numeric_limits<double>::infinity()};
  for (std::size_t outliers = 0; outliers <= std::min<std::size_t>(samples.size() / 4, 8); ++outliers) {
    const Segment line = line_through(samples, left_out);
    double cost = outlier_penalty * static_cast<double>(outliers);
    std::pair<double, std::size_t> worst;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const double miss =
          left_out[i]
              ? 0
              : std::pow(std::log(line.at(samples[i].size) / samples[i].time) * samples[i].weight / noise, 2);
      cost += miss;
      worst = std::max(worst, {miss, i});
    }
    if (cost >= best.second) {
      break;
    }
    best = {line, cost};
    left_out[worst.second] = true;
  }
  return best;
}

}  // namespace

// The best split of the first samples builds on the best of fewer (Bellman, 1961).
std::vector<Segment> find_segments(std::span<const Sample> samples, Bytes forced_end) {
  const double noise = noise_of(samples);
  struct Split {
    double cost = std::numeric_limits<double>::infinity();
    std::size_t start = 0;
    Segment last{};
  };
  std::vector<Split> best(samples.size() + 1);
  best[0].cost = 0;
  const auto forced = static_cast<std::size_t>(
      std::ranges::upper_bound(samples, forced_end, {}, &Sample::size) - samples.begin());
  for (std::size_t end = 1; end <= samples.size(); ++end) {
    if (end < samples.size() && samples[end].size == samples[end - 1].size) {
      continue;
    }
    for (std::size_t start = end > forced ? forced : 0; start < end; ++start) {
      const auto [line, misfit] = robust_line(samples.subspan(start, end - start), noise);
      // A line through one or two samples fits anything.
      const double scant = 3 - static_cast<double>(std::min<std::size_t>(end - start, 3));
      if (const double cost = best[start].cost + misfit + segment_penalty * (1 + scant * scant / 2);
          cost < best[end].cost) {
        best[end] = {cost, start, line};
      }
    }
  }
  std::vector<Segment> segments;
  for (std::size_t end = samples.size(); end > 0; end = best[end].start) {
    segments.insert(segments.begin(), best[end].last);
  }
  return segments;
}

}  // namespace hopcast
