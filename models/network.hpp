#pragma once

#include <memory>
#include <unordered_map>

#include "models/engine.hpp"
#include "sim/fifo.hpp"
#include "sim/simulator.hpp"

namespace hopcast {

/// Bytes to move from one rank's memory to another's. No core takes part.
struct Transfer {
  RankId source;
  RankId destination;
  Bytes size;
  int rail = 0;
};

/// Gives each transfer its route and its LogGP costs, and hands it to the engine.
///
/// Long transfers between the same two ranks on one rail leave one after another, as on a reliable
/// connection. Otherwise transfers may arrive in any order.
class Network {
 public:
  Network(Simulator& simulator, const Machine& machine);

  void send(const Transfer& transfer, Action delivered);

 private:
  struct LongTransfer {
    Transfer transfer;
    Action delivered;
    LongTransfer* next = nullptr;
  };

  Flow flow_for(const Transfer& transfer);
  void start_long(LongTransfer& queued);
  void long_departed(LongTransfer& queued);

  Simulator& simulator_;
  const Machine& machine_;
  Links links_;
  std::unique_ptr<Engine> engine_;
  std::array<LinkId, 2> route_{};
  std::unordered_map<std::uint64_t, Fifo<LongTransfer>> connections_;
};

}  // namespace hopcast
