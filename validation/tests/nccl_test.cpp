#include "validation/calibration/calibration.hpp"
#include "validation/tests/support.hpp"

namespace hopcast {
namespace {

/// What each row of an allreduce says of NCCL, if these lines stand above its table.
std::vector<std::string> nccl_facts_under(const std::string& lines,
                                          const std::string& gpu = "NVIDIA H100 80GB HBM3") {
  std::string log = with_each_replaced(sample("nccl-sendrecv-four"), "Some GPU", gpu);
  log.insert(log.find("#       size"), lines);
  for (const auto& [algbw, busbw] : {std::pair("10.49", "15.73"), {"11.04", "16.56"}, {"11.34", "17.00"}}) {
    log = with_each_replaced(log, fmt::format("{0}   {0}", algbw), fmt::format("{}   {}", algbw, busbw));
  }
  std::vector<std::string> facts;
  for (Measurement m : import_text(log).measurements) {
    facts.push_back(fmt::format("{}|{}|{}", m.keys["gpu"], m.algorithm, m.keys["nccl"]));
  }
  return facts;
}

TEST(NcclLogs, NameTheirGpuAndVersion) {
  EXPECT_EQ(nccl_facts_under("").at(0), "h100||");
  EXPECT_EQ(nccl_facts_under("NCCL version 2.21.5+cuda12.4\n", "NVIDIA GH200 120GB").at(0),
            "gh200||version=2.21");
  EXPECT_THAT(notes_on(sample("nccl-sendrecv-four")), HasSubstr("a100 stands in"));
}

TEST(NcclLogs, GiveWhatTheEnvironmentForced) {
  EXPECT_EQ(nccl_facts_under("alpha:700:700 [0] NCCL INFO NCCL_ALGO set by environment to Tree\n"
                             "alpha:700:700 [0] NCCL INFO NCCL_PROTO set by environment to LL128\n"
                             "alpha:700:700 [0] NCCL INFO NCCL_COLLNET_ENABLE set by environment to 1.\n")
                .at(0),
            "h100|tree|collnet=true protocol=ll128");
}

TEST(NcclLogs, GiveTheChannelsAndEachSizesChoice) {
  EXPECT_THAT(
      nccl_facts_under("alpha:700:710 [0] NCCL INFO 16 coll channels, 16 collnet channels, 0 nvls channels, "
                       "16 p2p channels, 2 p2p "
                       "channels per peer\n"
                       "alpha:700:700 [0] NCCL INFO AllReduce: 1048576 Bytes -> Algo TREE proto LL128 "
                       "channel{Lo..Hi}={0..7}\n"
                       "alpha:700:700 [0] NCCL INFO AllReduce: 4194304 Bytes -> Algo 1 proto 2 time 370.0\n"),
      ElementsAre(
          "h100|tree|channels=8 channels_per_peer=2 communicator_channels=16 nvls=false protocol=ll128",
          "h100||channels_per_peer=2 communicator_channels=16 nvls=false",
          "h100|ring|channels_per_peer=2 communicator_channels=16 nvls=false protocol=simple"));
}

/// What all_reduce_perf would print on nodes of two GPUs.
std::vector<Measurement> nccl_tests_on(const Setup& machine, std::initializer_list<int> node_counts) {
  std::vector<Measurement> plan;
  for (const int nodes : node_counts) {
    for (Bytes size(64); size <= gibibytes(1); size = size * (is_sanitized ? 64 : 4)) {
      plan.push_back(
          on(nodes, 2, measured("allreduce", size, 1, {{"gpu", "a100"}, {"nccl", "version=2.27"}})));
    }
  }
  return observe(machine, plan, 1);
}

/// Its NICs, its links and its proxies are all unlike those of any preset.
Setup unusual_gpu_cluster() {
  return Setup::parse(R"({"machine": {"preset": "dgx-a100", "link": {"rate": "100Gb/s"},
                                      "node": {"gpu": {"link_efficiency": 0.6}}},
                          "mpi": {"nccl": {"ll": {"proxy": "7us"}, "simple": {"proxy": "12us"}}}})",
                      "machine");
}

TEST(NcclCalibration, PredictsManyNodesOfAKnownMachineFromTwo) {
  const hopcast::Setup fitted = calibrate({}, nccl_tests_on(unusual_gpu_cluster(), {1, 2})).machine();
  const Machine machine = fitted.bare().machine.model;
  EXPECT_EQ(machine.link.rate, parse_rate("100Gb/s"));
  EXPECT_NEAR(machine.node.gpu.value().link_efficiency, 0.6, 0.03);
  for (const Point& point : compare(fitted, nccl_tests_on(unusual_gpu_cluster(), {16})).points) {
    EXPECT_NEAR(point.predicted_us / point.measured.time_us, 1, is_sanitized ? 0.5 : 0.2)
        << point.measured.size.count();
  }
}

TEST(NcclCalibration, KeepsAnUnexplainedDelayApartAsAStall) {
  std::vector<Measurement> seen = nccl_tests_on(unusual_gpu_cluster(), {1, 2});
  for (Measurement& m : seen) {
    m.time_us += m.nodes == 2 && m.size == kibibytes(256) ? 1000 : 0;
  }
  const std::vector<NcclStall> stalls = calibrate({}, seen).machine().bare().mpi.nccl.value().stalls;
  ASSERT_EQ(stalls.size(), 1);
  EXPECT_NEAR(stalls[0].time.microseconds(), 1000, 50);
  EXPECT_TRUE(stalls[0].from <= kibibytes(256) && kibibytes(256) <= stalls[0].up_to);
}

}  // namespace
}  // namespace hopcast
