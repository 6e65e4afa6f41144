// Random machines, engines, protocols, rails and workloads, all crossed.

#include "protocols/collectives/algorithms.hpp"
#include "scenarios/sweeps/row.hpp"
#include "scenarios/tests/support.hpp"
#include "sim/tests/property.hpp"

namespace hopcast {
namespace {

// As in loggp_json.
constexpr double latency_us = 0.9;
constexpr double byte_us = 8e-5;

std::string one_of(const std::vector<std::string>& values) {
  return values.at(pick<std::size_t>(0, values.size() - 1));
}

/// In one case of three, the key gets one of the values.
void maybe(Settings& settings, const char* key, const std::vector<std::string>& values) {
  if (pick(0, 2) == 2) {
    settings.emplace_back(key, one_of(values));
  }
}

Settings draw_machine(int nodes, int rails) {
  Settings settings{{"machine.nodes", std::to_string(nodes)}, {"machine.rails", std::to_string(rails)}};
  maybe(settings, "engine", {"simgrid"});
  maybe(settings, "machine.ranks_per_node", {"2", "3"});
  maybe(settings, "machine.placement", {"cyclic", "random", "random-nodes"});
  maybe(settings, "machine.topology",
        {R"({"type": "fat-tree", "radix": 4})", R"({"type": "fat-tree", "radix": 6, "oversubscription": 2})",
         R"({"type": "dragonfly"})", R"({"type": "torus"})"});
  maybe(settings, "machine.routing", {"ecmp", "adaptive"});
  maybe(settings, "machine.link.buffer", {"1KiB"});
  maybe(settings, "machine.transport", {"tcp"});
  maybe(settings, "machine.multicast", {"true"});
  maybe(settings, "machine.in_network",
        {R"({"latency": "100ns"})", R"({"streaming": {"latency": "100ns"}})"});
  maybe(settings, "machine.node.shared_memory",
        {R"({"loggp": {"L": "100ns", "o": "50ns", "g": 0, "G": "10GB/s"}})"});
  maybe(settings, "machine.node.bus", {R"({"rate": "10GB/s"})"});
  maybe(settings, "machine.node.registration", {R"({"overhead": "1us", "warm": false})"});
  if (nodes % 2 == 0 && pick(0, 2) == 2) {
    settings.insert(settings.end(),
                    {{"machine.sites", "2"}, {"machine.wan", R"({"latency": "1ms", "bandwidth": "1Gb/s"})"}});
  }
  return settings;
}

Settings draw_software() {
  Settings settings{{"seed", std::to_string(pick(0, 9))}};
  maybe(settings, "mpi.library", {"openmpi-4.0", "openmpi-4.1"});
  maybe(settings, "mpi.eager_limit", {"0", "1KiB"});
  maybe(settings, "mpi.eager_fragment", {"2KiB"});
  maybe(settings, "mpi.rendezvous", {"write", "speculative", "adaptive", "copy"});
  maybe(settings, "mpi.progress", {"thread", "offload"});
  maybe(settings, "mpi.striping", {"bind", "round-robin", "even", "weighted", "adaptive"});
  maybe(settings, "mpi.one_sided", {"deferred", "batched"});
  maybe(settings, "mpi.exchanges", {"in-turn"});
  maybe(settings, "mpi.rail_rule", {"open-mpi"});
  maybe(settings, "mpi.send_buffer", {"1KiB"});
  maybe(settings, "mpi.one_sided_transport", {"messages"});
  maybe(settings, "noise",
        {R"({"jitter": {"interval": "5us", "duration": "1us"}})", R"({"stragglers": {"count": 1}})"});
  maybe(settings, "background",
        {R"({"workload": {"type": "permutation", "size": "8KiB"}, "lead": "5us", "pause": "50us"})"});
  return settings;
}

struct NamedWorkload {
  std::string json;
  /// What some node has to get from the others, at least; nothing if its ranks may all be on one.
  std::optional<std::int64_t> bytes;
};

NamedWorkload draw_workload(int nodes) {
  const std::int64_t size = std::int64_t{8} << pick(0, 14);
  const auto plain = [size](const char* type, const std::string& more = "") {
    return fmt::format(R"({{"type": "{}", "size": {}{}}})", type, size, more);
  };
  switch (pick(0, 9)) {
    case 0:
      return {plain(pick(0, 1) == 0 ? "dissemination" : "ring-shift"), size};
    case 1:
      return {plain(pick(0, 1) == 0 ? "incast" : "permutation"), size};
    case 2:
      return {
          plain("halo", fmt::format(R"(, "sync": "{}")", one_of({"send-recv", "fence", "pscw", "lock"})))};
    case 3:
      return {plain("one-sided", fmt::format(R"(, "sync": "{}", "operation": "{}")",
                                             one_of({"fence", "pscw", "lock", "flush"}),
                                             one_of({"put", "get", "accumulate"})))};
    case 4:
      return {plain(one_of({"ping-pong", "stream", "round-trip", "overlap"}).c_str())};
    default:
      const Algorithm& algorithm = algorithms()[pick<std::size_t>(0, algorithms().size() - 1)];
      const std::int64_t share = algorithm.operation == Collective::reduce_scatter ? size / 3 / nodes : size;
      return {collective_json(name_of(algorithm.operation), algorithm.name, std::to_string(size)),
              algorithm.operation == Collective::barrier ? 0 : share};
  }
}

TEST(CrossedFeatures, GiveARepeatableResultAboveTheLowerBoundsOrARefusal) {
  int refusals = 0;
  int results = 0;
  check_property([&] {
    const int nodes = pick(2, 8);
    const int rails = pick(1, 3);
    const Settings machine = draw_machine(nodes, rails);
    const Settings settings = machine + draw_software();
    const NamedWorkload work = draw_workload(nodes);
    RC_LOG() << scenario_of(work.json, settings).merged();
    try {
      const Result result = result_of(work.json, settings);
      RC_ASSERT(encode(row_of(0, result)) == encode(row_of(0, result_of(work.json, settings))));
      // LogGP leaves out each message's first byte.
      const auto bytes =
          static_cast<double>(std::max<std::int64_t>(work.bytes.value_or(0) - result.messages * rails, 0));
      RC_ASSERT(result.time_us > (work.bytes ? latency_us + bytes * byte_us / rails : 0));
      ++results;
    } catch (const InputError& error) {
      RC_LOG() << error.what();
      ++refusals;
    }
  });
  EXPECT_LT(refusals, results / 4);
}

}  // namespace
}  // namespace hopcast
