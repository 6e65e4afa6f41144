#include <algorithm>
#include <array>

#include "protocols/collectives/catalogue.hpp"

namespace hopcast {
namespace {

using enum Collective;

constexpr Precondition commutative(std::string_view fallback) {
  return {[](const CallProperties& s, const Tuning&) { return s.commutative; }, "a commutative operator",
          fallback};
}
constexpr Precondition two_ranks(std::string_view fallback) {
  return {[](const CallProperties& s, const Tuning&) { return s.ranks == 2; }, "two ranks", fallback};
}
constexpr bool is_power(int count, int base) {
  return count == 1 || (count % base == 0 && is_power(count / base, base));
}

constexpr Precondition power_of_two{
    [](const CallProperties& s, const Tuning&) { return is_power(s.ranks, 2); }, "a power of two of ranks",
    "bruck"};
constexpr Precondition power_of_ports{
    [](const CallProperties& s, const Tuning& t) { return is_power(s.ranks, t.ports + 1); },
    "a power of ports + 1 of ranks", "bruck"};
constexpr Precondition even_ranks{[](const CallProperties& s, const Tuning&) { return s.ranks % 2 == 0; },
                                  "an even number of ranks", "ring"};
constexpr Precondition regular{
    [](const CallProperties& s, const Tuning&) { return is_power(s.ranks, 2) && s.equal_blocks; },
    "a power of two of ranks, and equal blocks", "recursive-doubling"};
constexpr Precondition multicast{[](const CallProperties& s, const Tuning&) { return s.multicast; },
                                 "several nodes at one site, and machine.multicast with RDMA", "default",
                                 true};
constexpr Precondition two_levels{[](const CallProperties& s, const Tuning&) { return s.two_levels; },
                                  "several nodes, some with several ranks", "default", true};
constexpr Precondition levels_in_order{
    [](const CallProperties& s, const Tuning&) { return s.two_levels && s.consecutive; },
    "several nodes, some with several ranks, and each node's ranks consecutive", "default", true};
constexpr Precondition levels_keep_order{
    [](const CallProperties& s, const Tuning&) { return s.two_levels && (s.consecutive || s.commutative); },
    "several nodes, some with several ranks, and consecutive ranks or a commutative operator", "default",
    true};

constexpr Precondition shared_in_order{
    [](const CallProperties& s, const Tuning&) { return s.shares_nodes && (s.consecutive || s.commutative); },
    "ranks that share a node, and consecutive ranks or a commutative operator", "default"};

constexpr Precondition in_memory{[](const CallProperties& s, const Tuning&) { return s.shares_memory; },
                                 "ranks that share a node's memory", "default", true};
constexpr Precondition commutes_in_memory{
    [](const CallProperties& s, const Tuning&) { return s.shares_memory && s.commutative; },
    "ranks that share a node's memory, and a commutative operator", "default", true};

constexpr Precondition sites{[](const CallProperties& s, const Tuning&) { return s.several_sites; },
                             "several sites", "default", true};
constexpr Precondition sites_and_equal_blocks{
    [](const CallProperties& s, const Tuning&) { return s.several_sites && s.equal_blocks; },
    "several sites, and equal blocks", "wide-area", true};
constexpr Precondition one_fabric(OffloadDecision (*consult)(const Communicator&, const Call&)) {
  return {[](const CallProperties& s, const Tuning&) { return s.several_nodes && !s.several_sites; },
          "several nodes, all at one site", "default", true, consult};
}
/// NCCL runs its own before any precondition is asked.
constexpr Precondition nccl{[](const CallProperties&, const Tuning&) { return false; }, "mpi.library nccl",
                            "default"};
constexpr Precondition switches = one_fabric(consult_switches);
constexpr Precondition a_plan = one_fabric(consult_planner);

constexpr TuningDefaults segmented{.segment = Bytes()};
constexpr TuningDefaults segmented_by_size{.segment = TuningDefaults::by_size};
constexpr TuningDefaults pipelined{.segment = kibibytes(64)};
constexpr TuningDefaults multi_port{.ports = TuningDefaults::all_rails};
constexpr TuningDefaults radix_or_ports{.radix = 2, .ports = 0};

/// An Algorithm as a constant.
struct Line {
  Collective operation;
  std::string_view name;
  Task (*run)(Communicator comm, Call call);
  std::string_view summary;
  TuningDefaults takes;
  Precondition needs;
  AlgorithmTraits traits;

  explicit operator Algorithm() const { return {operation, name, run, summary, takes, needs, traits}; }
};

// clang-format off
constexpr auto table = std::to_array<Line>({
  {barrier, "dissemination", dissemination_barrier, "Round k signals the ranks j radix^k ahead", {.radix = 2}},
  {barrier, "bruck", dissemination_barrier, "Open MPI's name for dissemination"},
  {barrier, "linear", linear_barrier, "All signal rank 0, which releases them"},
  {barrier, "double-ring", double_ring_barrier, "A token goes twice around the ring"},
  {barrier, "recursive-doubling", recursive_doubling_barrier, "log2 P exchanges"},
  {barrier, "tree", tree_barrier, "Up a binomial tree and down again"},
  {barrier, "two-ranks", dissemination_barrier, "One exchange", {}, two_ranks("dissemination"), {.is_for_two_ranks = true}},
  {barrier, "hardware", by_multicast, "The switches combine the arrivals and multicast the release", {}, multicast},
  {barrier, "node-aware", node_aware, "Within each node, among the leaders, then a bcast", {}, two_levels},
  {barrier, "wide-area", wide_area, "Within each site, then every site signals every other", {}, sites, {.spans_sites = true}},
  {barrier, "in-network", in_network, "The switches combine the arrivals", {}, switches},
  {barrier, "hybrid", hybrid, "Switches, hosts or both, whichever is fastest", {}, a_plan},

  {bcast, "binomial", binomial_bcast, "A binomial tree, largest subtree first", segmented, {}, {.has_nearest_first = true}},
  {bcast, "linear", linear_bcast, "The root sends to all at once"},
  {bcast, "pipeline", chain_bcast, "One chain of all ranks; it gains only with a segment size", segmented},
  {bcast, "chain", chain_bcast, "radix chains that start at the root", {Bytes(), 4}, {}, {.allows_radix_one = true}},
  {bcast, "binary-tree", binary_tree_bcast, "A tree with radix children at each rank", {Bytes(), 2}},
  {bcast, "split-binary-tree", split_binary_tree_bcast, "A half down each subtree; then pairs swap", segmented},
  {bcast, "knomial", knomial_bcast, "A k-nomial tree", {Bytes(), 4}},
  {bcast, "double-binary-tree", double_binary_tree_bcast, "A half down each of two interlocking trees", pipelined},
  {bcast, "scatter-allgather", scatter_allgather_bcast, "A binomial scatter, then recursive doubling"},
  {bcast, "scatter-ring-allgather", scatter_ring_allgather_bcast, "A binomial scatter, then a ring"},
  {bcast, "hardware", by_multicast, "When all are ready, the switches multicast the data", {}, multicast},
  {bcast, "node-aware", node_aware, "Among the leaders, then within each node", {}, two_levels},
  {bcast, "shared-buffer", shared_buffer, "node-aware, and each node's ranks read what its leader has written once; on one node too", {}, in_memory},
  {bcast, "han", han, "node-aware in segments, with both levels at work at once", pipelined, two_levels},
  {bcast, "wide-area", wide_area, "The root sends to each other site, then within the sites", {}, sites, {.spans_sites = true}},
  {bcast, "segmented-wide-area", wide_area, "wide-area in segments, which other sites relay", segmented_by_size, sites, {.spans_sites = true}},
  {bcast, "in-network", in_network, "Up the switches' tree, and down to all", {}, switches},
  {bcast, "hybrid", hybrid, "Switches, hosts or both, whichever is fastest", {}, a_plan},
  {bcast, "ring", nullptr, "A pipeline along each of NCCL's rings", {}, nccl, {.is_nccls = true}},

  {reduce, "binomial", knomial_reduce, "A binomial tree", segmented},
  {reduce, "linear", linear_reduce, "The root receives from each in turn"},
  {reduce, "pipeline", chain_reduce, "One chain of all ranks; it gains only with a segment size", segmented},
  {reduce, "chain", chain_reduce, "radix chains that end at the root", {Bytes(), 4}, {}, {.allows_radix_one = true}},
  {reduce, "binary-tree", binary_tree_reduce, "A tree with radix children at each rank", {Bytes(), 2}, commutative("in-order-binary-tree")},
  {reduce, "in-order-binary-tree", in_order_binary_tree_reduce, "A binary tree that keeps rank order", segmented},
  {reduce, "knomial", knomial_reduce, "A k-nomial tree", {Bytes(), 4}},
  {reduce, "double-binary-tree", double_binary_tree_reduce, "A half up each of two interlocking trees", pipelined, commutative("in-order-binary-tree")},
  {reduce, "rabenseifner", rabenseifner_reduce, "Recursive halving, then a binomial gather"},
  {reduce, "node-aware", node_aware, "Within each node, then among the leaders", {}, levels_keep_order},
  {reduce, "shared-buffer", shared_buffer, "node-aware, up a tree of shared buffers in each node; on one node too", {}, commutes_in_memory},
  {reduce, "han", han, "node-aware in segments, with both levels at work at once", pipelined, levels_keep_order},
  {reduce, "wide-area", wide_area, "Within each site, then each sends to the root", {}, sites, {.spans_sites = true}},
  {reduce, "segmented-wide-area", wide_area, "wide-area in segments, which other sites relay", segmented_by_size, sites, {.spans_sites = true}},
  {reduce, "in-network", in_network, "The switches reduce", {}, switches},
  {reduce, "hybrid", hybrid, "Switches, hosts or both, whichever is fastest", {}, a_plan},
  {reduce, "ring", nullptr, "A pipeline along each of NCCL's rings", {}, nccl, {.is_nccls = true}},

  {allreduce, "recursive-doubling", recursive_doubling_allreduce, "log2 P exchanges of the whole vector"},
  {allreduce, "linear", linear_allreduce, "A linear reduce, then a linear bcast"},
  {allreduce, "reduce-bcast", reduce_bcast_allreduce, "A reduce, then a bcast; Open MPI's nonoverlapping"},
  {allreduce, "binomial", binomial_allreduce, "Up a binomial tree and down another; libnbc's"},
  {allreduce, "ring", ring_allreduce, "Reduce-scatter, then allgather: 2(P - 1) steps of one block", {}, commutative("recursive-doubling")},
  {allreduce, "segmented-ring", ring_allreduce, "A ring that reduces one segment of each block at a time", {.segment = mebibytes(1)}, commutative("recursive-doubling")},
  {allreduce, "rabenseifner", rabenseifner_allreduce, "Recursive halving, then recursive doubling"},
  {allreduce, "double-binary-tree", double_binary_tree_allreduce, "A half up and down each of two interlocking trees", pipelined, commutative("recursive-doubling")},
  {allreduce, "node-aware", node_aware, "A reduce in each node, an allreduce among the leaders, a bcast", {}, levels_keep_order},
  {allreduce, "node-trees", node_trees_allreduce, "node-aware, with k-nomial trees in each node; on one node too", {.radix = 2}, shared_in_order},
  {allreduce, "shared-buffer", shared_buffer, "node-aware, through shared buffers in each node; on one node too", {}, commutes_in_memory},
  {allreduce, "han", han, "In segments: a reduce in each node, a reduce and a bcast among the leaders, a bcast", pipelined, levels_keep_order},
  {allreduce, "wide-area", wide_area, "A reduce in each site, an exchange among all sites, a bcast", {}, sites, {.spans_sites = true}},
  {allreduce, "segmented-wide-area", wide_area, "wide-area in segments, which other sites relay", segmented_by_size, sites, {.spans_sites = true}},
  {allreduce, "in-network", in_network, "The switches reduce, and return the result to all", {}, switches},
  {allreduce, "hybrid", hybrid, "Switches, hosts or both, whichever is fastest", {}, a_plan},
  {allreduce, "tree", nullptr, "A chain in each node, and two binary trees over the nodes", {}, nccl, {.is_nccls = true}},
  {allreduce, "nvls", nullptr, "The GPUs' switch reduces and multicasts; between nodes, the network's switches", {}, nccl, {.is_nccls = true}},
  {allreduce, "nvls-tree", nullptr, "nvls in each node, and two binary trees over the nodes", {}, nccl, {.is_nccls = true}},
  {allreduce, "collnet-chain", nullptr, "A chain in each node, and the network's switches", {}, nccl, {.is_nccls = true}},
  {allreduce, "collnet-direct", nullptr, "A scatter to the GPUs that have NICs, the network's switches, and a gather", {}, nccl, {.is_nccls = true}},

  {scan, "recursive-doubling", recursive_doubling_scan, "log2 P exchanges"},
  {scan, "linear", linear_scan, "From each rank to the next"},
  {scan, "node-aware", node_aware_scan, "Within each node, among the leaders, then a bcast", {}, levels_in_order},
  {scan, "wide-area", wide_area, "Within each site, whose total goes to all later ones", {}, sites, {.spans_sites = true}},
  {scan, "segmented-wide-area", wide_area, "wide-area in segments", segmented_by_size, sites, {.spans_sites = true}},

  {reduce_scatter, "butterfly", butterfly_reduce_scatter, "Halving with the nearest rank first, then a swap"},
  {reduce_scatter, "recursive-halving", recursive_halving_reduce_scatter, "Halving with the farthest rank first", {}, commutative("butterfly")},
  {reduce_scatter, "recursive-doubling", recursive_doubling_reduce_scatter, "log2 P exchanges of nearly the whole vector"},
  {reduce_scatter, "noncommutative", noncommutative_reduce_scatter, "A local shuffle, then halving", {}, regular},
  {reduce_scatter, "ring", ring_reduce_scatter, "P - 1 steps of one block", {}, commutative("butterfly")},
  {reduce_scatter, "pairwise", pairwise_reduce_scatter, "Each block goes straight to its owner", {}, commutative("butterfly")},
  {reduce_scatter, "linear", linear_reduce_scatter, "A reduce, then a linear scatter; Open MPI's non-overlapping"},
  {reduce_scatter, "node-aware", node_aware, "A reduce in each node, among the leaders, a scatter", {}, levels_in_order},
  {reduce_scatter, "wide-area", wide_area, "A reduce in each site, an exchange of shares, a scatter", {}, sites, {.spans_sites = true}},
  {reduce_scatter, "segmented-wide-area", wide_area, "wide-area, a segment of each block at a time", segmented_by_size, sites_and_equal_blocks, {.spans_sites = true}},
  {reduce_scatter, "in-network", in_network, "The switches reduce, and return each block to its owner", {}, switches},
  {reduce_scatter, "pat", nullptr, "A binomial tree for each block, with shared messages", {}, nccl, {.is_nccls = true}},

  {reduce_scatter_block, "butterfly", butterfly_reduce_scatter, "Halving with the nearest rank first, then a swap"},
  {reduce_scatter_block, "recursive-halving", recursive_halving_reduce_scatter, "Halving with the farthest rank first", {}, commutative("butterfly")},
  {reduce_scatter_block, "recursive-doubling", recursive_doubling_reduce_scatter, "log2 P exchanges of nearly the whole vector"},
  {reduce_scatter_block, "noncommutative", noncommutative_reduce_scatter, "A local shuffle, then halving", {}, regular},
  {reduce_scatter_block, "ring", ring_reduce_scatter, "P - 1 steps of one block", {}, commutative("butterfly")},
  {reduce_scatter_block, "pairwise", pairwise_reduce_scatter, "Each block goes straight to its owner", {}, commutative("butterfly")},
  {reduce_scatter_block, "linear", linear_reduce_scatter, "A reduce, then a linear scatter"},
  {reduce_scatter_block, "node-aware", node_aware, "A reduce in each node, among the leaders, a scatter", {}, levels_in_order},
  {reduce_scatter_block, "wide-area", wide_area, "A reduce in each site, an exchange of shares, a scatter", {}, sites, {.spans_sites = true}},
  {reduce_scatter_block, "segmented-wide-area", wide_area, "wide-area, a segment of each block at a time", segmented_by_size, sites, {.spans_sites = true}},
  {reduce_scatter_block, "in-network", in_network, "The switches reduce, and return each block to its owner", {}, switches},
  {reduce_scatter_block, "pat", nullptr, "A binomial tree for each block, with shared messages", {}, nccl, {.is_nccls = true}},

  {gather, "binomial", knomial_gather, "A binomial tree"},
  {gather, "linear", linear_gather, "The root receives from each in turn"},
  {gather, "linear-nonblocking", nonblocking_gather, "The root posts every receive, then waits for all"},
  {gather, "linear-sync", linear_sync_gather, "The root calls on each in turn, and waits for its first segment", segmented},
  {gather, "knomial", knomial_gather, "A tree of radix ports + 1 by RDMA, or of a given radix by messages", {.radix = 0, .ports = TuningDefaults::all_rails}},
  {gather, "direct", nonblocking_gather, "Each rank writes to the root by RDMA, over its ports", multi_port},
  {gather, "node-aware", node_aware_gather, "Within each node, then among the leaders", {}, two_levels},
  {gather, "shared-buffer", shared_buffer, "node-aware, and each leader reads its node's blocks from shared buffers; on one node too", {}, in_memory},
  {gather, "wide-area", wide_area, "Within each site, then one message from each", {}, sites, {.spans_sites = true}},
  {gather, "segmented-wide-area", wide_area, "wide-area, a segment of each block at a time", segmented_by_size, sites, {.spans_sites = true}},

  {gatherv, "linear", linear_gather, "The root receives from each in turn"},
  {gatherv, "linear-nonblocking", nonblocking_gather, "The root posts every receive, then waits for all"},
  {gatherv, "wide-area", wide_area, "Within each site, then one message from each", {}, sites, {.spans_sites = true}},

  {scatter, "binomial", knomial_scatter, "A binomial tree"},
  {scatter, "linear", linear_scatter, "The root sends to each in turn"},
  {scatter, "linear-nonblocking", nonblocking_scatter, "The root posts a window of sends at a time; by default all", {.window = 0}},
  {scatter, "knomial", knomial_scatter, "A tree of radix ports + 1 by RDMA, or of a given radix by messages", {.radix = 0, .ports = TuningDefaults::all_rails}},
  {scatter, "direct", nonblocking_scatter, "The root writes by RDMA to as many ranks at once as it has ports", multi_port},
  {scatter, "node-aware", node_aware_scatter, "Among the leaders, then within each node", {}, two_levels},
  {scatter, "wide-area", wide_area, "One message to each site, then within the sites", {}, sites, {.spans_sites = true}},
  {scatter, "segmented-wide-area", wide_area, "wide-area, a segment of each block at a time", segmented_by_size, sites, {.spans_sites = true}},

  {scatterv, "linear", linear_scatter, "The root sends to each in turn"},
  {scatterv, "linear-nonblocking", nonblocking_scatter, "The root posts a window of sends at a time; by default all", {.window = 0}},
  {scatterv, "wide-area", wide_area, "One message to each site, then within the sites", {}, sites, {.spans_sites = true}},

  {allgather, "ring", ring_allgather, "P - 1 steps of one block", segmented},
  {allgather, "bruck", bruck_allgather, "Distances grow by the radix, or by RDMA by ports + 1; then a rotation", radix_or_ports},
  {allgather, "recursive-doubling", recursive_doubling_allgather, "log2 P exchanges that double in size", {}, power_of_two},
  {allgather, "neighbour-exchange", neighbour_exchange_allgather, "P/2 exchanges of two blocks", {}, even_ranks},
  {allgather, "two-ranks", ring_allgather, "One exchange", {}, two_ranks("ring"), {.is_for_two_ranks = true}},
  {allgather, "linear", linear_allgather, "A linear gather, then a linear bcast"},
  {allgather, "linear-nonblocking", direct_allgather, "Each rank sends to every other at once; libnbc's", {}, {}, {.is_unthrottled = true}},
  {allgather, "direct", direct_allgather, "Each rank writes to every other by RDMA, over its ports", multi_port},
  {allgather, "standard-exchange", standard_exchange_allgather, "Exchanges by RDMA in groups of ports + 1", multi_port, power_of_ports},
  {allgather, "node-aware", node_aware, "A gather in each node, an allgather among the leaders, a bcast", {}, two_levels},
  {allgather, "node-trees", node_trees_allgather, "node-aware, with k-nomial trees in each node; on one node too", {.radix = 2}, shared_in_order},
  {allgather, "shared-buffer", shared_buffer, "node-aware, through shared buffers in each node; on one node too", {}, in_memory},
  {allgather, "smp-direct", smp_direct_allgather, "node-aware, with direct among the leaders", multi_port},
  {allgather, "smp-bruck", smp_bruck_allgather, "node-aware, with multi-port bruck among the leaders", multi_port},
  {allgather, "wide-area", wide_area, "A gather in each site, an exchange among all sites, a bcast", {}, sites, {.spans_sites = true}},
  {allgather, "segmented-wide-area", wide_area, "wide-area, a segment of each block at a time", segmented_by_size, sites, {.spans_sites = true}},
  {allgather, "in-network", in_network, "The switches join the blocks, and return them to all", {}, switches},
  {allgather, "pat", nullptr, "A binomial tree for each block, with shared messages", {}, nccl, {.is_nccls = true}},

  {allgatherv, "ring", ring_allgather, "P - 1 steps of one block", segmented},
  {allgatherv, "bruck", bruck_allgather, "Distances grow by the radix, or by RDMA by ports + 1; then a rotation", radix_or_ports},
  {allgatherv, "recursive-doubling", recursive_doubling_allgather, "log2 P exchanges that double in size", {}, power_of_two},
  {allgatherv, "neighbour-exchange", neighbour_exchange_allgather, "P/2 exchanges of two blocks", {}, even_ranks},
  {allgatherv, "two-ranks", ring_allgather, "One exchange", {}, two_ranks("ring"), {.is_for_two_ranks = true}},
  {allgatherv, "gather-bcast", gather_bcast_allgather, "A gatherv, then a bcast; Open MPI's default"},
  {allgatherv, "linear-nonblocking", direct_allgather, "Each rank sends to every other at once; libnbc's", {}, {}, {.is_unthrottled = true}},
  {allgatherv, "direct", direct_allgather, "Each rank writes to every other by RDMA, over its ports", multi_port},
  {allgatherv, "wide-area", wide_area, "A gather in each site, an exchange among all sites, a bcast", {}, sites, {.spans_sites = true}},
  {allgatherv, "in-network", in_network, "The switches join the blocks, and return them to all", {}, switches},

  {alltoall, "pairwise", pairwise_alltoall, "P - 1 steps; step k sends to r + k and receives from r - k"},
  {alltoall, "linear", batched_alltoall, "Posts every receive and send, then waits for all", {}, {}, {.is_unthrottled = true}},
  {alltoall, "scattered", batched_alltoall, "Posts a window of receives and sends, waits, and goes on", {.window = 32}},
  {alltoall, "linear-sync", linear_sync_alltoall, "Keeps a window of receives and sends outstanding; by default all", {.window = 0}, {}, {.is_unthrottled = true}},
  {alltoall, "bruck", bruck_alltoall, "A step for each digit in the radix, or by RDMA in ports + 1", radix_or_ports},
  {alltoall, "two-ranks", pairwise_alltoall, "One exchange", {}, two_ranks("pairwise"), {.is_for_two_ranks = true}},
  {alltoall, "direct", batched_alltoall, "Each rank writes to every other by RDMA, over its ports", multi_port},
  {alltoall, "node-aware", node_aware_alltoall, "A gather in each node, an alltoall among the leaders, a scatter", {}, two_levels},
  {alltoall, "wide-area", wide_area, "One message from each rank to each other site, then within the sites", {}, sites, {.spans_sites = true}},
  {alltoall, "segmented-wide-area", wide_area, "wide-area, a segment of each block at a time", segmented_by_size, sites, {.spans_sites = true}},

  {alltoallv, "pairwise", pairwise_alltoall, "P - 1 steps; step k sends to r + k and receives from r - k"},
  {alltoallv, "linear", batched_alltoall, "Posts every receive and send, then waits for all"},
  {alltoallv, "scattered", batched_alltoall, "Posts a window of receives and sends, waits, and goes on", {.window = 32}},
  {alltoallv, "wide-area", wide_area, "Each block goes straight to its owner", {}, sites, {.spans_sites = true}},
});
// clang-format on

static_assert(std::ranges::is_sorted(table, {}, &Line::operation));
static_assert(std::ranges::is_sorted(collective_traits, {}, &CollectiveTraits::operation));

}  // namespace

std::vector<std::string_view> TuningDefaults::not_among(const TuningDefaults& other) const {
  std::vector<std::string_view> names;
  for (const auto& [name, only_here] : {std::pair("segment", segment && !other.segment),
                                        {"radix", radix && !other.radix},
                                        {"window", window && !other.window},
                                        {"ports", ports && !other.ports}}) {
    if (only_here) {
      names.emplace_back(name);
    }
  }
  return names;
}

const std::vector<Algorithm>& built_in_algorithms() {
  static const std::vector<Algorithm> all(table.begin(), table.end());
  return all;
}

}  // namespace hopcast
