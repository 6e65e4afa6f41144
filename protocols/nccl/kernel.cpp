#include "protocols/nccl/kernel.hpp"

namespace hopcast {
namespace {

/// A pipeline's steps beside its first and last. With fewer, the channels that share a link would not
/// interleave.
constexpr int long_steps = 24;
/// Channels on one path overlap each other's latencies, which two lanes show. Among more ranks than this, the
/// GPUs of a node do that for each other.
constexpr int most_ranks_for_two_lanes = 256;

}  // namespace

NcclKernel::NcclKernel(NcclDevices& devices, const NcclTopology& topology, CollNet& collnet, NcclPlan plan,
                       Bytes element, NcclTraffic* traffic)
    : topology_(topology), collnet_(collnet), plan_(std::move(plan)), outgoing_(topology.ranks()) {
  lay_out_lanes({.devices = &devices,
                 .protocol = plan_.protocol,
                 .channels = 0,
                 .traffic = traffic,
                 .element = element});
}

/// NCCL's channels take the paths of its graph in turn, and the second time round the second tree.
void NcclKernel::lay_out_lanes(const NcclLane& each) {
  using enum NcclAlgorithm;
  const NcclAlgorithm algorithm = plan_.algorithm;
  const int in_graph = topology_.graph(ring).channels;
  int paths = algorithm == tree || algorithm == collnet_chain ? topology_.chain_paths() : 1;
  paths = algorithm == ring || algorithm == pat ? topology_.ring_paths() : paths;
  int most_on_path =
      topology_.ranks() <= most_ranks_for_two_lanes || topology_.ranks() == topology_.node_count() ? 2 : 1;
  most_on_path = each.devices->settings().exact ? plan_.channels : most_on_path;

  std::map<std::pair<int, bool>, int> on_path;
  std::map<std::tuple<int, bool, int>, std::size_t> lane_of;
  for (int channel = 0; channel < plan_.channels; ++channel) {
    const int path = channel % in_graph % paths;
    const bool is_second =
        topology_.node_count() > 1 &&
        ((algorithm == tree && channel / in_graph % 2 == 1) || (algorithm == nvls_tree && channel % 2 == 1));
    const auto [known, is_new] =
        lane_of.try_emplace({path, is_second, on_path[{path, is_second}]++ % most_on_path}, lanes_.size());
    if (is_new) {
      lanes_.push_back({each, path, is_second});
    }
    ++lanes_[known->second].channels;
  }
  for (int before = 0; Lane & lane : lanes_) {
    lane.first_channel = std::exchange(before, before + lane.channels);
  }
}

template <class... Arguments>
NcclConnection* NcclKernel::connect(const Lane& lane, int from, int to, Role role,
                                    const Arguments&... arguments) {
  const std::uint64_t key = static_cast<std::uint64_t>(lane.first_channel) << 57 |
                            static_cast<std::uint64_t>(role) << 56 | static_cast<std::uint64_t>(from) << 28 |
                            static_cast<std::uint64_t>(to);
  const auto [place, is_new] = connections_.try_emplace(key, lane, arguments...);
  if (is_new && from != to) {
    outgoing_[from].emplace_back(to, &place->second);
  }
  return &place->second;
}

Task NcclKernel::run(const Communicator& comm, const Call& call) {
  using enum NcclAlgorithm;
  const NcclAlgorithm algorithm = plan_.algorithm;
  auto* start = algorithm == tree || algorithm == collnet_chain ? start_chains : start_heads;
  start = algorithm == ring ? start_ring : start;
  start = algorithm == pat ? start_pat : start;
  std::vector<Request> blocks;
  for (Lane& lane : lanes_) {
    start({*this, lane, comm, call, blocks});
  }
  co_await WaitAll(std::span<const Request>(blocks));
}

NcclKernel::Sent NcclKernel::sent_by(int rank) const {
  std::map<int, Bytes> by_peer;
  for (const auto& [peer, connection] : outgoing_[rank]) {
    by_peer[peer] += connection->carried();
  }
  return {by_peer.begin(), by_peer.end()};
}

NcclPipeline NcclKernel::Work::pipeline(int chunks) const {
  const Slice& vector = call().operation == Collective::bcast ? call().out : call().in;
  const NcclPipeline pipeline(*lane_, share_of(vector).size, chunk() * chunks, long_steps);
  lane_->window = pipeline.window();
  return pipeline;
}

NcclConnection* NcclKernel::Work::to(int peer, Role role, std::optional<int> path) const {
  const int rail = topology().rail_into(peer, path.value_or(lane_->path));
  return kernel_->connect(*lane_, rank(), peer, role, topology(), rank(), peer, rail);
}

NcclConnection* NcclKernel::Work::from(int peer, Role role, std::optional<int> path) const {
  const int rail = topology().rail_into(rank(), path.value_or(lane_->path));
  return &kernel_->connect(*lane_, peer, rank(), role, topology(), peer, rank(), rail)->open();
}

NcclConnection* NcclKernel::Work::to_switch(int peer, Role role) const {
  return kernel_->connect(*lane_, rank(), peer, role, member(), comm_->member(peer),
                          role == Role::up ? NcclConnection::Kind::pulled : NcclConnection::Kind::multicast);
}

NcclConnection* NcclKernel::Work::from_switch(int peer, Role role) const {
  return &kernel_
              ->connect(*lane_, peer, rank(), role, comm_->member(peer), member(),
                        role == Role::up ? NcclConnection::Kind::pulled : NcclConnection::Kind::multicast)
              ->open();
}

CollNetStream& NcclKernel::Work::collnet(int path, const NcclPipeline& pipeline,
                                         const NcclStage& stage) const {
  return kernel_->streams_.try_emplace({lane_, path}, *lane_, kernel_->collnet_, path, pipeline, stage)
      .first->second;
}

}  // namespace hopcast
