#pragma once

#include <otf2/otf2.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "sim/units/quantities.hpp"

namespace hopcast {

/// Writes a trace as Score-P would, in picoseconds. Communicator 0 is the world, and MPI_Init ends at zero.
class Otf2Writer {
 public:
  using Events = std::function<void(OTF2_EvtWriter*, OTF2_TimeStamp)>;
  static constexpr OTF2_CommRef self = 1;
  static constexpr OTF2_RmaWinRef mpi_window = 0;
  static constexpr OTF2_RmaWinRef gpu_window = 1;

  Otf2Writer(const std::string& folder, int ranks, bool has_init = true)
      : archive_(OTF2_Archive_Open(folder.c_str(), "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                   OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE)),
        ranks_(ranks) {
    static const OTF2_FlushCallbacks flushes{
        [](auto... /*arguments*/) -> OTF2_FlushType { return OTF2_FLUSH; }, nullptr};
    OTF2_Archive_SetFlushCallbacks(archive_, &flushes, nullptr);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive_);
    OTF2_Archive_OpenEvtFiles(archive_);
    for (int rank = 0; rank < ranks; ++rank) {
      writers_.push_back(OTF2_Archive_GetEvtWriter(archive_, rank));
      if (has_init) {
        call(rank, "MPI_Init", Time(), Time());
      }
    }
  }

  /// A location after the ranks', for a thread or a GPU's stream.
  int add_thread() {
    writers_.push_back(OTF2_Archive_GetEvtWriter(archive_, writers_.size()));
    return static_cast<int>(writers_.size() - 1);
  }

  /// An event of OTF2's with its arguments, for `call`.
  static Events event(auto write, auto... arguments) {
    return [=](OTF2_EvtWriter* writer, OTF2_TimeStamp time) { write(writer, nullptr, time, arguments...); };
  }

  void call(int rank, const std::string& name, Time start, Time end, const std::vector<Events>& events = {}) {
    const auto region = static_cast<OTF2_RegionRef>(std::ranges::find(names_, name) - names_.begin());
    if (region == names_.size()) {
      names_.push_back(name);
    }
    if (unwinds) {
      OTF2_EvtWriter_CallingContextEnter(writers_[rank], nullptr, start.count(), region, 1);
    } else {
      OTF2_EvtWriter_Enter(writers_[rank], nullptr, start.count(), region);
    }
    for (const Events& each : events) {
      each(writers_[rank], start.count());
    }
    (unwinds ? OTF2_EvtWriter_CallingContextLeave : OTF2_EvtWriter_Leave)(writers_[rank], nullptr,
                                                                          end.count(), region);
  }

  /// Writes an event outside any call.
  void at(int rank, Time time, const Events& events) { events(writers_[rank], time.count()); }

  /// Each rank that has an end calls MPI_Finalize then.
  void close(const std::vector<Time>& ends) {
    for (int rank = 0; const Time end : ends) {
      call(rank++, "MPI_Finalize", end, end);
    }
    OTF2_GlobalDefWriter* global = OTF2_Archive_GetGlobalDefWriter(archive_);
    OTF2_GlobalDefWriter_WriteClockProperties(global, 1'000'000'000'000, 0, 0, OTF2_UNDEFINED_TIMESTAMP);
    for (std::uint32_t name = 0; name < names_.size(); ++name) {
      OTF2_GlobalDefWriter_WriteString(global, name, names_[name].c_str());
      OTF2_GlobalDefWriter_WriteRegion(global, name, name, name, name, OTF2_REGION_ROLE_FUNCTION,
                                       OTF2_PARADIGM_MPI, OTF2_REGION_FLAG_NONE, name, 0, 0);
      OTF2_GlobalDefWriter_WriteCallingContext(global, name, name, OTF2_UNDEFINED_SOURCE_CODE_LOCATION,
                                               OTF2_UNDEFINED_CALLING_CONTEXT);
    }
    std::vector<std::uint64_t> ranks(writers_.size());
    std::iota(ranks.begin(), ranks.end(), 0);
    for (const std::uint64_t rank : ranks) {
      std::uint64_t events = 0;
      OTF2_EvtWriter_GetNumberOfEvents(writers_[rank], &events);
      OTF2_Archive_CloseEvtWriter(archive_, writers_[rank]);
      OTF2_GlobalDefWriter_WriteLocation(global, rank, 0, OTF2_LOCATION_TYPE_CPU_THREAD, events, 0);
    }
    for (const OTF2_GroupType type : {OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_GROUP_TYPE_COMM_GROUP}) {
      OTF2_GlobalDefWriter_WriteGroup(global, type, 0, type, OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, ranks_,
                                      ranks.data());
    }
    OTF2_GlobalDefWriter_WriteComm(global, 0, 0, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_UNDEFINED_COMM,
                                   OTF2_COMM_FLAG_NONE);
    OTF2_GlobalDefWriter_WriteGroup(global, 0, 0, OTF2_GROUP_TYPE_COMM_SELF, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, 0, nullptr);
    OTF2_GlobalDefWriter_WriteGroup(global, 1, 0, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_CUDA,
                                    OTF2_GROUP_FLAG_NONE, ranks_, ranks.data());
    OTF2_GlobalDefWriter_WriteComm(global, self, 0, 0, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    OTF2_GlobalDefWriter_WriteComm(global, 2, 0, 1, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    OTF2_GlobalDefWriter_WriteRmaWin(global, mpi_window, 0, 0, OTF2_RMA_WIN_FLAG_NONE);
    OTF2_GlobalDefWriter_WriteRmaWin(global, gpu_window, 0, 2, OTF2_RMA_WIN_FLAG_NONE);
    OTF2_Archive_CloseEvtFiles(archive_);
    OTF2_Archive_Close(archive_);
  }

  /// Whether calls are written as calling contexts, as they are with SCOREP_ENABLE_UNWINDING.
  bool unwinds = false;

 private:
  OTF2_Archive* archive_;
  std::uint32_t ranks_;
  std::vector<OTF2_EvtWriter*> writers_;
  std::vector<std::string> names_;
};

}  // namespace hopcast
