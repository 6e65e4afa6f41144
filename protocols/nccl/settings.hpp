#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "protocols/collectives/call.hpp"

namespace hopcast {

// Both are in NCCL's own order, by which its logs number them.
enum class NcclAlgorithm : std::uint8_t { tree, ring, collnet_direct, collnet_chain, nvls, nvls_tree, pat };
inline constexpr std::array<std::string_view, 7> nccl_algorithm_names{
    "tree", "ring", "collnet-direct", "collnet-chain", "nvls", "nvls-tree", "pat"};
enum class NcclProtocol : std::uint8_t { ll, ll128, simple };
inline constexpr std::array<std::string_view, 3> nccl_protocol_names{"ll", "ll128", "simple"};

constexpr std::string_view name_of(NcclAlgorithm algorithm) {
  return nccl_algorithm_names.at(static_cast<std::size_t>(algorithm));
}
constexpr std::string_view name_of(NcclProtocol protocol) {
  return nccl_protocol_names.at(static_cast<std::size_t>(protocol));
}

/// What a protocol's own code costs.
struct NcclCosts {
  /// From a kernel's launch until its first step.
  Time start;
  /// What a thread block spends on each step that sends, such as Simple's memory fence.
  Time step;
  /// What the proxy threads on the two hosts add to the latency of a message between nodes.
  Time proxy;
};

/// A time that calibration has measured in some calls between nodes, and that no mechanism explains. Such a
/// call starts that much later, on any number of nodes.
struct NcclStall {
  Collective operation = Collective::allreduce;
  NcclAlgorithm algorithm = NcclAlgorithm::ring;
  NcclProtocol protocol = NcclProtocol::ll;
  /// How many ranks the communicator has on each node; nothing for any number.
  std::optional<int> gpus;
  /// Of the whole vector.
  Bytes from;
  Bytes up_to;
  Time time;
};

struct NcclSettings {
  static constexpr int oldest_version = 14;
  static constexpr int newest_version = 29;
  static constexpr int most_channels = 64;

  /// The minor number of NCCL 2, whose rules choose.
  int version = newest_version;
  std::optional<NcclProtocol> protocol;
  /// The channels of every collective, whatever its size.
  std::optional<int> channels;
  /// The channels of a communicator, in place of those that NCCL's search finds.
  std::optional<int> communicator_channels;
  /// Between nodes, how many channels take each path that the search finds.
  int channels_per_path = 2;
  std::optional<int> channels_per_peer;
  /// Whether NCCL may choose LL128; by default where it trusts the hardware.
  std::optional<bool> ll128;
  bool nvls = true;
  bool collnet = false;
  bool pxn = true;
  /// How many GPUs each host thread enqueues kernels for.
  int gpus_per_thread = 1;

  std::array<NcclCosts, nccl_protocol_names.size()> costs{
      {{nanoseconds(6000), Time(), nanoseconds(2500)},
       {nanoseconds(14000), nanoseconds(1000), nanoseconds(2500)},
       {nanoseconds(8400), nanoseconds(2800), nanoseconds(6000)}}};
  /// A proxy thread's time for each message that it posts.
  Time proxy_gap = nanoseconds(500);
  /// How fast a proxy thread checks the flags of LL's lines, which lie in the host's memory.
  Rate ll_proxy_rate = Rate::from_bytes_per_second(14e9);
  /// A network plugin may send a longer message only after a handshake, which takes `handshake`.
  Bytes net_eager_limit = kibibytes(4);
  Time handshake;
  std::vector<NcclStall> stalls;

  /// Simulates each chunk of each channel in each call, at a far greater cost.
  bool exact = false;

  const NcclCosts& costs_of(NcclProtocol which) const { return costs.at(static_cast<std::size_t>(which)); }
};

}  // namespace hopcast
