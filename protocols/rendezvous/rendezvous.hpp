#pragma once

#include "protocols/runtime/services.hpp"

namespace hopcast {

/// Moves a long message between nodes, and completes both its operations.
class Rendezvous {
 public:
  Rendezvous() = default;
  Rendezvous(const Rendezvous&) = delete;
  Rendezvous& operator=(const Rendezvous&) = delete;
  virtual ~Rendezvous() = default;

  /// Called when the RTS has matched a receive. Its overhead is unpaid, so that the answer follows at once.
  virtual void start(Message& message) = 0;
};

}  // namespace hopcast
