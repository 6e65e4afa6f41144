// NCCL searches its node's graph of links for paths (src/graph/search.cc). On the regular nodes that we
// model, what it finds follows from the links' nominal rates, so we count the paths and do not search.

#include "protocols/nccl/topology.hpp"

#include <bit>
#include <cmath>

namespace hopcast {
namespace {

constexpr int most_graph_channels = NcclSettings::most_channels / 2;
constexpr int most_nvls_heads = 32;
constexpr double unlimited_speed = 1e6;

double speed_of(Rate rate) { return rate.unlimited() ? unlimited_speed : rate.bytes_per_second() / 1e9; }

int times_within(double capacity, double speed) { return static_cast<int>(capacity / speed + 1e-6); }

/// Place `step` of the order start, start + 1, start - 1, start + 2, … Among an even number of GPUs, the
/// orders from all starts use each direction of each link of a mesh once (Walecki's construction).
int zigzag(int start, int step, int count) {
  return (start + count + (step % 2 == 1 ? (step + 1) / 2 : -step / 2)) % count;
}

/// The tree in which node r has the children r ± b/2, where b is the lowest set bit of r.
Tree lowest_bit_tree(int node, int count) {
  Tree tree{node};
  const int bit = node == 0 ? static_cast<int>(std::bit_ceil(static_cast<unsigned>(count))) : node & -node;
  if (node != 0) {
    const int above = (node ^ bit) | bit << 1;
    tree.parent = above < count ? above : node ^ bit;
  }
  if (node != 0 && bit > 1) {
    tree.children.push_back(node - bit / 2);
  }
  int offset = bit / 2;
  while (offset > 0 && node + offset >= count) {
    offset /= 2;
  }
  if (offset > 0) {
    tree.children.push_back(node + offset);
  }
  return tree;
}

}  // namespace

NcclTopology::NcclTopology(const Group& group, const Machine& machine, const GpuLinks& links,
                           const NcclSettings& settings)
    : group_(group),
      machine_(machine),
      gpu_(links.gpu_of(group[0])),
      settings_(settings),
      places_(group.size()),
      fewest_local_(group.size()),
      nics_(std::numeric_limits<int>::max()) {
  std::map<int, std::size_t> by_domain;
  for (int rank = 0; rank < group.size(); ++rank) {
    const std::size_t index =
        by_domain.try_emplace(links.domain_of(group[rank]), by_domain.size()).first->second;
    nodes_.resize(by_domain.size());
    nodes_[index].ranks.push_back(rank);
  }
  for (int index = 0; Node & node : nodes_) {
    std::ranges::sort(node.ranks, {}, [&](int rank) {
      return std::pair(machine.node_of(group[rank]), machine.slot_of(group[rank]));
    });
    for (int local = 0; const int rank : node.ranks) {
      places_[rank] = {index, local++};
    }
    find_heads(node);
    fewest_local_ = std::min(fewest_local_, static_cast<int>(node.ranks.size()));
    nics_ = std::min(nics_, static_cast<int>(node.heads.size()));
    ++index;
  }
  const Cluster& cluster = machine.cluster_of(group[0]);
  nic_speed_ =
      speed_of(cluster.link.rate.value_or(cluster.loggp.ranges.back().gap_per_byte.value_or(Rate())));
  rings_ = search_rings();
  channels_ = settings.communicator_channels.value_or(std::min(
      (node_count() > 1 ? settings.channels_per_path : 2) * rings_.channels, NcclSettings::most_channels));
}

int NcclTopology::rail_of(int rank) const {
  const RankId member = group_[rank];
  const Cluster& cluster = machine_.cluster_of(member);
  // Where GPUs share NICs, a job with fewer ranks is taken to spread over the NICs.
  const int places = std::max(cluster.ranks_per_node, std::min(cluster.node.gpu->per_node, machine_.rails));
  return machine_.slot_of(member) * machine_.rails / places % machine_.rails;
}

int NcclTopology::rail_into(int rank, int path) const {
  const Place place = place_of(rank);
  const Head own = head(place.node, path);
  return own.local == place.local ? own.rail : rail_of(rank);
}

bool NcclTopology::can_relay() const {
  return gpu_.interconnect != GpuInterconnect::mesh || speed_of(gpu_.link_rate) >= 2 * nic_speed_;
}

void NcclTopology::find_heads(Node& node) {
  const int own_rails = std::max(machine_.rails / gpu_.per_node, 1);
  for (int turn = 0; turn < own_rails; ++turn) {
    for (int local = 0; const int rank : node.ranks) {
      const int rail = (rail_of(rank) + turn) % machine_.rails;
      if (owners_.try_emplace({machine_.node_of(group_[rank]), rail}, rank).second) {
        node.heads.push_back({local, rail});
      }
      ++local;
    }
  }
}

std::optional<int> NcclTopology::owner_of(int rail, int rank) const {
  const auto owner = owners_.find({machine_.node_of(group_[rank]), rail});
  return owner == owners_.end() ? std::nullopt : std::optional(owner->second);
}

/// The rates that NCCL tries for a path, in falling order.
std::span<const double> NcclTopology::speeds() const {
  // clang-format off
  static const std::array<std::vector<double>, 3> within{{{40, 30, 20, 18, 15, 12, 10, 9, 7, 6, 5, 4, 3},
                                                          {60, 50, 40, 30, 24, 20, 15, 12, 11, 6, 3},
                                                          {90, 80, 70, 60, 50, 45, 40, 30, 24, 20, 19, 18}}};
  static const std::array<std::vector<double>, 3> between{{
      {48, 30, 28, 24, 20, 18, 15, 12, 10, 9, 7, 6, 5, 4, 3, 2.4, 1.2, 0.24, 0.12},
      {48, 45, 42, 40, 30, 24, 22, 20, 17.5, 15, 12, 6, 3, 2.4, 1.2, 0.24, 0.12},
      {96, 48, 45.1, 42, 40, 30, 24, 22, 20, 17.5, 15, 12, 6, 3, 2.4, 1.2, 0.24, 0.12}}};
  // clang-format on
  return (node_count() == 1 ? within : between).at(static_cast<std::size_t>(gpu_.generation));
}

double NcclTopology::speed_within(double most) const {
  const auto found = std::ranges::find_if(speeds(), [most](double speed) { return speed <= most + 1e-6; });
  return found == speeds().end() ? speeds().back() : *found;
}

/// What one GPU can send to the others of its node.
double NcclTopology::capacity_within() const {
  return fewest_local_ == 1 ? unlimited_speed
                            : speed_of(gpu_.pair_rate()) *
                                  (gpu_.interconnect == GpuInterconnect::mesh ? fewest_local_ - 1 : 1);
}

NcclGraph NcclTopology::search_rings() const {
  const double pair = fewest_local_ == 1 ? unlimited_speed : speed_of(gpu_.pair_rate());
  const int links = times_within(capacity_within(), pair);
  NcclGraph best;
  for (const double speed : speeds()) {
    if (best.channels > 0 && speed < best.within / 2) {
      break;
    }
    int paths = std::min(links * times_within(pair, speed), most_graph_channels);
    paths = node_count() == 1 ? paths : std::min(paths, nics_ * times_within(nic_speed_, speed));
    best = paths * speed > best.channels * best.within + 1e-6 ? NcclGraph{paths, speed, speed} : best;
  }
  if (best.channels == 0) {
    return {1, speeds().back(), speeds().back()};
  }
  // A path that is too fast for two thread blocks is split.
  const bool has_many = gpu_.generation != GpuGeneration::ampere && best.within < 50 && best.channels > 4;
  return best.within < 25 || has_many || 2 * best.channels > most_graph_channels
             ? best
             : NcclGraph{2 * best.channels, best.within / 2, best.between / 2};
}

NcclGraph NcclTopology::graph(NcclAlgorithm algorithm) const {
  switch (algorithm) {
    case NcclAlgorithm::ring:
      return rings_;
    case NcclAlgorithm::nvls:
    case NcclAlgorithm::nvls_tree:
    case NcclAlgorithm::collnet_direct: {
      // Each head takes its rate from every GPU's link, and twice from its own.
      const int heads = std::min({fewest_local_, most_nvls_heads, node_count() > 1 ? nics_ : fewest_local_});
      const double share = capacity_within() / (heads + 1);
      return {heads, speed_within(share),
              speed_within(node_count() > 1 ? std::min(share, nic_speed_) : share)};
    }
    default:
      // A chain has one link fewer than a ring, and may use what the NICs leave of the links.
      const double spare =
          capacity_within() * fewest_local_ / std::max(fewest_local_ - 1, 1) / rings_.channels;
      return {rings_.channels, speed_within(std::min(spare, 2 * rings_.between)), rings_.between};
  }
}

int NcclTopology::nvls_channels() const {
  if (gpu_.generation != GpuGeneration::blackwell) {
    return 16;
  }
  return node_count() > 1 ? 32 : 24;
}

std::pair<int, int> NcclTopology::channels_per_peer() const {
  const auto all = static_cast<int>(std::bit_ceil(static_cast<unsigned>(channels_)));
  int most = all;
  if (node_count() > 1) {
    // From 2.29 a channel is taken to move 14 GB/s, and to serve eight peers at once.
    const bool by_speed = settings_.version >= 29;
    most = by_speed
               ? static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::min(nic_speed_, 1e3) / 14) + 1))
               : 2;
    while (most > 1 && most * ((ranks() - 1) / (by_speed ? 8 : 4) + 1) > all) {
      most /= 2;
    }
  }
  most = settings_.channels_per_peer.value_or(most);
  int least = most;
  while (least > 1 && least * ranks() > all) {
    least /= 2;
  }
  return {least, most};
}

int NcclTopology::ring_paths() const {
  if (node_count() > 1) {
    return nics_;
  }
  return gpu_.interconnect == GpuInterconnect::mesh && ranks() > 2 ? 2 * (ranks() - 1) : 1;
}

NcclTopology::Head NcclTopology::head(int node, int path) const {
  const Node& own = nodes_[node];
  return node_count() == 1 ? Head{path % ranks(), 0} : own.heads[path % own.heads.size()];
}

std::vector<int> NcclTopology::chain(int node, int path) const {
  const std::vector<int>& ranks = nodes_[node].ranks;
  std::vector<int> order(ranks.size());
  for (int step = 0; int& rank : order) {
    rank = ranks[zigzag(head(node, path).local, step++, static_cast<int>(ranks.size()))];
  }
  return order;
}

const NcclTopology::Ring& NcclTopology::ring(int path) const {
  Ring& ring = known_rings_[path];
  if (!ring.ranks.empty()) {
    return ring;
  }
  if (node_count() > 1) {
    for (int node = 0; node < node_count(); ++node) {
      // A ring that runs backward through every other node leaves each on the rail by which it enters the
      // next.
      std::vector<int> order = chain(node, path);
      if (node % 2 == 1 && !can_relay()) {
        std::ranges::reverse(order);
      }
      std::ranges::copy(order, std::back_inserter(ring.ranks));
    }
  } else {
    // The last GPU closes each chain of the others. In both directions, those rings load a mesh evenly.
    const std::vector<int>& all = nodes_.front().ranks;
    for (int step = 0; step + 1 < ranks(); ++step) {
      ring.ranks.push_back(all[zigzag(path / 2, step, ranks() - 1)]);
    }
    ring.ranks.push_back(all.back());
    if (path % 2 == 1) {
      std::ranges::reverse(ring.ranks);
    }
  }
  ring.index_of.resize(ranks());
  for (int index = 0; const int rank : ring.ranks) {
    ring.index_of[rank] = index++;
  }
  return ring;
}

/// The second tree is the mirror image of the first, or among an odd number of nodes, the first moved along.
Tree NcclTopology::node_tree(int node, bool second) const {
  const int count = node_count();
  Places places{0, count};
  if (second) {
    places = count % 2 == 0 ? Places{count - 1, count, true} : Places{1 % count, count};
  }
  Tree tree = lowest_bit_tree(places.of(node), count);
  tree.parent = tree.parent == Tree::none ? Tree::none : places.rank_at(tree.parent);
  std::ranges::for_each(tree.children, [&places](int& child) { child = places.rank_at(child); });
  return tree;
}

}  // namespace hopcast
