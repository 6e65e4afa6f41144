#include "scenarios/limits.hpp"
#include "scenarios/loggp_parameters.hpp"
#include "scenarios/presets.hpp"
#include "scenarios/scenario.hpp"

namespace hopcast {
namespace {

Parameters link_parameters(Wire& link) {
  return {
      value("rate", link.rate, "A cable's data rate in each direction; by default that of the fastest G"),
      value("mtu", link.mtu, "The most payload in a packet", {{Bytes(1), mebibytes(1)}}),
      value("header", link.header, "All that a packet carries beside its payload",
            {{Bytes(), kibibytes(64)}}),
  };
}

void check_machine(const Machine& machine) {
  if (machine.loggp.ranges.empty()) {
    throw InputError(R"(give a "preset" (see `hopcast list presets`), or "loggp" with L, o, g and G)");
  }
  if (!machine.link.rate &&
      !std::ranges::all_of(machine.loggp.ranges, [](const LogGP& r) { return r.gap_per_byte.has_value(); })) {
    throw InputError(R"(missing key "G" in "loggp", and no "link.rate" stands in for it)");
  }
}

}  // namespace

Parameter declare_preset(std::string& name) {
  std::vector<Choice> choices;
  for (const Preset& preset : presets()) {
    choices.push_back({preset.name, preset.description});
  }
  return choice("preset", name, choices, "A known machine, whose values the other keys override");
}

Parameter declare_machine(MachineSettings& machine) {
  Machine& model = machine.model;
  const auto members = [&machine, &model]() -> Parameters {
    return {
        declare_preset(machine.preset),
        value("nodes", machine.nodes, "Nodes; by default 2, or as many as a trace fills", {{1, most_ranks}}),
        value("ranks_per_node", model.ranks_per_node, "Ranks on each node", {{1, most_ranks}}),
        value("rails", machine.rails, "NICs on each node; by default 1, or as many as a trace uses",
              {{1, most_rails}}),
        declare_loggp(model.loggp, "The cost of a message between two nodes on one switch"),
        section("link", "The cables", [&model] { return link_parameters(model.link); }),
        value("chunk", model.chunk, "The longest message that crosses a link whole; longer ones take turns",
              {{Bytes(1), largest_message}}),
    };
  };
  return section("machine", "The hardware", members,
                 [&model](const Given& /*given*/) { check_machine(model); });
}

}  // namespace hopcast
