// Takes the place of simgrid_solver.cpp in a build without SimGrid.

#include "models/engines/flow_solver.hpp"
#include "sim/units/error.hpp"

namespace hopcast {

class FlowSolver::SimGrid {};

FlowSolver::FlowSolver(Simulator& /*simulator*/, std::span<const double> /*capacities*/) {
  throw InputError("this Hopcast was built without SimGrid, so choose the engine native or packet");
}

FlowSolver::~FlowSolver() = default;

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it is declared for both builds
void FlowSolver::start(std::span<const LinkId> /*route*/, std::uint64_t /*units*/, Action /*done*/) {}

}  // namespace hopcast
