#pragma once

#include "topologies/shapes/fabric.hpp"

namespace hopcast {

/// A cable that works, but more slowly than its peers: the cables of its kind at its switches.
struct SlowCable {
  CableId id;
  std::string from;
  std::string to;
  /// Its rate over that of its peers.
  double speed;
  /// Unlimited if nothing states a rate.
  Rate rate;
};

/// In the order of their ids. `usual_rate` is that of the cables that have none of their own.
std::vector<SlowCable> slow_cables(const Fabric& fabric, Rate usual_rate);

}  // namespace hopcast
