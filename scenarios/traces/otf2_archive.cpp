#include "scenarios/traces/otf2_archive.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "scenarios/traces/trace_files.hpp"
#include "sim/process/file_guard.hpp"

namespace hopcast {
namespace {

OTF2_Reader* open_quietly(const std::filesystem::path& anchor) {
  // The library would print its own account of each error, down its whole stack.
  [[maybe_unused]] static const OTF2_ErrorCallback usual = OTF2_Error_RegisterCallback(
      [](void* /*user*/, const char* /*file*/, std::uint64_t /*line*/, const char* /*function*/,
         OTF2_ErrorCode code, const char* /*format*/, va_list /*arguments*/) { return code; },
      nullptr);
  if (!std::filesystem::is_regular_file(anchor)) {
    throw InputError(std::filesystem::is_directory(anchor.parent_path() / anchor.stem())
                         ? "the trace is cut off: this file, which is written in MPI_Finalize, is missing"
                         : "there is no such file");
  }
  std::ranges::for_each(parts_of_trace(anchor), note_input);
  OTF2_Reader* reader = OTF2_Reader_Open(anchor.c_str());
  if (reader == nullptr) {
    throw InputError("it is no anchor file of OTF2, or it is cut off");
  }
  return reader;
}

std::string owned_text(char* text) {
  const std::unique_ptr<char, decltype(&std::free)> owner(text, std::free);
  return text == nullptr ? "" : text;
}

}  // namespace

Otf2Archive::Otf2Archive(const std::filesystem::path& anchor)
    : reader_(open_quietly(anchor), OTF2_Reader_Close) {
  OTF2_Reader_SetSerialCollectiveCallbacks(reader_.get());
  char* text = nullptr;
  OTF2_Reader_GetCreator(reader_.get(), &text);
  const std::string creator = owned_text(std::exchange(text, nullptr));
  is_ours = creator == "Hopcast";
  has_mappings_ = is_ours || creator.starts_with("Score-P");
  OTF2_Reader_GetProperty(reader_.get(), "HOPCAST::LOST_CALLS", &text);
  lost_calls = owned_text(text);
  read_definitions();
  if (ranks.empty() || !(picoseconds_per_tick > 0)) {
    throw InputError("it defines no MPI ranks, or no clock");
  }
  for (const auto& [location, events] : locations) {
    OTF2_Reader_SelectLocation(reader_.get(), location);
  }
  OTF2_Reader_OpenDefFiles(reader_.get());
  OTF2_Reader_OpenEvtFiles(reader_.get());
}

void Otf2Archive::read_definitions() {
  const std::unique_ptr<OTF2_GlobalDefReaderCallbacks, decltype(&OTF2_GlobalDefReaderCallbacks_Delete)> owner(
      OTF2_GlobalDefReaderCallbacks_New(), OTF2_GlobalDefReaderCallbacks_Delete);
  // Each lambda gets the archive, and then the leading arguments of its definition.
  const auto set = [&owner]<class Define>(auto setter, Define /*define*/) {
    setter(owner.get(), [](void* user, auto... arguments) {
      auto& self = *static_cast<Otf2Archive*>(user);
      return guarded(self.failure_, [&] { Define()(self, arguments...); });
    });
  };
  set(OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback,
      [](Otf2Archive& self, std::uint64_t ticks, auto... /*rest*/) {
        self.picoseconds_per_tick = ticks == 0 ? 0 : 1e12 / static_cast<double>(ticks);
      });
  set(OTF2_GlobalDefReaderCallbacks_SetStringCallback,
      [](Otf2Archive& self, OTF2_StringRef own, const char* text) { self.strings[own] = text; });
  set(OTF2_GlobalDefReaderCallbacks_SetParameterCallback,
      [](Otf2Archive& self, OTF2_ParameterRef own, OTF2_StringRef name, auto /*type*/) {
        self.parameters[own] = defined(self.strings, name, "string");
      });
  set(OTF2_GlobalDefReaderCallbacks_SetRegionCallback,
      [](Otf2Archive& self, OTF2_RegionRef own, OTF2_StringRef name, auto /*canonical*/, auto /*description*/,
         OTF2_RegionRole role, OTF2_Paradigm paradigm, auto... /*rest*/) {
        self.regions[own] = {defined(self.strings, name, "string"), role, paradigm == OTF2_PARADIGM_MPI};
        self.defines_init = self.defines_init || self.regions[own].name == "MPI_Init" ||
                            self.regions[own].name == "MPI_Init_thread";
      });
  set(OTF2_GlobalDefReaderCallbacks_SetLocationCallback,
      [](Otf2Archive& self, OTF2_LocationRef own, auto /*name*/, auto /*type*/, std::uint64_t events,
         auto /*group*/) { self.locations[own] = events; });
  set(OTF2_GlobalDefReaderCallbacks_SetGroupCallback,
      [](Otf2Archive& self, OTF2_GroupRef own, auto /*name*/, OTF2_GroupType type, OTF2_Paradigm paradigm,
         OTF2_GroupFlag flags, std::uint32_t count, const std::uint64_t* members) {
        if (paradigm == OTF2_PARADIGM_MPI && type == OTF2_GROUP_TYPE_COMM_LOCATIONS) {
          self.ranks.assign(members, members + count);
        } else if (paradigm == OTF2_PARADIGM_MPI) {
          self.groups[own] = {
              type, (flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0, {members, members + count}};
        }
      });
  set(OTF2_GlobalDefReaderCallbacks_SetCommCallback,
      [](Otf2Archive& self, OTF2_CommRef own, auto /*name*/, OTF2_GroupRef group, auto... /*rest*/) {
        if (self.groups.contains(group)) {
          self.communicators[own] = group;
        }
      });
  set(OTF2_GlobalDefReaderCallbacks_SetRmaWinCallback,
      [](Otf2Archive& self, OTF2_RmaWinRef own, auto /*name*/, OTF2_CommRef comm, auto /*flags*/) {
        self.windows[own] = comm;
      });

  OTF2_GlobalDefReader* definitions = OTF2_Reader_GetGlobalDefReader(reader_.get());
  std::uint64_t expected = 0;
  std::uint64_t count = 0;
  OTF2_Reader_GetNumberOfGlobalDefinitions(reader_.get(), &expected);
  if (definitions != nullptr) {
    OTF2_Reader_RegisterGlobalDefCallbacks(reader_.get(), definitions, owner.get(), this);
    OTF2_Reader_ReadGlobalDefinitions(reader_.get(), definitions, expected, &count);
  }
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  if (definitions == nullptr || count != expected) {
    throw InputError(fmt::format("the trace is cut off: it has {} of its {} definitions", count, expected));
  }
}

void Otf2Archive::read_events(OTF2_LocationRef location, const OTF2_EvtReaderCallbacks* callbacks, void* user,
                              const std::exception_ptr& failure) const {
  const std::uint64_t expected = defined(locations, location, "location");
  std::uint64_t count = 0;
  // These map the location's own numbers to the archive's.
  if (OTF2_DefReader* mappings = OTF2_Reader_GetDefReader(reader_.get(), location)) {
    const OTF2_ErrorCode status = OTF2_Reader_ReadAllLocalDefinitions(reader_.get(), mappings, &count);
    OTF2_Reader_CloseDefReader(reader_.get(), mappings);
    if (status != OTF2_SUCCESS) {
      throw InputError("the trace is cut off, in the local definitions");
    }
  } else if (has_mappings_) {
    throw InputError("the trace is cut off: the local definitions are missing");
  }
  count = 0;
  if (OTF2_EvtReader* events = OTF2_Reader_GetEvtReader(reader_.get(), location)) {
    OTF2_Reader_RegisterEvtCallbacks(reader_.get(), events, callbacks, user);
    OTF2_Reader_ReadLocalEvents(reader_.get(), events, expected == 0 ? OTF2_UNDEFINED_UINT64 : expected,
                                &count);
    OTF2_Reader_CloseEvtReader(reader_.get(), events);
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
  if (count < expected) {
    throw InputError(fmt::format("the trace is cut off after {} of its {} events", count, expected));
  }
}

}  // namespace hopcast
