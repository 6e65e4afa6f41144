#pragma once

#include "models/hardware.hpp"
#include "protocols/operation.hpp"
#include "protocols/progress.hpp"

namespace hopcast {

/// The control message that ends a rendezvous (FIN) or a synchronous send.
class Acknowledgements {
 public:
  Acknowledgements(Hardware& hardware, Progress& progress) : hardware_(hardware), progress_(progress) {}

  /// Completes the receive now, and the send when word reaches it. The receiver has paid its overhead
  /// already.
  void finish(Message& message);

 private:
  void arrived(Message& message);
  void noticed(Message& message);
  void handled(Message& message);

  Hardware& hardware_;
  Progress& progress_;
};

}  // namespace hopcast
