#pragma once

#include <mpi.h>
#include <otf2/otf2.h>

#include <cstdint>
#include <string>
#include <vector>

namespace hopcast::tracer {

/// The things of one kind that a rank's events name by numbers of its own. Each has an owner, which defines
/// it.
struct Registry {
  struct Entry {
    int owner;   ///< A rank of the world
    int number;  ///< Among those that it owns
  };

  std::vector<Entry> entries;
  /// The definitions of those that this rank owns.
  std::vector<std::vector<std::uint32_t>> owned;
};

struct Region {
  std::string name;
  OTF2_RegionRole role;
};

/// What the events refer to.
struct Definitions {
  std::vector<Region> regions;
  /// Strings that events use, which come first among the strings. The first `parameter_types.size()` name the
  /// parameters.
  std::vector<std::string> words;
  std::vector<OTF2_ParameterType> parameter_types;
  /// Each is defined by its members' ranks in the world; MPI_COMM_SELF by none.
  Registry communicators;
  Registry groups;
  /// Each is defined by its owner's number for its communicator.
  Registry windows;
};

/// An OTF2 archive that all ranks write together.
class Archive {
 public:
  /// Collective. Returns why it cannot be written, or nothing.
  std::string open(const std::string& folder);
  OTF2_EvtWriter* events() const { return events_; }
  /// In nanoseconds, from when all ranks had opened it.
  OTF2_TimeStamp now() const;
  /// Collective. `lost` counts the calls that have no trace at all. Returns whether this rank wrote
  /// everything.
  bool close(const Definitions& definitions, std::uint64_t lost);

 private:
  MPI_Comm world_ = MPI_COMM_NULL;
  OTF2_Archive* archive_ = nullptr;
  OTF2_EvtWriter* events_ = nullptr;
  OTF2_TimeStamp origin_ = 0;
};

}  // namespace hopcast::tracer
