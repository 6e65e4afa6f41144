#include <regex>

#include "scenarios/machine/mpi_parameters.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

Parameter declare_version(int& minor) {
  const auto parse = [&minor](std::string_view text) {
    static const std::regex form(R"([vV]?2\.(\d\d)([.+-].{0,40})?)");
    std::match_results<std::string_view::const_iterator> parts;
    if (!std::regex_match(text.begin(), text.end(), parts, form) ||
        std::stoi(parts[1]) < NcclSettings::oldest_version) {
      throw InputError(fmt::format(R"(expected a version from "2.{}" on, in quotes, not {})",
                                   NcclSettings::oldest_version, quote(text)));
    }
    minor = std::stoi(parts[1]);
  };
  return {"version",
          fmt::format("The version whose rules choose; a later one than 2.{0} chooses as 2.{0}",
                      NcclSettings::newest_version),
          Parameter::Value{ValueType::text, parse,
                           [&minor] { return std::optional(fmt::format("2.{}", minor)); }}};
}

Parameter declare_costs(NcclProtocol protocol, NcclCosts& costs) {
  return section(std::string(name_of(protocol)), "What this protocol's code costs", [&costs]() -> Parameters {
    return {value("start", costs.start, "From a kernel's launch until its first step"),
            value("step", costs.step, "For each step in which a thread block sends"),
            value("proxy", costs.proxy, "What the hosts' proxy threads add to a message between nodes")};
  });
}

std::vector<Choice> choices_of(std::span<const std::string_view> names) {
  std::vector<Choice> choices;
  std::ranges::transform(names, std::back_inserter(choices),
                         [](std::string_view name) { return Choice{std::string(name)}; });
  return choices;
}

Parameter declare_stall(NcclStall& stall) {
  return section("", "Some calls between nodes", [&stall]() -> Parameters {
    return {choice("operation", stall.operation, choices_of(collective_names), "The collective").required(),
            choice("algorithm", stall.algorithm, choices_of(nccl_algorithm_names), "Where it runs by this")
                .required(),
            choice("protocol", stall.protocol, choices_of(nccl_protocol_names), "And by this").required(),
            value("gpus", stall.gpus, "With so many ranks on each node; by default any", {{1, 1 << 20}}),
            value("from", stall.from, "The least size of the whole vector"),
            value("up_to", stall.up_to, "The greatest").required(),
            value("time", stall.time, "How much later such a call starts").required()};
  });
}

Parameters nccl_parameters(NcclSettings& nccl) {
  const Limits<int> channels{1, NcclSettings::most_channels};
  Parameters members{
      declare_version(nccl.version),
      choice("protocol", nccl.protocol,
             {{"ll", "Half of each 8 B is a flag"},
              {"ll128", "8 B of each 128 are a flag"},
              {"simple", "No flags, but a memory fence for each step"}},
             "In place of NCCL's choice, as NCCL_PROTO"),
      value("channels", nccl.channels, "Of every collective, whatever its size; by default NCCL's choice",
            channels),
      value("communicator_channels", nccl.communicator_channels,
            "The most of a ring or a tree, as NCCL_MIN_NCHANNELS and NCCL_MAX_NCHANNELS together", channels),
      value("channels_per_path", nccl.channels_per_path,
            "Between nodes: the channels on each path that NCCL finds through a node", {{2, 16}}),
      value("channels_per_peer", nccl.channels_per_peer, "The most of one send", channels),
      value("allows_ll128", nccl.ll128, "NCCL may choose LL128; by default where it trusts the hardware"),
      value("nvls", nccl.nvls, "It may choose to reduce in the GPUs' switch, as NCCL_NVLS_ENABLE"),
      value("collnet", nccl.collnet,
            "It may choose to reduce in the network's switches, as NCCL_COLLNET_ENABLE"),
      value("pxn", nccl.pxn, "A GPU sends by way of the GPU of its node that is on the receiver's rail"),
      value("gpus_per_thread", nccl.gpus_per_thread,
            "How many GPUs a host thread enqueues for, as -g of nccl-tests", {{1, 256}}),
      value("proxy_gap", nccl.proxy_gap, "A proxy thread's time for each message that it posts"),
      value("ll_proxy_rate", nccl.ll_proxy_rate, "How fast a proxy thread checks LL's flags"),
      value("handshake", nccl.handshake, "What the network's plugin adds to a message above net_eager_limit"),
      value("net_eager_limit", nccl.net_eager_limit, "The longest message that needs no handshake",
            {{Bytes(), gibibytes(1)}}),
      list("stalls", nccl.stalls,
           "Written by calibrate: measured time that no mechanism explains; null turns them off",
           declare_stall),
      value("exact", nccl.exact, "Simulate each chunk of each channel in each call, which takes far longer")};
  for (const NcclProtocol protocol : {NcclProtocol::ll, NcclProtocol::ll128, NcclProtocol::simple}) {
    members.push_back(declare_costs(protocol, nccl.costs.at(static_cast<std::size_t>(protocol))));
  }
  return members;
}

}  // namespace

Parameter declare_nccl(std::optional<NcclSettings>& nccl) {
  return optional_section("nccl", nccl, "With library at nccl", nccl_parameters);
}

}  // namespace hopcast
