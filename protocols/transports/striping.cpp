#include "protocols/transports/striping.hpp"

#include <cmath>

namespace hopcast {
namespace {

// Two stripes at once keep a rail busy while the host posts the next.
constexpr int adaptive_depth = 2;
constexpr int most_adaptive_stripes_a_rail = 16;
constexpr Bytes shortest_adaptive_stripe = kibibytes(32);

}  // namespace

Striping::Striping(const Hardware& hardware, const MpiSettings& settings)
    : hardware_(hardware),
      rails_(hardware.machine.rails),
      policy_(settings.striping),
      threshold_(std::max(settings.striping_threshold, Bytes(1))) {
  for (RankId rank = 0; policy_ == StripingKind::round_robin && rank < hardware.machine.ranks(); ++rank) {
    turns_.push_back(static_cast<std::uint8_t>(hardware.machine.slot_of(rank) % rails_));
  }
}

void Striping::choose(Message& message, std::optional<int> rail) {
  const bool splits = !rail && (message.protocol == Protocol::direct || splits_messages(policy_));
  message.striped = splits && message.size >= threshold_ &&
                    !hardware_.machine.crosses_sites(message.source, message.destination);
  if (!rail && (policy_ == StripingKind::bind || splits_messages(policy_))) {
    rail = hardware_.machine.slot_of(message.source) % rails_;
  } else if (!rail && policy_ == StripingKind::round_robin) {
    rail = turns_[message.source];
    turns_[message.source] = static_cast<std::uint8_t>((*rail + 1) % rails_);
  }
  message.rail = static_cast<std::uint8_t>(rail.value_or(0));
}

std::span<const Stripe> Striping::split(const Message& message) {
  stripes_.clear();
  if (!message.striped) {
    stripes_.push_back({message.rail, message.size});
    return stripes_;
  }
  weights_.clear();
  double total = 0;
  for (int rail = 0; rail < rails_; ++rail) {
    const double bandwidth = hardware_.network.routes().bandwidth(message.source, message.destination, rail);
    total += weighs_rails(policy_) || bandwidth == 0 ? bandwidth : 1;
    weights_.push_back(total);
  }
  Bytes start;
  for (int rail = 0; rail < rails_; ++rail) {
    const Bytes end(std::llround(static_cast<double>(message.size.count()) * (weights_[rail] / total)));
    if (end > start) {
      stripes_.push_back({rail, end - start});
    }
    start = end;
  }
  return stripes_;
}

std::span<const Stripe> Striping::first_stripes(const Message& message) {
  const auto lanes = std::ssize(split(message));
  const std::int64_t count =
      std::min(message.size.count() / shortest_adaptive_stripe.count(), lanes * most_adaptive_stripes_a_rail);
  if (policy_ == StripingKind::adaptive && lanes > 1 && count > lanes * adaptive_depth) {
    stripes_.resize(lanes * adaptive_depth);
    for (std::size_t index = 0; index < stripes_.size(); ++index) {
      stripes_[index] = {stripes_[index % lanes].rail, message.size.part(0, count)};
    }
  }
  return stripes_;
}

}  // namespace hopcast
