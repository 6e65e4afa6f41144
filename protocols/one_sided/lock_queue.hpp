#pragma once

#include <cstdint>

#include "sim/fifo.hpp"
#include "sim/simulator.hpp"

namespace hopcast {

enum class LockKind : std::uint8_t { shared, exclusive };

/// The lock on one rank's part of a window, with MPICH2's rules: a shared lock is granted unless an exclusive
/// one is held, and an exclusive one only when none is. The rest queue, and a release grants from the front.
class LockQueue {
 public:
  void request(Simulator& simulator, LockKind kind, Action granted);
  void release(Simulator& simulator);

 private:
  struct Request {
    LockKind kind;
    Action granted;
    Request* next = nullptr;
  };

  bool grant(Simulator& simulator, LockKind kind, Action granted);

  int holders_ = 0;
  LockKind held_ = LockKind::shared;
  Fifo<Request> waiting_;
};

}  // namespace hopcast
