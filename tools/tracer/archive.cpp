#include "tools/tracer/archive.hpp"

#define OTF2_MPI_USE_PMPI
#include <otf2/OTF2_MPI_Collectives.h>

#include <array>
#include <chrono>
#include <filesystem>
#include <map>
#include <numeric>
#include <span>

namespace hopcast::tracer {
namespace {

using Numbers = std::vector<std::uint32_t>;

int rank_in(MPI_Comm comm) {
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  return rank;
}

int size_of(MPI_Comm comm) {
  int size = 0;
  PMPI_Comm_size(comm, &size);
  return size;
}

/// Every rank's items, at rank 0.
template <class Item>
std::vector<std::vector<Item>> gather(MPI_Comm world, const std::vector<Item>& own) {
  const auto bytes = static_cast<int>(own.size() * sizeof(Item));
  std::vector<int> counts(rank_in(world) == 0 ? size_of(world) : 0);
  PMPI_Gather(&bytes, 1, MPI_INT, counts.data(), 1, MPI_INT, 0, world);
  std::vector<int> starts(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
  std::vector<Item> all(starts.back() / sizeof(Item));
  PMPI_Gatherv(own.data(), bytes, MPI_BYTE, all.data(), counts.data(), starts.data(), MPI_BYTE, 0, world);
  std::vector<std::vector<Item>> by_rank(counts.size());
  for (std::size_t rank = 0; rank < counts.size(); ++rank) {
    const auto items = std::span(all).subspan(starts[rank] / sizeof(Item), counts[rank] / sizeof(Item));
    by_rank[rank].assign(items.begin(), items.end());
  }
  return by_rank;
}

/// A registry in the archive's numbers, which go owner by owner.
struct Unified {
  Unified(MPI_Comm world, const Registry& registry, std::uint32_t first) {
    const auto count = static_cast<std::uint32_t>(registry.owned.size());
    Numbers starts(size_of(world));
    PMPI_Allgather(&count, 1, MPI_UINT32_T, starts.data(), 1, MPI_UINT32_T, world);
    end = std::accumulate(starts.begin(), starts.end(), first);
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), first);
    for (const Registry::Entry& entry : registry.entries) {
      mapping.push_back(starts[entry.owner] + entry.number);
    }
    Numbers flat;
    for (const Numbers& definition : registry.owned) {
      flat.push_back(static_cast<std::uint32_t>(definition.size()));
      flat.insert(flat.end(), definition.begin(), definition.end());
    }
    for (const Numbers& of_rank : gather(world, flat)) {
      for (auto at = of_rank.begin(); at != of_rank.end(); at += *at + 1) {
        definitions.emplace_back(at + 1, at + 1 + *at);
      }
    }
  }

  void write_mapping(OTF2_DefWriter* writer, OTF2_MappingType type) const {
    if (!mapping.empty()) {
      OTF2_IdMap* map = OTF2_IdMap_CreateFromUint32Array(mapping.size(), mapping.data(), false);
      OTF2_DefWriter_WriteMappingTable(writer, type, map);
      OTF2_IdMap_Free(map);
    }
  }

  Numbers mapping;
  std::uint32_t end;
  /// At rank 0.
  std::vector<Numbers> definitions;
};

struct Location {
  std::uint64_t events;
  OTF2_TimeStamp end;
  std::array<char, MPI_MAX_PROCESSOR_NAME> host;
};

class GlobalDefinitions {
 public:
  GlobalDefinitions(OTF2_Archive* archive, const std::vector<std::vector<Location>>& locations)
      : writer_(OTF2_Archive_GetGlobalDefWriter(archive)), locations_(locations) {}

  void write_names(const Definitions& definitions) {
    OTF2_TimeStamp end = 0;
    for (const std::vector<Location>& location : locations_) {
      end = std::max(end, location[0].end);
    }
    OTF2_GlobalDefWriter_WriteClockProperties(writer_, 1'000'000'000, 0, end, OTF2_UNDEFINED_TIMESTAMP);
    for (const std::string& word : definitions.words) {
      string(word);
    }
    OTF2_GlobalDefWriter_WriteParadigm(writer_, OTF2_PARADIGM_MPI, string("MPI"),
                                       OTF2_PARADIGM_CLASS_PROCESS);
    for (std::uint32_t index = 0; index < definitions.parameter_types.size(); ++index) {
      OTF2_GlobalDefWriter_WriteParameter(writer_, index, index, definitions.parameter_types[index]);
    }
    for (std::uint32_t index = 0; index < definitions.regions.size(); ++index) {
      const OTF2_StringRef name = string(definitions.regions[index].name);
      OTF2_GlobalDefWriter_WriteRegion(writer_, index, name, name, string(""),
                                       definitions.regions[index].role, OTF2_PARADIGM_MPI,
                                       OTF2_REGION_FLAG_NONE, string("MPI"), 0, 0);
    }
  }

  /// Group 0 has them all.
  void write_locations() {
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer_, 0, string("cluster"), string("machine"),
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    std::map<std::string, std::uint32_t> hosts;
    Numbers ranks(locations_.size());
    std::iota(ranks.begin(), ranks.end(), 0);
    for (const std::uint32_t rank : ranks) {
      const Location& own = locations_[rank][0];
      const auto [host, is_new] = hosts.emplace(own.host.data(), hosts.size() + 1);
      if (is_new) {
        OTF2_GlobalDefWriter_WriteSystemTreeNode(writer_, host->second, string(host->first), string("node"),
                                                 0);
      }
      OTF2_GlobalDefWriter_WriteLocationGroup(writer_, rank, string("MPI Rank " + std::to_string(rank)),
                                              OTF2_LOCATION_GROUP_TYPE_PROCESS, host->second,
                                              OTF2_UNDEFINED_LOCATION_GROUP);
      OTF2_GlobalDefWriter_WriteLocation(writer_, rank, string("Master thread"),
                                         OTF2_LOCATION_TYPE_CPU_THREAD, own.events, rank);
    }
    group(OTF2_GROUP_TYPE_COMM_LOCATIONS, ranks);
  }

  /// The first two communicators are the world and self.
  void write_handles(const Unified& communicators, const Unified& groups, const Unified& windows) {
    const std::array<std::string, 2> predefined{"MPI_COMM_WORLD", "MPI_COMM_SELF"};
    for (std::uint32_t index = 0; index < communicators.definitions.size(); ++index) {
      const OTF2_GroupRef members = group(index == 1 ? OTF2_GROUP_TYPE_COMM_SELF : OTF2_GROUP_TYPE_COMM_GROUP,
                                          communicators.definitions[index]);
      OTF2_GlobalDefWriter_WriteComm(
          writer_, index, string(index < 2 ? predefined.at(index) : "Comm " + std::to_string(index)), members,
          OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    }
    for (const Numbers& members : groups.definitions) {
      group(OTF2_GROUP_TYPE_COMM_GROUP, members);
    }
    for (std::uint32_t index = 0; index < windows.definitions.size(); ++index) {
      OTF2_GlobalDefWriter_WriteRmaWin(writer_, index, string("Win " + std::to_string(index)),
                                       windows.definitions[index][0],
                                       OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS);
    }
  }

 private:
  OTF2_StringRef string(const std::string& text) {
    const auto [known, is_new] = strings_.emplace(text, strings_.size());
    if (is_new) {
      OTF2_GlobalDefWriter_WriteString(writer_, known->second, text.c_str());
    }
    return known->second;
  }

  OTF2_GroupRef group(OTF2_GroupType type, const Numbers& ranks) {
    const std::vector<std::uint64_t> members(ranks.begin(), ranks.end());
    OTF2_GlobalDefWriter_WriteGroup(writer_, groups_, string(""), type, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, static_cast<std::uint32_t>(members.size()),
                                    members.data());
    return groups_++;
  }

  OTF2_GlobalDefWriter* writer_;
  const std::vector<std::vector<Location>>& locations_;
  std::map<std::string, OTF2_StringRef> strings_;
  OTF2_GroupRef groups_ = 0;
};

}  // namespace

OTF2_TimeStamp Archive::now() const {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count() - origin_;
}

std::string Archive::open(const std::string& folder) {
  PMPI_Comm_dup(MPI_COMM_WORLD, &world_);
  std::error_code error;
  int is_taken = static_cast<int>(rank_in(world_) == 0 && std::filesystem::exists(folder, error) &&
                                  !std::filesystem::is_empty(folder, error));
  PMPI_Bcast(&is_taken, 1, MPI_INT, 0, world_);
  if (is_taken != 0) {
    return folder + " exists already; move it, or name another folder in HOPCAST_TRACE";
  }
  static const OTF2_FlushCallbacks flushes{
      [](void* /*self*/, OTF2_FileType /*type*/, OTF2_LocationRef /*location*/, void* /*caller*/,
         bool /*is_last*/) -> OTF2_FlushType { return OTF2_FLUSH; },
      [](void* self, OTF2_FileType /*type*/, OTF2_LocationRef /*location*/) {
        return static_cast<Archive*>(self)->now();
      }};
  archive_ =
      OTF2_Archive_Open(folder.c_str(), "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_EVENTS_DEFAULT,
                        OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
  OTF2_Archive_SetFlushCallbacks(archive_, &flushes, this);
  if (OTF2_MPI_Archive_SetCollectiveCallbacks(archive_, world_, MPI_COMM_NULL) != OTF2_SUCCESS) {
    return "cannot write to " + folder;
  }
  OTF2_Archive_SetCreator(archive_, "Hopcast");
  OTF2_Archive_OpenEvtFiles(archive_);
  events_ = OTF2_Archive_GetEvtWriter(archive_, rank_in(world_));
  PMPI_Barrier(world_);
  origin_ = now();
  return "";
}

bool Archive::close(const Definitions& definitions, std::uint64_t lost) {
  Location own{0, now(), {}};
  int length = 0;
  PMPI_Get_processor_name(own.host.data(), &length);
  OTF2_EvtWriter_GetNumberOfEvents(events_, &own.events);
  const bool has_events = OTF2_Archive_CloseEvtWriter(archive_, events_) == OTF2_SUCCESS;
  OTF2_Archive_CloseEvtFiles(archive_);

  const Unified communicators(world_, definitions.communicators, 0);
  const Unified groups(world_, definitions.groups, communicators.end + 1);
  Registry window_registry = definitions.windows;
  for (Numbers& definition : window_registry.owned) {
    definition[0] = communicators.mapping[definition[0]];
  }
  const Unified windows(world_, window_registry, 0);
  OTF2_Archive_OpenDefFiles(archive_);
  OTF2_DefWriter* mappings = OTF2_Archive_GetDefWriter(archive_, rank_in(world_));
  communicators.write_mapping(mappings, OTF2_MAPPING_COMM);
  groups.write_mapping(mappings, OTF2_MAPPING_GROUP);
  windows.write_mapping(mappings, OTF2_MAPPING_RMA_WIN);
  OTF2_Archive_CloseDefWriter(archive_, mappings);
  OTF2_Archive_CloseDefFiles(archive_);

  PMPI_Allreduce(MPI_IN_PLACE, &lost, 1, MPI_UINT64_T, MPI_SUM, world_);
  if (const auto locations = gather(world_, std::vector{own}); !locations.empty()) {
    GlobalDefinitions global(archive_, locations);
    global.write_names(definitions);
    global.write_locations();
    global.write_handles(communicators, groups, windows);
    if (lost > 0) {
      OTF2_Archive_SetProperty(archive_, "HOPCAST::LOST_CALLS", std::to_string(lost).c_str(), true);
    }
  }
  const bool is_closed = OTF2_Archive_Close(archive_) == OTF2_SUCCESS;
  PMPI_Comm_free(&world_);
  return has_events && is_closed;
}

}  // namespace hopcast::tracer
