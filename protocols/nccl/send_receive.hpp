#pragma once

#include <functional>
#include <unordered_map>

#include "protocols/nccl/pipeline.hpp"
#include "protocols/transports/transport.hpp"

namespace hopcast {

/// Messages as ncclSend and ncclRecv move them: by a kernel on each GPU, over a few channels. A send ends
/// when the connection's buffer holds the rest of its data.
class NcclTransport final : public MessageTransport {
 public:
  /// `topology_of` gives the communicator of a context's id.
  NcclTransport(NcclDevices& devices, std::function<const NcclTopology&(std::uint32_t)> topology_of)
      : MessageTransport(devices.services()), devices_(devices), topology_of_(std::move(topology_of)) {}

  Bytes eager_limit(RankId source) const override;
  void prepare(Message& message, const SendOptions& options) override;
  void send(Message& message) override;
  void receive(Message& message) override;

 private:
  /// The two kernels of one message.
  struct Exchange {
    NcclLane lane;
    std::optional<NcclPipeline> pipeline;
    std::optional<NcclConnection> connection;
    int open_ends = 2;
  };

  Task run_end(Message& message, bool sends);

  NcclDevices& devices_;
  std::function<const NcclTopology&(std::uint32_t)> topology_of_;
  std::unordered_map<const Message*, Exchange> exchanges_;
};

}  // namespace hopcast
