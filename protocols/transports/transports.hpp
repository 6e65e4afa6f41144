#pragma once

#include "protocols/transports/rdma.hpp"
#include "protocols/transports/shared_memory.hpp"
#include "protocols/transports/tcp.hpp"

namespace hopcast {

/// A run's transports, and the choice among them.
struct Transports {
  explicit Transports(Services& services)
      : hardware(services.hardware),
        shared_memory(services),
        rdma(services),
        tcp(services),
        wide_area(services) {}

  MessageTransport& between(RankId a, RankId b) {
    if (between_gpus != nullptr) [[unlikely]] {
      return *between_gpus;
    }
    return hardware.share_memory(a, b) ? shared_memory : through_nics(a, b);
  }
  /// The transport that has prepared a message.
  MessageTransport& of(const Message& message) {
    return message.needs_core() || between_gpus != nullptr ? between(message.source, message.destination)
                                                           : rdma;
  }
  /// Calls `use` with a transport. RDMA, the usual one, is passed as its own class, so that the compiler can
  /// inline along a message's path.
  void with(MessageTransport& transport, const auto& use) {
    &transport == &rdma ? use(rdma) : use(transport);
  }
  MessageTransport& through_nics(RankId a, RankId b) {
    if (hardware.machine.has_rdma(a, b)) {
      return rdma;
    }
    return hardware.machine.crosses_sites(a, b) ? wide_area : tcp;
  }

  const Hardware& hardware;
  SharedMemoryTransport shared_memory;
  RdmaTransport rdma;
  TcpTransport tcp;
  WideAreaTransport wide_area;
  /// NCCL's, which then carries every message.
  MessageTransport* between_gpus = nullptr;
};

}  // namespace hopcast
