#pragma once

#include <span>
#include <string>
#include <vector>

#include "protocols/collectives/algorithms.hpp"

namespace hopcast {

/// An algorithm as a line of Open MPI's dynamic rules can ask for it.
struct OpenMpiChoice {
  /// Open MPI's number for it; 0 leaves the choice to the library.
  int id = 0;
  /// Hopcast's name for it.
  std::string_view algorithm;
  /// The segment, and a chain's radix.
  TuningDefaults tuning;

  friend bool operator==(const OpenMpiChoice&, const OpenMpiChoice&) = default;
};

/// A choice for one operation, rank count and size. The size is as a workload counts it.
struct OpenMpiRule {
  Collective operation;
  int ranks;
  Bytes size;
  OpenMpiChoice choice;
};

/// Those that rules can be written for.
std::vector<Collective> open_mpi_operations();

/// What is worth trying for a call. It leaves out what Open MPI would replace by another algorithm.
std::vector<OpenMpiChoice> open_mpi_choices(Collective operation, int ranks, Bytes size, bool commutative);

/// Whether a rule would give a wrong result for an operator that does not commute. Open MPI obeys it anyway.
bool needs_commutative(const OpenMpiRule& rule);

/// The file for coll_tuned_dynamic_rules_filename. A rule holds up to the next size and the next rank count.
/// The library chooses outside the rank counts, below the least size if that is above 8 B, and above twice
/// the greatest.
std::string open_mpi_rules_file(std::vector<OpenMpiRule> rules);

}  // namespace hopcast
