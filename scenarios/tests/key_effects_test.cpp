// A key that is accepted changes the result, or gets a note.

#include "scenarios/tests/support.hpp"
#include "sim/tests/property.hpp"

namespace hopcast {
namespace {

using testing::Contains;

Settings on_preset(const char* name) { return {{"machine", "null"}, {"machine.preset", name}}; }

/// For each key, a value that no machine below has already, and that is far enough from theirs to matter.
const Settings& unusual_values() {
  static const Settings all{
      {"machine.loggp.L", "77us"},
      {"machine.loggp.o", "77us"},
      {"machine.loggp.o_send", "77us"},
      {"machine.loggp.o_receive", "77us"},
      {"machine.loggp.o_tail", "50ns"},
      {"machine.loggp.g", "77us"},
      {"machine.loggp.G", "77MB/s"},
      {"machine.loggp.O", "77MB/s"},
      {"machine.loggp.latency_per_byte", "77MB/s"},
      {"machine.link.rate", "77MB/s"},
      {"machine.link.mtu", "77B"},
      {"machine.link.header", "777B"},
      {"machine.link.buffer", "1KiB"},
      {"machine.link.burst", "77KiB"},
      {"machine.switch_latency", "77us"},
      {"machine.tcp_window", "7KiB"},
      {"machine.uplink", "77MB/s"},
      {"machine.chunk", "4KiB"},
      {"machine.routing", "adaptive"},
      {"machine.node.sockets", "7"},
      {"machine.node.binding", "one-socket"},
      {"machine.node.shared_memory.loggp", R"({"L": "77us", "o": 0, "g": 0, "G": "77MB/s"})"},
      {"machine.node.memory_bandwidth", "7MB/s"},
      {"machine.node.cache", "777MiB"},
      {"machine.node.copy", R"({"rate": "77MB/s"})"},
      {"machine.node.reduce", R"({"rate": "77MB/s"})"},
      {"machine.node.block_overhead", "77us"},
      {"machine.node.bus", R"({"rate": "77MB/s"})"},
      {"machine.node.registration", R"({"overhead": "77us", "warm": false})"},
      {"mpi.eager_limit", "7B"},
      {"mpi.shared_memory_eager_limit", "7B"},
      {"mpi.eager_fragment", "77B"},
      {"mpi.wan_eager_limit", "7B"},
      {"mpi.send_buffer", "1KiB"},
      {"mpi.rendezvous", "write"},
      {"mpi.adaptation", R"({"window": 1})"},
      {"mpi.fragment", "7KiB"},
      {"mpi.progress", "thread"},
      {"mpi.progress_thread", R"({"wake_up": "77us"})"},
      {"mpi.poll_on_post", "true"},
      {"mpi.one_sided", "deferred"},
      {"mpi.one_sided_transport", "messages"},
      {"mpi.striping", "round-robin"},
      {"mpi.striping_threshold", "77MiB"},
      {"mpi.exchanges", "in-turn"},
      {"mpi.rail_rule", "open-mpi"}};
  return all;
}

/// A limit shows only if nothing else holds the machine back first.
Settings bottleneck_for(std::string_view key) {
  if (key == "machine.link.buffer" || key == "machine.link.mtu") {
    return {{"machine.link.rate", "1Gb/s"}};
  }
  if (key == "machine.node.cache") {
    return {{"machine.node.memory_bandwidth", "77MB/s"}, {"machine.node.cache", "1KiB"}};
  }
  if (key == "machine.node.memory_bandwidth") {
    return {{"machine.node.cache", "1MiB"}};
  }
  return key == "mpi.poll_on_post" ? Settings{{"mpi.progress", "polling"}} : Settings();
}

Settings random_machine() {
  const std::array presets{"infiniband-edr", "ethernet-100g-tcp", "qsnet-ii", ""};
  const std::string preset = presets.at(pick(0, 3));
  const Settings machine = preset.empty() ? Settings() : on_preset(preset.c_str());
  const std::array<Settings, 4> shapes{
      Settings{{"machine.nodes", "1"}, {"machine.ranks_per_node", "8"}},
      {{"machine.nodes", "8"}, {"machine.topology", R"({"type": "switch"})"}},
      {{"machine.nodes", "4"},
       {"machine.ranks_per_node", "3"},
       {"machine.topology", R"({"type": "fat-tree", "radix": 4, "levels": 2})"}},
      {{"machine.nodes", "8"},
       {"machine.sites", "2"},
       {"machine.wan", R"({"latency": "1ms", "bandwidth": "10Gb/s"})"}}};
  return machine + shapes.at(pick(0, 3)) +
         (pick(0, 1) == 0 ? Settings()
                          : Settings{{"machine.rails", "2"},
                                     {"machine.rail_speeds", "[1, 0.5]"},
                                     {"mpi.striping", "even"}}) +
         Settings{{"engine", pick(0, 3) == 0 ? "simgrid" : "native"},
                  {"machine.routing", "static"},
                  {"mpi.exchanges", "null"},
                  {"mpi.rail_rule", "null"}};
}

/// Between them, these workloads need every part of a machine.
constexpr std::array battery{
    R"({"type": "collective", "operation": "alltoall", "size": 64, "algorithm": "bruck"})",
    R"({"type": "collective", "operation": "alltoall", "size": "48KiB", "algorithm": "linear"})",
    R"({"type": "collective", "operation": "allreduce", "size": "4MiB", "algorithm": "recursive-doubling"})",
    R"({"type": "collective", "operation": "gather", "size": "300KiB", "algorithm": "linear-nonblocking"})",
    R"({"type": "program", "steps": [
      {"type": "send", "ranks": [0], "to": 3, "size": "2KiB"}, {"type": "recv", "ranks": [3], "from": 0, "size": "2KiB"}]})",
    R"({"type": "program", "steps": [
      {"type": "send", "ranks": [0], "to": 3, "size": "48KiB"}, {"type": "recv", "ranks": [3], "from": 0, "size": "48KiB"}]})",
    // A late receiver.
    R"({"type": "program", "steps": [
      {"type": "send", "ranks": [0], "to": 3, "size": "1MiB"}, {"type": "compute", "time": "10ms"},
      {"type": "irecv", "ranks": [3], "from": 0, "size": "1MiB"}, {"type": "compute", "time": "10ms"}, {"type": "wait"}]})",
    R"({"type": "program", "steps": [
      {"type": "fence"}, {"type": "put", "target": "r+1", "size": 8}, {"type": "fence", "no_succeed": true}]})",
    // A short message beside a long one.
    R"({"type": "program", "steps": [
      {"type": "isend", "ranks": [0], "to": 3, "size": "8MiB"}, {"type": "recv", "ranks": [3], "from": 0, "size": "8MiB"},
      {"type": "compute", "time": "100us"},
      {"type": "send", "ranks": [0], "to": 2, "size": 8}, {"type": "recv", "ranks": [2], "from": 0, "size": 8},
      {"type": "wait"}]})",
    // A short exchange behind an incast.
    R"({"type": "program", "steps": [
      {"type": "isend", "ranks": [1, 2, 6, 7], "to": 0, "size": "8MiB"},
      {"type": "irecv", "ranks": [0], "from": 1, "size": "8MiB"}, {"type": "irecv", "ranks": [0], "from": 2, "size": "8MiB"},
      {"type": "irecv", "ranks": [0], "from": 6, "size": "8MiB"}, {"type": "irecv", "ranks": [0], "from": 7, "size": "8MiB"},
      {"type": "compute", "ranks": [3], "time": "500us"},
      {"type": "send", "ranks": [3], "to": 0, "size": 8}, {"type": "recv", "ranks": [0], "from": 3, "size": 8},
      {"type": "send", "ranks": [0], "to": 3, "size": 8}, {"type": "recv", "ranks": [3], "from": 0, "size": 8},
      {"type": "wait"}]})"};

/// Whether the change is refused, is named in a note, or changes some rank's result.
bool shows(const char* workload, const Settings& machine, const Settings::value_type& change) {
  const auto result = [workload](const Settings& settings) {
    return run(scenario_of(workload, settings), 1, {.ranks = true}).at(0);
  };
  const auto cells = [](const Result& found) {
    std::vector<std::string> all = found.notes;
    for (const NamedCells& rank : found.ranks) {
      std::ranges::transform(rank, std::back_inserter(all),
                             [](const auto& cell) { return cell.second.exact(); });
    }
    return all;
  };
  const Result before = result(machine);
  try {
    const Result after = result(machine + Settings{change});
    const std::string block = change.first.substr(0, change.first.rfind('.'));
    return cells(after) != cells(before) ||
           testing::Value(after.notes,
                          Contains(testing::AnyOf(HasSubstr(change.first),
                                                  testing::ContainsRegex(block + " (and|has|have) "))));
  } catch (const InputError&) {
    return true;
  }
}

TEST(KeyEffects, OnAnyMachineAKeyChangesSomeTimeOrGetsANote) {
  check_property([] {
    const auto& change = unusual_values().at(pick<std::size_t>(0, unusual_values().size() - 1));
    const Settings machine = random_machine() + bottleneck_for(change.first);
    if (std::ranges::none_of(battery,
                             [&](const char* workload) { return shows(workload, machine, change); })) {
      RC_FAIL(change.first + " is idle on " + testing::PrintToString(machine));
    }
  });
}

TEST(KeyEffects, AnUnlimitedUplinkIsNoBottleneckInEitherEngine) {
  // Each of three sites sends 4 x 16 MiB to each other site. The link between two takes them at 100 Gb/s, and
  // a node's cable takes its 5 x 16 MiB at the same rate.
  for (const char* engine : {"native", "simgrid"}) {
    const Time time = time_of(collective_json("alltoall", "linear", "16MiB"),
                              {{"engine", engine},
                               {"machine.nodes", "6"},
                               {"machine.sites", "3"},
                               {"machine.wan", R"({"latency": "10us", "bandwidth": "100Gb/s"})"}});
    EXPECT_NEAR(time / parse_rate("100Gb/s").time_for(mebibytes(5 * 16)), 1, 0.15) << engine;
  }
}

TEST(KeyEffects, TwoRanksHaveOneWideAreaWindowOnAllRails) {
  // 16 x 4 MiB go in 16 windows of 4 MiB. Each takes a round trip, and the last only its way there.
  for (const char* striping : {"none", "round-robin", "even"}) {
    const Time time = time_of(R"({"type": "stream", "size": "4MiB", "window": 16})",
                              {{"machine.rails", "4"},
                               {"machine.sites", "2"},
                               {"mpi.striping", striping},
                               {"machine.wan", R"({"latency": "10ms", "bandwidth": "100Gb/s"})"}});
    EXPECT_NEAR(time / wan_latency, 2 * 15 + 1, 0.3) << striping;
  }
}

TEST(KeyEffects, TcpHasNoMulticast) {
  const Settings tcp{{"machine.transport", "tcp"}, {"machine.multicast", "true"}};
  const Result forced = result_of(collective_json("bcast", "hardware"), tcp);
  EXPECT_NE(forced.algorithm, "hardware");
  EXPECT_THAT(forced.fallback.value_or(""), HasSubstr("with RDMA"));
  EXPECT_THAT(result_of(collective_json("bcast", "default"), tcp).notes,
              Contains(HasSubstr("multicast has no effect")));
}

TEST(KeyEffects, OwnSharedMemoryCostsHoldBetweenAPresetsSockets) {
  const Settings one_node =
      on_preset("infiniband-edr") + Settings{{"machine.nodes", "1"}, {"machine.ranks_per_node", "2"}};
  const char* const ping_pong = R"({"type": "ping-pong", "size": 1})";
  const Settings own = one_node + Settings{{"machine.node.shared_memory.loggp",
                                            R"({"L": "100us", "o": "1us", "g": 0, "G": "1GB/s"})"}};
  EXPECT_EQ(time_of(ping_pong, own), microseconds(100 + 2));
  EXPECT_GT(time_of(ping_pong, one_node + Settings{{"machine.node.shared_memory.loggp.L", "100us"}}),
            microseconds(100));
  EXPECT_EQ(time_of(ping_pong, own + Settings{{"machine.node.shared_memory.cross_socket_loggp",
                                               R"({"L": "5us", "o": "1us", "g": 0, "G": "1GB/s"})"}}),
            microseconds(5 + 2));
}

TEST(KeyEffects, ABareWritePinsItsBuffer) {
  const char* const writes = R"({"type": "ping-pong", "verb": "write", "size": "1MiB"})";
  EXPECT_EQ(time_of(writes, {{"machine.node.registration", R"({"overhead": "100us", "warm": false})"}}),
            time_of(writes) + microseconds(100));
}

TEST(KeyEffects, ASwitchWithTooManyPortsGetsANote) {
  const auto notes = [](const Settings& settings) {
    return result_of(R"({"type": "ping-pong"})", settings).notes;
  };
  const auto tells_of_ports = Contains(HasSubstr("65 nodes share one switch"));
  EXPECT_THAT(notes({{"machine.nodes", "64"}}), testing::IsEmpty());
  EXPECT_THAT(notes({{"machine.nodes", "65"}}), tells_of_ports);
  EXPECT_THAT(notes({{"machine.nodes", "65"}, {"machine.topology.type", "fat-tree"}}), testing::IsEmpty());
  const ScratchFolder folder;
  EXPECT_THAT(notes({{"machine.topology.type", "file"},
                     {"machine.topology.file", folder.write("topology.conf", "SwitchName=s Nodes=n[1-65]")}}),
              tells_of_ports);
}

}  // namespace
}  // namespace hopcast
