#pragma once

#include <cstdint>

#include "sim/kernel/fifo.hpp"
#include "sim/kernel/simulator.hpp"

namespace hopcast {

enum class LockKind : std::uint8_t { shared, exclusive };

/// The lock on one rank's part of a window. A shared lock is granted unless an exclusive one is held, and an
/// exclusive one only when none is. A free lock goes to the oldest request; if that is shared, to all that
/// are.
class LockQueue {
 public:
  void request(Simulator& simulator, LockKind kind, Action granted);
  void release(Simulator& simulator);

 private:
  struct Request {
    std::int64_t ticket;
    Action granted;
    Request* next = nullptr;
  };

  void grant(Simulator& simulator, LockKind kind, Action granted);

  int holders_ = 0;
  LockKind held_ = LockKind::shared;
  std::int64_t tickets_ = 0;
  Fifo<Request> shared_;
  Fifo<Request> exclusive_;
};

}  // namespace hopcast
