#include <fmt/format.h>

#include "protocols/collectives/catalogue.hpp"
#include "protocols/collectives/in_network/switch_offload.hpp"
#include "protocols/collectives/levels.hpp"
#include "protocols/runtime/world.hpp"
#include "sim/units/units.hpp"

namespace hopcast {
namespace {

Mode mode_for(const InNetwork& model, const Call& call) {
  return model.streaming && call.total() >= model.streaming->threshold ? Mode::streaming : Mode::low_latency;
}

}  // namespace

OffloadDecision consult_switches(const Communicator& comm, const Call& call) {
  World& world = comm.world();
  const Cluster& cluster = world.machine().cluster_of(comm.member(0));
  if (std::string lacks = unsupported(cluster, call); !lacks.empty()) {
    return {std::move(lacks)};
  }
  const InNetwork& model = *cluster.in_network;
  const Mode mode = mode_for(model, call);
  if (mode == Mode::low_latency && call.total() > model.longest) {
    return {fmt::format("at most {} in all (machine.in_network.longest), or streaming", model.longest)};
  }
  const Hierarchy& nodes = comm.hierarchy();
  const SwitchOffload::Grant& grant = world.sessions().grant(nodes.leaders ? *nodes.leaders : comm.context());
  if (grant.group == nullptr) {
    return {grant.lacks};
  }
  if (mode == Mode::streaming && model.streaming->lock == TreeLock::keep) {
    if (const std::optional<std::string> busy =
            world.services().hardware.aggregators.busy_switch(*grant.group)) {
      return {fmt::format("a streaming tree, and other groups keep those of {}", *busy)};
    }
    Aggregators::keep_streams(*grant.group);
  }
  return {"", std::string(name_of(mode))};
}

// A node's leader takes part for it.
Task in_network(Communicator comm, Call call) {
  if (comm.hierarchy().has_two_levels()) {
    return by_levels(comm, call, {"in-network"});
  }
  return comm.world().sessions().run(
      comm, call, mode_for(*comm.world().machine().cluster_of(comm.member(0)).in_network, call));
}

}  // namespace hopcast
