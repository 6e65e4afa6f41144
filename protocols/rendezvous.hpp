#pragma once

#include "protocols/operation.hpp"

namespace hopcast {

/// Moves a long message once its request to send (RTS) has met a receive, and completes both operations.
class Rendezvous {
 public:
  Rendezvous() = default;
  Rendezvous(const Rendezvous&) = delete;
  Rendezvous& operator=(const Rendezvous&) = delete;
  virtual ~Rendezvous() = default;

  /// The receiver has paid the overhead of the RTS.
  virtual void start(Message& message) = 0;
};

}  // namespace hopcast
