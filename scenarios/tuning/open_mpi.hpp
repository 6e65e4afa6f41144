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

/// Whether a rule could crash or corrupt a correct program whose datatypes are not plain. Datatypes are plain
/// if all ranks send and receive with the same one, its data starts at offset 0, and one that MPI ignores is
/// a real datatype or MPI_DATATYPE_NULL, and no null pointer.
bool needs_plain_datatypes(const OpenMpiRule& rule);

/// Whether one choice must hold for all sizes of an operation, because the ranks of one call can look their
/// rule up by different sizes.
bool needs_one_choice(Collective operation);

/// The file for coll_tuned_dynamic_rules_filename. A rule holds up to the next size and the next rank count.
/// The library chooses outside the rank counts, below the least size if that is above 8 B, and above twice
/// the greatest. Where an operation `needs_one_choice`, a rank count's choice holds for all sizes if its
/// rules agree, and otherwise the library chooses.
std::string open_mpi_rules_file(std::vector<OpenMpiRule> rules);

}  // namespace hopcast
