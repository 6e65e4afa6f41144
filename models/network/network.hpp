#pragma once

#include <memory>

#include "models/network/connections.hpp"
#include "models/network/network_engine.hpp"

namespace hopcast {

struct Observers;

/// A machine's links, and the engine that carries transfers over them. NetworkEngine describes the calls.
class Network {
 public:
  Network(Simulator& simulator, const Machine& machine, Observers* observers = nullptr);

  void send(const Transfer& transfer, Action delivered) { engine_->send(transfer, delivered); }
  bool blocks(RankId source, RankId destination, Action room) {
    return engine_->blocks(source, destination, room);
  }
  void multicast(RankId source, std::span<const RankId> members, Bytes size, Action delivered) {
    engine_->multicast(source, members, size, delivered);
  }
  void carry(const Flow& flow, Action departed, Action delivered) {
    engine_->carry(flow, departed, delivered);
  }

  const Links& links() const { return links_; }
  const Routes& routes() const { return routes_; }

  /// Counts each link's use from now on.
  void measure();
  const std::vector<LinkUse>& uses() const {
    engine_->record_progress();
    return uses_;
  }

 private:
  Links links_;
  Routes routes_;
  std::unique_ptr<NetworkEngine> engine_;
  std::vector<LinkUse> uses_;
};

}  // namespace hopcast
