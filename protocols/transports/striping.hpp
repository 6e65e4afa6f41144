#pragma once

#include <span>
#include <vector>

#include "models/machine/hardware.hpp"
#include "protocols/runtime/operation.hpp"
#include "protocols/runtime/settings.hpp"

namespace hopcast {

struct Stripe {
  int rail;
  Bytes size;
};

/// Chooses the rails of each message (Liu, Vishnu and Panda, 2004).
class Striping {
 public:
  Striping(const Hardware& hardware, const MpiSettings& settings);

  /// Sets the rail of a message's envelope, and whether its data is split. A message that has a `rail` keeps
  /// to it; any other direct write is split whatever the policy.
  void assign(Message& message, std::optional<int> rail) {
    if (rails_ > 1 && !message.local) {
      choose(message, rail);
    }
  }

  // Each result is valid until the next call.

  /// All of the data, in at most one stripe for each rail that works.
  std::span<const Stripe> split(const Message& message);
  /// The stripes to post first. Under the adaptive policy they leave data over, and a rail whose stripe ends
  /// takes another of the same size.
  std::span<const Stripe> first_stripes(const Message& message);

 private:
  void choose(Message& message, std::optional<int> rail);

  const Hardware& hardware_;
  int rails_;
  StripingKind policy_;
  Bytes threshold_;
  std::vector<std::uint8_t> turns_;  // each rank's next rail
  std::vector<Stripe> stripes_;
  std::vector<double> weights_;
};

}  // namespace hopcast
