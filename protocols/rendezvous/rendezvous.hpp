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

  /// The RTS has met a receive. Its overhead is still to pay, so that the answer follows with no break.
  virtual void start(Message& message) = 0;
};

}  // namespace hopcast
