#pragma once

#include "protocols/checker/data_flow.hpp"
#include "protocols/collectives/collective.hpp"
#include "protocols/runtime/world.hpp"

namespace hopcast {

/// A collective that a program runs on some of its ranks.
struct Instance {
  const Layout* layout;
  /// The ranks of the job that take part.
  const Group* members;
  int slot = 0;
};

/// Runs `program` in `world` on symbolic data, and proves that each of its collectives leaves each rank every
/// contribution exactly once, in the right place, and in rank order unless the operator commutes; that inputs
/// are unchanged; and that nobody leaves a barrier without word from everybody. The collectives have one
/// operation, datatype and operator.
///
/// Throws WrongResult, Deadlock, or InputError if the job is too large to check.
Outcome verify(World& world, const Program& program, std::span<const Instance> instances);

}  // namespace hopcast
