#pragma once

#include <memory>

#include "models/network/connections.hpp"

namespace hopcast {

struct Observers;

/// Carries transfers between NICs. Those that are long, or sent by TCP, leave in order on their connection;
/// otherwise transfers may arrive in any order.
class Network {
 public:
  Network(Simulator& simulator, const Machine& machine, Observers* observers = nullptr);

  void send(const Transfer& transfer, Action delivered);
  /// The switches copy the data to the members' nodes, which all have it when the last does.
  void multicast(RankId source, std::span<const RankId> members, Bytes size, Action delivered);

  /// Carries traffic that starts or ends in a switch, and so has no route between ranks.
  void carry(const Flow& flow, Action departed, Action delivered) {
    front_.start_long(flow, departed, delivered);
  }

  const Links& links() const { return links_; }
  const Routes& routes() const { return routes_; }

  /// Counts each link's use from now on.
  void measure();
  const std::vector<LinkUse>& uses() const { return uses_; }

 private:
  const Machine& machine_;
  Links links_;
  Routes routes_;
  std::unique_ptr<Engine> engine_;
  std::unique_ptr<Engine> observed_;
  /// The engine that takes the flows: `observed_` if there is one, and otherwise `engine_`.
  Engine& front_;
  Connections connections_;
  std::vector<LinkUse> uses_;
};

}  // namespace hopcast
