// The checker's proofs of NCCL's algorithms, over the shapes of nodes and the ways to cut a vector.

#include "protocols/nccl/tuning.hpp"
#include "protocols/tests/proof.hpp"
#include "protocols/tests/support.hpp"
#include "topologies/shapes/shapes.hpp"

namespace hopcast {
namespace {

/// H100s on a rail-optimised tree of switches that aggregate.
Machine gpu_machine(int nodes, int gpus, int rails) {
  Machine machine = loggp_machine(nodes);
  machine.ranks_per_node = gpus;
  machine.rails = rails;
  machine.node.gpu = gpu_types()[1].gpu;
  machine.node.gpu->per_node = gpus;
  machine.fabric =
      std::make_shared<Fabric>(make_fat_tree({.radix = 8, .rail_optimised = true}, nodes, rails), rails);
  machine.link.rate = parse_rate("400Gb/s");
  machine.link.mtu = kibibytes(4);
  machine.in_network = {.streaming = Streaming{}};
  return machine;
}

/// Returns what ran.
AlgorithmUse prove_on_gpus(const Machine& machine, const NcclSettings& nccl, const CollectiveSpec& spec,
                           const Group& members) {
  World world(machine, {.nccl = nccl});
  return prove(world, spec, members);
}

/// From NCCL's manual, for equal nodes.
bool nccl_can_run(NcclAlgorithm algorithm, int nodes, int gpus, int rails) {
  const bool has_two_heads = gpus > 1 && (nodes == 1 || rails > 1);
  switch (algorithm) {
    case NcclAlgorithm::nvls:
      return has_two_heads;
    case NcclAlgorithm::nvls_tree:
      return has_two_heads && nodes > 1;
    case NcclAlgorithm::collnet_chain:
    case NcclAlgorithm::collnet_direct:
      return nodes > 1;
    case NcclAlgorithm::pat:
      return gpus == 1;
    default:
      return true;
  }
}

std::vector<std::pair<Collective, NcclAlgorithm>> nccl_kernels() {
  using enum Collective;
  std::vector<std::pair<Collective, NcclAlgorithm>> all;
  for (const Collective operation :
       {allreduce, allgather, reduce_scatter, reduce_scatter_block, bcast, reduce}) {
    for (const NcclAlgorithm algorithm : nccl_algorithms(operation)) {
      all.emplace_back(operation, algorithm);
    }
  }
  return all;
}

class EveryNcclAlgorithm : public testing::TestWithParam<std::pair<Collective, NcclAlgorithm>> {
 protected:
  /// From one element to several chunks of each channel. 37 and 100,003 are prime.
  CollectiveSpec pick_call(int ranks) {
    const auto [operation, algorithm] = GetParam();
    const std::int64_t elements = std::array{1, 37, 100'003, 3'000'000}.at(random_.below(4));
    const bool is_divided = operation == Collective::reduce_scatter;
    CollectiveSpec spec{.operation = operation,
                        .size = Bytes(4) * (is_divided ? elements * ranks : elements),
                        .root = has_root(operation) ? random_.below(ranks) : 0,
                        .element = Bytes(4)};
    spec.wish.algorithm = &find_algorithm(operation, name_of(algorithm));
    return spec;
  }

  NcclSettings pick_settings() {
    NcclSettings nccl{.pxn = random_.below(2) == 0, .exact = random_.below(4) == 0};
    if (GetParam().second == NcclAlgorithm::ring || GetParam().second == NcclAlgorithm::tree) {
      nccl.protocol = static_cast<NcclProtocol>(random_.below(3));
    }
    if (random_.below(2) == 0) {
      nccl.channels = 1 + random_.below(5);
    }
    nccl.exact = nccl.exact && nccl.protocol != NcclProtocol::ll;  // it has too many chunks
    return nccl;
  }

  RandomStream random_{1};
};
INSTANTIATE_TEST_SUITE_P(, EveryNcclAlgorithm, testing::ValuesIn(nccl_kernels()), [](const auto& each) {
  std::string name = fmt::format("{}_{}", name_of(each.param.first), name_of(each.param.second));
  std::ranges::replace(name, '-', '_');
  return name;
});

TEST_P(EveryNcclAlgorithm, IsCorrectOnEqualNodes) {
  const NcclAlgorithm algorithm = GetParam().second;
  for (int nodes = 1; nodes <= (is_sanitized ? 3 : 9) && !HasFailure(); ++nodes) {
    for (const auto& [gpus, rails] : {std::pair(1, 1), {1, 2}, {2, 2}, {3, 1}, {4, 2}, {5, 5}}) {
      if (const int ranks = nodes * gpus; ranks > 1) {
        const CollectiveSpec spec = pick_call(ranks);
        SCOPED_TRACE(fmt::format("{} x {} GPUs, {} rails, {}", nodes, gpus, rails, spec.size));
        const AlgorithmUse use =
            prove_on_gpus(gpu_machine(nodes, gpus, rails), pick_settings(), spec, Group::range(0, ranks));
        EXPECT_EQ(use.algorithm == name_of(algorithm), nccl_can_run(algorithm, nodes, gpus, rails))
            << use.fallback;
      }
    }
  }
}

TEST_P(EveryNcclAlgorithm, IsCorrectAmongAnyGpusInAnyOrder) {
  for (int ranks = 2; ranks <= (is_sanitized ? 6 : 16) && !HasFailure(); ++ranks) {
    Machine machine = gpu_machine(5, 4, 4);
    machine.node.gpu->interconnect = static_cast<GpuInterconnect>(random_.below(3));
    std::vector<int> members = random_.permutation(machine.ranks());
    members.resize(ranks);
    SCOPED_TRACE(testing::PrintToString(members));
    const AlgorithmUse use = prove_on_gpus(machine, pick_settings(), pick_call(ranks), Group::of(members));
    EXPECT_EQ(use.algorithm == name_of(GetParam().second), use.fallback.empty());
  }
}

TEST(NcclTuning, HasNcclsLatenciesForEightGpus) {
  // NCCL prints these in its table of latencies: a base of 6.6, 14 or 8.4 us, and 14 hops of 0.6, 1.9 or 3.4.
  const Machine machine = gpu_machine(1, 8, 8);
  const Group all = Group::range(0, 8);
  const NcclSettings settings;
  const NcclTopology topology(all, machine, GpuLinks(machine), settings);
  for (int protocol = 0; const double expected : {15.0, 40.6, 56.0}) {
    EXPECT_NEAR(NcclTuning(topology, settings)
                    .estimate(Collective::allreduce, NcclAlgorithm::ring,
                              static_cast<NcclProtocol>(protocol++), Bytes()),
                expected, 1e-9);
  }
}

TEST(NcclTopology, NoNodeHasChildrenInBothTreesButTheFirst) {
  for (int nodes = 2; nodes <= 33; ++nodes) {
    const Machine machine = gpu_machine(nodes, 1, 1);
    const Group all = Group::range(0, nodes);
    const NcclSettings settings;
    const NcclTopology topology(all, machine, GpuLinks(machine), settings);
    for (int node = nodes % 2; node < nodes; ++node) {
      EXPECT_TRUE(topology.node_tree(node, false).children.empty() ||
                  topology.node_tree(node, true).children.empty())
          << node << " of " << nodes;
    }
  }
}

}  // namespace
}  // namespace hopcast
