#include "scenarios/format/limits.hpp"
#include "scenarios/machine/loggp_parameters.hpp"
#include "scenarios/machine/settings.hpp"

namespace hopcast {
namespace {

Parameter declare_core_rates(std::string name, std::vector<CoreRate>& ranges, std::string help) {
  const auto declare_range = [](CoreRate& range) {
    return section("", "A rate for a range of sizes", [&range]() -> Parameters {
      return {value("up_to", range.up_to, "The largest size of this range; the last has none"),
              value("rate", range.rate, "In bytes of the result").required()};
    });
  };
  return list(std::move(name), ranges, std::move(help), declare_range, [&ranges] {
    check_rising(ranges);
    if (!ranges.empty() && ranges.back().up_to) {
      throw InputError("the last range holds for every larger size, so it takes no \"up_to\"");
    }
  });
}

Parameters shared_memory_parameters(SharedMemory& memory) {
  return {declare_loggp("loggp", memory.loggp,
                        "Within a socket; the keys are those of machine.loggp, and G is the receiver's copy")
              .required()
              .repeating(),
          declare_loggp("cross_socket_loggp", memory.cross_socket, "Between sockets, where that differs")
              .repeating(),
          value("fragment", memory.fragment,
                "The receiver begins to copy an eager message when so much of it is written",
                {{Bytes(64), largest_message}}),
          choice("single_copy", memory.single_copy,
                 {{"xpmem", "Readers do not hinder each other"},
                  {"cma", "All who read from one sender together go no faster than one does"}},
                 "How a receiver reads a long message from its sender's memory")};
}

Parameters bus_parameters(Bus& bus) {
  return {value("rate", bus.rate, "In each direction, or in both together").required(),
          value("shared", bus.shared, "One bus serves all the node's rails; otherwise each has its own"),
          value("duplex", bus.duplex, "The two directions do not share it")};
}

Parameters registration_parameters(Registration& registration) {
  return {value("overhead", registration.overhead, "For each buffer"),
          value("rate", registration.rate, "For its bytes"),
          value("cache", registration.cache, "How much a rank keeps registered; by default all"),
          value("warm", registration.warm, "The buffers have been used before, as in a benchmark's loop")};
}

Parameters jitter_parameters(Jitter& jitter) {
  const Limits<Time> limits{nanoseconds(1), seconds(3600)};
  return {value("interval", jitter.interval, "The mean time between detours", limits).required(),
          value("duration", jitter.duration, "Of a detour", {{Time(), limits.highest}}).required()};
}

Parameters straggler_parameters(Stragglers& stragglers) {
  return {value("count", stragglers.count, "How many ranks, drawn at random", {{0, most_ranks}}),
          value("slowdown", stragglers.slowdown, "How many times as long their cores take", {{1, 1e6}})};
}

}  // namespace

Parameter declare_node(Node& node) {
  return section("node", "Each node's insides; what is left out costs no time", [&node]() -> Parameters {
    return {value("sockets", node.sockets, "Sockets, each with its own cache and memory", {{1, 1024}}),
            value("cores", node.cores, "Of each socket", {{1, 65536}}),
            choice("binding", node.binding,
                   {{"block",
                     "Neighbours together: divided evenly, or with cores given, one socket after another"},
                    {"cyclic", "In turn"},
                    {"one-socket", "All on the first socket"}},
                   "How a node's ranks lie on its sockets"),
            optional_section("shared_memory", node.shared_memory,
                             "Messages within a node; without it they go through the NIC",
                             shared_memory_parameters),
            value("memory_bandwidth", node.memory_bandwidth, "A socket's, for reads and writes together"),
            value("cache", node.cache, "A socket's; data that fits uses no memory bandwidth"),
            value("cache_bandwidth", node.cache_bandwidth,
                  "A socket's, for data that passes between cores; without it, that goes through memory"),
            value("socket_link", node.socket_link,
                  "For all that a socket's ranks receive from the other sockets"),
            declare_core_rates("copy", node.copy, "How fast one core copies"),
            declare_core_rates("reduce", node.reduce, "How fast one core combines two buffers"),
            value("block_overhead", node.block_overhead,
                  "For each block that a bruck or node-aware alltoall packs, unpacks or places"),
            optional_section("bus", node.bus, "Between memory and the NICs", bus_parameters),
            optional_section("registration", node.registration, "Pinning memory for RDMA",
                             registration_parameters),
            declare_gpu(node.gpu)};
  });
}

Parameter declare_noise(Noise& noise) {
  return section("noise", "Seeded disturbances", [&noise]() -> Parameters {
    return {optional_section("jitter", noise.jitter, "The operating system takes each core now and then",
                             jitter_parameters),
            optional_section("stragglers", noise.stragglers, "Ranks with slow cores", straggler_parameters),
            value("skew", noise.skew, "Each rank starts at a random time from zero to this")};
  });
}

}  // namespace hopcast
