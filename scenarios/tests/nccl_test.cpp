#include <regex>

#include "scenarios/format/scenario.hpp"
#include "scenarios/tests/gpu_support.hpp"
#include "scenarios/tuning/tuner.hpp"

namespace hopcast {
namespace {

using testing::Contains;
using testing::DoubleNear;
using testing::StartsWith;

double bus_bandwidth(std::string_view operation, std::string_view algorithm, std::string_view size,
                     const Settings& settings) {
  return result_of(collective_json(operation, algorithm, size), settings).bandwidths.value().bus;
}

auto within(double fraction, double of) { return DoubleNear(of, fraction * of); }

/// The bytes that the links carry into every part whose name has `place`.
std::int64_t bytes_into(std::string_view place, const std::string& workload, const Settings& settings) {
  const Result result = run(scenario_of(workload, settings), 1, {.links = true}).at(0);
  const std::vector<std::string> sizes = column(result.links, "bytes");
  std::int64_t bytes = 0;
  for (auto size = sizes.begin(); const std::string& to : column(result.links, "to")) {
    bytes += to.find(place) == std::string::npos ? 0 : std::stoll(*size);
    ++size;
  }
  return bytes;
}

TEST(Nccl, AShortRingPaysItsLaunchAndEachHop) {
  const Settings costs{{"machine.node.gpu.link_latency", "1us"},
                       {"mpi.nccl.protocol", "simple"},
                       {"mpi.nccl.simple", R"({"start": "7us", "step": "2us"})"}};
  EXPECT_NEAR(result_of(collective_json("allreduce", "ring", "32B"), ideal_gpus(1, 8) + costs).time_us,
              7 + 14 * 3, 0.01);
  EXPECT_NEAR(result_of(collective_json("allgather", "ring", "4B"), ideal_gpus(1, 8) + costs).time_us,
              7 + 7 * 3, 0.01);
  // A tree's chain goes up and comes down.
  EXPECT_NEAR(result_of(collective_json("allreduce", "tree", "32B"), ideal_gpus(1, 4) + costs).time_us,
              7 + 6 * 3, 0.01);
}

TEST(Nccl, ALongRingFillsTheLinksButForTheProtocolsFlags) {
  for (const auto& [protocol, payload] : {std::pair("simple", 1.0), {"ll128", 120.0 / 128}, {"ll", 0.5}}) {
    for (const char* operation : {"allreduce", "allgather", "reduce-scatter-block", "bcast", "reduce"}) {
      EXPECT_THAT(bus_bandwidth(operation, "ring", "8GiB",
                                ideal_gpus(1, 8) + Settings{{"mpi.nccl.protocol", protocol}}),
                  within(0.03, 100 * payload))
          << operation << " " << protocol;
    }
  }
}

TEST(Nccl, BandwidthsAreThoseOfNcclTests) {
  const double size = 1 << 20;
  for (const auto& [operation, whole, factor] : {std::tuple("allreduce", size, 2 * 3 / 4.0),
                                                 {"allgather", 4 * size, 3 / 4.0},
                                                 {"alltoall", 4 * size, 3 / 4.0},
                                                 {"bcast", size, 1.0}}) {
    const Result result = result_of(collective_json(operation, "default", "1MiB"), ideal_gpus(1, 4));
    EXPECT_DOUBLE_EQ(result.bandwidths.value().algorithm, whole / result.time_us / 1e3) << operation;
    EXPECT_DOUBLE_EQ(result.bandwidths.value().bus, factor * whole / result.time_us / 1e3) << operation;
  }
  EXPECT_FALSE(result_of(collective_json("allreduce", "default")).bandwidths);
}

TEST(Nccl, RingsUseTheNicOfEachGpuInTheJob) {
  for (const int gpus : {1, 2, 4, 8}) {
    EXPECT_THAT(bus_bandwidth("allreduce", "ring", "1GiB",
                              ideal_gpus(4, 8) + Settings{{"machine.ranks_per_node", std::to_string(gpus)}}),
                within(0.05, 10.0 * gpus));
  }
  EXPECT_THAT(bus_bandwidth("allreduce", "ring", "1GiB", ideal_gpus(4, 8) + Settings{{"machine.rails", "2"}}),
              within(0.05, 20));
}

TEST(Nccl, AMeshGivesEachPairOneLinkAndPcieGivesEachGpuOne) {
  for (const int gpus : {2, 4, 8}) {
    EXPECT_THAT(bus_bandwidth("allreduce", "ring", "8GiB",
                              ideal_gpus(1, gpus) + Settings{{"machine.node.gpu.interconnect", "mesh"}}),
                within(0.07, 100.0 * (gpus - 1)));
  }
  // Between nodes too, the rings do not ask more of a link than it has.
  for (const int nodes : {2, 3}) {
    EXPECT_GT(bus_bandwidth("allreduce", "ring", "8GiB",
                            on_gpu_preset("dgx-h100", nodes) + Settings{{"machine.node.gpu", "mi300x"}}),
              0.9 * 7 * 48);
  }
  const Settings pcie{{"machine.node.gpu.interconnect", "pcie"}, {"machine.node.gpu.pcie_rate", "20GB/s"}};
  EXPECT_THAT(bus_bandwidth("allreduce", "ring", "1GiB", ideal_gpus(1, 4) + pcie), within(0.03, 20));
}

TEST(Nccl, NvlsSendsEachVectorOnceAndEachPartOnceMore) {
  // Each GPU's link carries S + S/n, against a ring's 2S(n - 1)/n.
  const Settings node = ideal_gpus(1, 8) + Settings{{"machine.node.gpu.multicast_efficiency", "1"}};
  EXPECT_THAT(bus_bandwidth("allreduce", "nvls", "8GiB", node), within(0.05, 100 * (14.0 / 8) / (9.0 / 8)));
}

TEST(Nccl, UnequalSendsShareTheLinkOfTheirReceiver) {
  // 100 and 300 MB share 100 GB/s until the first has ended, at 2 ms. The other pair is not slowed.
  const std::string program = R"({"type": "program", "steps": [
    {"type": "isend", "ranks": [1], "to": 0, "size": "100MB"}, {"type": "irecv", "ranks": [0], "from": 1, "size": "100MB"},
    {"type": "isend", "ranks": [2], "to": 0, "size": "300MB"}, {"type": "irecv", "ranks": [0], "from": 2, "size": "300MB"},
    {"type": "isend", "ranks": [3], "to": 4, "size": "100MB"}, {"type": "irecv", "ranks": [4], "from": 3, "size": "100MB"},
    {"type": "wait"}]})";
  std::vector<double> ends;
  std::ranges::transform(
      column(run(scenario_of(program, ideal_gpus(1, 5)), 1, {.ranks = true}).at(0).ranks, "time_us"),
      std::back_inserter(ends), [](const std::string& end) { return std::stod(end); });
  EXPECT_THAT(ends, ElementsAre(within(0.02, 4000), within(0.1, 2000), within(0.02, 4000), within(0.02, 1000),
                                within(0.02, 1000)));
}

TEST(Nccl, ADomainOfSeveralNodesNeedsNoNic) {
  const std::string allreduce = collective_json("allreduce", "ring", "64MiB");
  EXPECT_EQ(bytes_into("PCIe", allreduce, on_gpu_preset("gb200-nvl72", 18)), 0);
  EXPECT_GT(bytes_into("PCIe", allreduce, on_gpu_preset("gb200-nvl72", 36)), 0);
}

TEST(Nccl, PxnKeepsAnAlltoallOffTheSpines) {
  const std::string alltoall = collective_json("alltoall", "default", "1MiB");
  const Settings machine = on_gpu_preset("dgx-h100", 4);
  EXPECT_EQ(bytes_into("spine", alltoall, machine), 0);
  // Each of 32 GPUs sends to 7 other rails on 3 other nodes.
  EXPECT_EQ(bytes_into("spine", alltoall, machine + Settings{{"mpi.nccl.pxn", "false"}}), 32 * 7 * 3 << 20);
}

TEST(Nccl, ChoosesByItsSizeAndItsVersion) {
  const auto choice = [](const char* operation, const char* size, const Settings& settings) {
    const Result result = result_of(collective_json(operation, "default", size), settings);
    return result.algorithm.value() + " " + result.tuning.value();
  };
  // Bekman's H200 changes from ring and LL to NVLS at 2 MiB.
  const Settings node = on_gpu_preset("dgx-h100", 1);
  EXPECT_THAT(choice("allreduce", "1MiB", node), StartsWith("ring protocol=ll "));
  EXPECT_THAT(choice("allreduce", "4MiB", node), StartsWith("nvls protocol=simple "));
  EXPECT_THAT(choice("allreduce", "1GiB", node + Settings{{"mpi.nccl.version", R"("2.16")"}}),
              StartsWith("ring "));
  EXPECT_THAT(choice("allreduce", "8B", on_gpu_preset("dgx-h100", 16)), StartsWith("tree protocol=ll "));
  const Settings spread = on_gpu_preset("dgx-h100", 16) + Settings{{"machine.ranks_per_node", "1"}};
  EXPECT_THAT(choice("allgather", "8B", spread), StartsWith("pat "));
  EXPECT_THAT(choice("allgather", "8B", spread + Settings{{"mpi.nccl.version", R"("2.22")"}}),
              StartsWith("ring "));
  EXPECT_EQ(choice("allreduce", "1MiB",
                   node + Settings{{"workload.algorithm", "tree"},
                                   {"mpi.nccl.protocol", "ll128"},
                                   {"mpi.nccl.channels", "3"}}),
            "tree protocol=ll128 channels=3");
}

TEST(Nccl, SaysWhyAnAlgorithmDoesNotRun) {
  const auto fallback = [](const char* algorithm, const Settings& settings) {
    return result_of(collective_json("allreduce", algorithm, "1MiB"), settings).fallback.value_or("");
  };
  EXPECT_THAT(fallback("nvls", on_gpu_preset("dgx-a100", 1)), HasSubstr("a switch that can reduce"));
  EXPECT_THAT(fallback("collnet-chain", ideal_gpus(2, 2)), HasSubstr("collnet-chain needs"));
  EXPECT_THAT(fallback("tree", {}), HasSubstr("mpi.library nccl"));
}

TEST(Nccl, SwitchesThatAggregateHalveTheTrafficOfManyNodes) {
  const Settings machine = on_gpu_preset("dgx-h100", 16) + Settings{{"machine.ranks_per_node", "1"}};
  EXPECT_THAT(
      bus_bandwidth("allreduce", "collnet-chain", "1GiB", machine + Settings{{"mpi.nccl.channels", "4"}}) /
          bus_bandwidth("allreduce", "ring", "1GiB", machine),
      within(0.1, 2 * 15.0 / 16));
}

TEST(Nccl, MergingChannelsAndChunksChangesNoTimeByMuch) {
  for (const char* algorithm : {"ring", "tree", "nvls-tree", "collnet-direct"}) {
    for (const char* size : {"256KiB", is_sanitized ? "16MiB" : "256MiB"}) {
      const std::string allreduce = collective_json("allreduce", algorithm, size);
      const Settings machine = on_gpu_preset("dgx-h100", 3);
      EXPECT_THAT(result_of(allreduce, machine).time_us,
                  within(0.08, result_of(allreduce, machine + Settings{{"mpi.nccl.exact", "true"}}).time_us))
          << algorithm << " " << size;
    }
  }
}

TEST(Nccl, ReplayedCollectivesStillContend) {
  // Two groups take the same two NICs, from the fourth call on as replays.
  const std::string program = R"({"type": "program", "steps": [{"type": "loop", "times": 12, "steps": [
    {"type": "collective", "ranks": "even", "operation": "allreduce", "algorithm": "ring", "size": "100MB"},
    {"type": "collective", "ranks": "odd", "operation": "allreduce", "algorithm": "ring", "size": "100MB"}]}]})";
  const Settings machine = ideal_gpus(2, 2) + Settings{{"mpi.nccl.protocol", "simple"}};
  EXPECT_THAT(result_of(program, machine).time_us, within(0.03, 12 * 10'000));
  EXPECT_THAT(result_of(program, machine + Settings{{"machine.rails", "1"}}).time_us,
              within(0.03, 12 * 20'000));
}

TEST(Nccl, AStallDelaysOnlyItsOwnCalls) {
  const Settings stall{
      {"mpi.nccl.stalls", R"([{"operation": "allreduce", "algorithm": "tree", "protocol": "ll",
                                                "up_to": "1KiB", "time": "100us"}])"}};
  const auto delay = [&](const char* size, int nodes) {
    const std::string allreduce = collective_json("allreduce", "tree", size);
    const Settings machine = on_gpu_preset("dgx-h100", nodes);
    return time_of(allreduce, machine + stall) - time_of(allreduce, machine);
  };
  EXPECT_EQ(delay("1KiB", 4), microseconds(100));
  EXPECT_EQ(delay("2KiB", 4), Time());
  EXPECT_EQ(delay("1KiB", 1), Time());
}

TEST(Nccl, EveryEngineGivesTheSameLongRing) {
  const Settings machine = on_gpu_preset("dgx-h100", 2) + Settings{{"machine.ranks_per_node", "2"}};
  const double native = bus_bandwidth("allreduce", "ring", "32MiB", machine);
  for (const char* engine : {"simgrid", "packet"}) {
    EXPECT_THAT(bus_bandwidth("allreduce", "ring", "32MiB", machine + Settings{{"engine", engine}}),
                within(0.1, native))
        << engine;
  }
}

TEST(Nccl, RefusesWhatItCannotRun) {
  const auto why = [](const std::string& workload, const Settings& settings) {
    return refusal<std::exception>([&] { result_of(workload, settings); });
  };
  const std::string allreduce = collective_json("allreduce", "default");
  EXPECT_THAT(why(allreduce, {{"mpi.library", "nccl"}}), HasSubstr("nccl needs GPUs"));
  EXPECT_THAT(why(allreduce, ideal_gpus(1, 4) + Settings{{"machine.ranks_per_node", "5"}}),
              HasSubstr("each rank needs a GPU"));
  EXPECT_THAT(why(R"({"type": "one-sided"})", ideal_gpus(2, 1)), HasSubstr("only for MPI"));
}

TEST(NcclTuner, CoversEverySizeOnceInThePluginsFormat) {
  ScenarioSet scenarios =
      scenario_of(R"({"type": "collective", "operation": "allreduce"})", on_gpu_preset("dgx-h100", 2));
  scenarios.sweep("workload.size", "256KiB,16MiB");
  const TuningResult result = tune(scenarios);
  const std::regex form(
      "(broadcast|reduce|allgather|reducescatter|allreduce),([0-9]+),([0-9]+),"
      "(tree|ring|collnet_direct|collnet_chain|nvls|nvls_tree|pat),(ll|ll128|simple),[0-9]+,2,16,-1,-1");
  std::map<std::string, std::int64_t> next_size;
  std::istringstream file(result.rules_file());
  std::size_t found = 0;
  for (std::string line; std::getline(file, line);) {
    std::smatch fields;
    if (!line.starts_with('#')) {
      ASSERT_TRUE(std::regex_match(line, fields, form)) << line;
      EXPECT_EQ(std::stoll(fields[2]), std::exchange(next_size[fields[1]], std::stoll(fields[3]) + 1))
          << line;
      found += std::ranges::count_if(result.calls, [&](const Tuned& call) {
        const std::int64_t size = call.rule.size.count();
        return fields[1] == "allreduce" && std::stoll(fields[2]) <= size && size <= std::stoll(fields[3]) &&
               call.best.tuning.starts_with("protocol=" + fields[5].str() + " ");
      });
    }
  }
  EXPECT_EQ(next_size.size(), 5);
  EXPECT_EQ(found, 2);
}

TEST(GpuKeys, AnotherTypeOrInterconnectBringsItsOwnValues) {
  const auto gpu_with = [](const Settings& keys) {
    return scenario_of(R"({"type": "ping-pong"})", keys).scenario(0).machine.model.node.gpu.value();
  };
  EXPECT_EQ(
      gpu_with({{"machine.node.gpu", R"({"type": "h100", "flops": 1})"}, {"machine.node.gpu.type", "a100"}})
          .flops,
      312e12);
  EXPECT_NEAR(gpu_with({{"machine.node.gpu", R"({"type": "a100", "per_node": 4, "interconnect": "mesh"})"}})
                  .link_rate.bytes_per_second(),
              80e9, 1e6);
}

TEST(GpuPresets, AreNearPublishedBusBandwidths) {
  // Bekman's "Machine Learning Engineering", and NVIDIA's figures for NVL72.
  for (const auto& [preset, nodes, operation, algorithm, published] :
       {std::tuple("dgx-a100", 4, "allreduce", "ring", 192.0),
        {"dgx-h100", 1, "allreduce", "ring", 366.0},
        {"dgx-h100", 1, "allreduce", "default", 473.0},
        {"dgx-h100", 1, "allgather", "default", 361.0},
        {"dgx-b200", 1, "allreduce", "ring", 682.0},
        {"dgx-b200", 1, "allreduce", "default", 838.0},
        {"gb200-nvl72", 18, "allreduce", "ring", 680.0},
        {"gb200-nvl72", 18, "allreduce", "nvls", 850.0}}) {
    EXPECT_THAT(bus_bandwidth(operation, algorithm, "8GiB", on_gpu_preset(preset, nodes)),
                within(0.15, published))
        << preset << " " << operation << " " << algorithm;
  }
}

}  // namespace
}  // namespace hopcast
