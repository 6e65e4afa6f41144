#pragma once

#include <otf2/otf2.h>

#include <exception>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sim/units/error.hpp"

namespace hopcast {

/// Runs a callback of OTF2's. An exception must not pass through the library, so it is kept in `failure`.
OTF2_CallbackCode guarded(std::exception_ptr& failure, const auto& action) {
  try {
    action();
    return OTF2_CALLBACK_SUCCESS;
  } catch (...) {
    failure = std::current_exception();
    return OTF2_CALLBACK_INTERRUPT;
  }
}

/// An OTF2 archive with its global definitions. Each method throws InputError.
class Otf2Archive {
 public:
  struct Region {
    std::string name;
    OTF2_RegionRole role;
    bool is_mpi;
  };
  struct RankGroup {
    OTF2_GroupType type;
    /// Events name their peers by their ranks in the world.
    bool has_global_peers;
    std::vector<std::uint64_t> members;
  };

  explicit Otf2Archive(const std::filesystem::path& anchor);

  /// Reads all the events of one location, and checks their number.
  void read_events(OTF2_LocationRef location, const OTF2_EvtReaderCallbacks* callbacks, void* user,
                   const std::exception_ptr& failure) const;

  template <class Map>
  static const typename Map::mapped_type& defined(const Map& map, typename Map::key_type reference,
                                                  std::string_view what) {
    const auto found = map.find(reference);
    if (found == map.end()) {
      throw InputError(std::string(what) + " " + std::to_string(reference) + " is not defined");
    }
    return found->second;
  }

  double picoseconds_per_tick = 0;
  bool is_ours = false;
  /// The number of calls that Hopcast's tracer dropped while another thread was in MPI; empty if none.
  std::string lost_calls;
  std::map<OTF2_StringRef, std::string> strings;
  std::map<OTF2_RegionRef, Region> regions;
  std::map<OTF2_ParameterRef, std::string> parameters;
  /// The number of events at each location.
  std::map<OTF2_LocationRef, std::uint64_t> locations;
  /// The location of each rank.
  std::vector<std::uint64_t> ranks;
  // MPI's groups, communicators and windows. Intercommunicators are left out.
  std::map<OTF2_GroupRef, RankGroup> groups;
  std::map<OTF2_CommRef, OTF2_GroupRef> communicators;
  std::map<OTF2_RmaWinRef, OTF2_CommRef> windows;
  /// Whether MPI_Init is among the regions. It is not if Score-P's group ENV was left out.
  bool defines_init = false;

 private:
  void read_definitions();

  std::unique_ptr<OTF2_Reader, decltype(&OTF2_Reader_Close)> reader_;
  bool has_mappings_ = false;
  std::exception_ptr failure_;
};

}  // namespace hopcast
