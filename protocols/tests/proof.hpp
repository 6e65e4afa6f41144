#pragma once

#include "protocols/checker/checker.hpp"

namespace hopcast {

/// Checks one collective among some of the world's ranks, and returns what ran.
inline AlgorithmUse prove(World& world, const CollectiveSpec& spec, const Group& members) {
  const Layout layout(spec, members.size());
  const Instance instance{&layout, &members};
  const Program program = [&](Communicator& comm) -> Task {
    if (members.rank_of(comm.rank())) {
      co_await run_collective(comm.subgroup(members), layout);
    }
  };
  return verify(world, program, {&instance, 1}).algorithms.at(0);
}

}  // namespace hopcast
