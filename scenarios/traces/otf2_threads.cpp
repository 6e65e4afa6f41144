#include "scenarios/traces/otf2_threads.hpp"

namespace hopcast {
namespace {

struct Otf2Thread {
  const Otf2Archive& archive;
  std::exception_ptr failure;

  OTF2_CallbackCode refuse() {
    return guarded(failure, [] {
      throw InputError(
          "it communicates through MPI, and only the calls of a rank's main thread can be replayed");
    });
  }
};

template <class... Arguments>
OTF2_CallbackCode on_thread_message(OTF2_LocationRef /*location*/, OTF2_TimeStamp /*time*/,
                                    std::uint64_t /*position*/, void* user, Arguments... /*rest*/) {
  return static_cast<Otf2Thread*>(user)->refuse();
}

template <class... Arguments>
OTF2_CallbackCode on_thread_window(OTF2_LocationRef /*location*/, OTF2_TimeStamp /*time*/,
                                   std::uint64_t /*position*/, void* user, OTF2_AttributeList* /*attributes*/,
                                   OTF2_RmaWinRef window, Arguments... /*rest*/) {
  Otf2Thread& thread = *static_cast<Otf2Thread*>(user);
  const auto comm = thread.archive.windows.find(window);
  const bool is_mpi =
      comm != thread.archive.windows.end() && thread.archive.communicators.contains(comm->second);
  return is_mpi ? thread.refuse() : OTF2_CALLBACK_SUCCESS;
}

}  // namespace

void check_otf2_thread(const Otf2Archive& archive, OTF2_LocationRef location) {
  const std::unique_ptr<OTF2_EvtReaderCallbacks, decltype(&OTF2_EvtReaderCallbacks_Delete)> owner(
      OTF2_EvtReaderCallbacks_New(), OTF2_EvtReaderCallbacks_Delete);
  OTF2_EvtReaderCallbacks* all = owner.get();
  OTF2_EvtReaderCallbacks_SetMpiSendCallback(all, on_thread_message);
  OTF2_EvtReaderCallbacks_SetMpiRecvCallback(all, on_thread_message);
  OTF2_EvtReaderCallbacks_SetMpiIsendCallback(all, on_thread_message);
  OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(all, on_thread_message);
  OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(all, on_thread_message);
  OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(all, on_thread_message);
  OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(all, on_thread_message);
  OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback(all, on_thread_message);
  OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(all, on_thread_message);
  OTF2_EvtReaderCallbacks_SetRmaPutCallback(all, on_thread_window);
  OTF2_EvtReaderCallbacks_SetRmaGetCallback(all, on_thread_window);
  OTF2_EvtReaderCallbacks_SetRmaAtomicCallback(all, on_thread_window);
  OTF2_EvtReaderCallbacks_SetRmaRequestLockCallback(all, on_thread_window);
  Otf2Thread thread{archive};
  archive.read_events(location, all, &thread, thread.failure);
}

}  // namespace hopcast
