// The MPI events of OTF2, as Score-P and our tracer write them.

#include <fmt/format.h>

#include "protocols/one_sided/rma_channel.hpp"
#include "scenarios/traces/collective_sizes.hpp"
#include "scenarios/traces/otf2_calls.hpp"
#include "scenarios/traces/otf2_threads.hpp"
#include "scenarios/traces/trace_files.hpp"
#include "sim/process/heartbeat.hpp"
#include "sim/units/units.hpp"

namespace hopcast {
namespace {

using Kind = TraceStep::Kind;
using enum Collective;

/// The collective for each OTF2_CollectiveOp, in OTF2's numbering. An exscan runs as a scan.
constexpr std::array operations{barrier,
                                bcast,
                                gather,
                                gatherv,
                                scatter,
                                scatterv,
                                allgather,
                                allgatherv,
                                alltoall,
                                alltoallv,
                                alltoallv,
                                allreduce,
                                reduce,
                                reduce_scatter,
                                scan,
                                scan,
                                reduce_scatter_block};

std::int64_t bytes(std::uint64_t count) {
  return static_cast<std::int64_t>(std::min<std::uint64_t>(count, std::uint64_t{1} << 62));
}
int rank_number(std::uint64_t rank) {
  return rank == OTF2_UNDEFINED_UINT32 ? TraceStep::every
                                       : static_cast<int>(std::min<std::uint64_t>(rank, 1 << 30));
}

/// Gives the archive's communicators and groups their numbers in the recording, as they are first used.
class Handles {
 public:
  Handles(const Otf2Archive& archive, Recorder& recorder) : archive_(archive), recorder_(recorder) {}

  int group(OTF2_GroupRef reference) {
    return number({false, reference, 0}, Otf2Archive::defined(archive_.groups, reference, "group"), 0);
  }

  /// Sets a step's communicator and peer. Returns false for an intercommunicator.
  bool address(TraceStep& step, OTF2_CommRef comm, std::uint32_t peer, int rank) {
    if (!archive_.communicators.contains(comm)) {
      return false;
    }
    const Otf2Archive::RankGroup& members = archive_.groups.at(archive_.communicators.at(comm));
    step.group = number({true, comm, members.type == OTF2_GROUP_TYPE_COMM_SELF ? rank : 0}, members, rank);
    step.peer = rank_number(peer);
    if (members.has_global_peers && step.peer >= 0) {
      step.peer = recorder_.recording().groups[step.group].rank_of(step.peer).value_or(-2);
    }
    return true;
  }

 private:
  using Key = std::tuple<bool, std::uint32_t, int>;

  int number(const Key& key, const Otf2Archive::RankGroup& group, int rank) {
    const auto [known, is_new] = numbers_.try_emplace(key);
    if (is_new) {
      std::vector<RankId> members(group.members.size());
      std::ranges::transform(group.members, members.begin(), rank_number);
      known->second = recorder_.add_group(
          group.type == OTF2_GROUP_TYPE_COMM_SELF ? Group::range(rank, 1) : Group::of(std::move(members)));
    }
    return known->second;
  }

  const Otf2Archive& archive_;
  Recorder& recorder_;
  std::map<Key, int> numbers_;
};

/// Turns one rank's events into steps. Each event has a method that takes its arguments.
class Events {
 public:
  Events(const Otf2Archive& archive, Recorder& recorder, Handles& handles, int rank)
      : calls(archive, recorder, rank),
        archive_(archive),
        recorder_(recorder),
        handles_(handles),
        rank_(rank) {}

  void enter(OTF2_RegionRef region) { calls.enter(region); }
  void leave(OTF2_RegionRef region) {
    calls.leave(region);
    next_step_ = {};
  }
  void switched(OTF2_MeasurementMode mode) { calls.switch_recording(mode == OTF2_MEASUREMENT_ON); }
  void flushed(OTF2_TimeStamp /*end*/) {
    recorder_.note("the tracer wrote to disk during the run, and that time stands in the trace");
  }

  void word(OTF2_ParameterRef parameter, OTF2_StringRef value) {
    const std::string& text = Otf2Archive::defined(archive_.strings, value, "string");
    if (is_named(parameter, "operator")) {
      next_step_.combiner =
          text == "non-commutative"
              ? TraceStep::ordered_operator
              : static_cast<std::uint8_t>(std::ranges::find(operator_names, text) - operator_names.begin());
    } else if (const auto* const name = std::ranges::find(datatype_names, text);
               is_named(parameter, "datatype") && name != datatype_names.end()) {
      next_step_.datatype = static_cast<Datatype>(name - datatype_names.begin());
    }
  }
  void number(OTF2_ParameterRef parameter, std::uint64_t value) {
    if (is_named(parameter, "assertions")) {
      next_step_.flags |= static_cast<std::uint8_t>(value & 7U);
    } else if (is_named(parameter, "synchronous")) {
      next_step_.flags |= TraceStep::synchronous;
    } else if (is_named(parameter, "buffered")) {
      next_step_.flags |= TraceStep::buffered;
    } else if (is_named(parameter, "sent to")) {
      next_step_.size = bytes(value);
    } else if (is_named(parameter, "received from")) {
      counts_.push_back({std::exchange(next_step_.size, 0), bytes(value)});
    } else if (is_named(parameter, "probed source")) {
      next_step_.peer = rank_number(value);
    } else if (is_named(parameter, "probed tag")) {
      calls.probes.found(calls.add({.kind = Kind::poll}), next_step_.peer, static_cast<Tag>(value));
    }
  }

  void send(std::uint32_t peer, OTF2_CommRef comm, std::uint32_t tag, std::uint64_t size) {
    if (calls.name().starts_with("MPI_I") || calls.name().starts_with("MPI_Start")) {
      recorder_.note(
          "the trace does not record requests, so a non-blocking send is never waited for, and a "
          "receive is posted at its wait");
      constexpr std::uint64_t never_awaited = TraceStep::unnamed_request - 1;
      isend(peer, comm, tag, size, never_awaited);
    } else {
      calls.add_blocking(message(Kind::send, peer, comm, tag, size));
    }
  }
  void receive(std::uint32_t peer, OTF2_CommRef comm, std::uint32_t tag, std::uint64_t size) {
    const TraceStep step = message(Kind::receive, peer, comm, tag, size);
    calls.probes.received(calls.add_blocking(step), step, calls.probes.receive_is_posted());
  }
  void isend(std::uint32_t peer, OTF2_CommRef comm, std::uint32_t tag, std::uint64_t size,
             std::uint64_t request) {
    calls.add(message(Kind::send, peer, comm, tag, size, request));
  }
  void sent(std::uint64_t request) { calls.add({.kind = Kind::wait, .request = request}); }
  /// Only its end tells what a receive is for.
  void irecv(std::uint64_t request) {
    receives_[request] = {calls.add({}), calls.here(), calls.probes.receive_is_posted()};
  }
  void received(std::uint32_t peer, OTF2_CommRef comm, std::uint32_t tag, std::uint64_t size,
                std::uint64_t request) {
    if (calls.gaps() && !receives_.contains(request)) {  // it was posted while recording was off
      irecv(request);
    }
    const Posted& posted = Otf2Archive::defined(receives_, request, "request");
    const TraceStep step = message(Kind::receive, peer, comm, tag, size, request);
    recorder_.replace(rank_, posted.step, step);
    calls.probes.received(posted.step, step, posted.probes);
    receives_.erase(request);
    sent(request);
  }
  void cancelled(std::uint64_t request) {
    if (receives_.erase(request) == 0 && !calls.gaps()) {
      calls.pass_over("it ends a cancelled send");
    }
  }

  void collective(OTF2_CollectiveOp operation, OTF2_CommRef comm, std::uint32_t root, std::uint64_t out,
                  std::uint64_t in) {
    if (calls.name().starts_with("MPI_Comm_spawn") || calls.name() == "MPI_Comm_accept" ||
        calls.name() == "MPI_Comm_connect" || calls.name() == "MPI_Comm_join") {
      calls.pass_over("it reaches processes outside the trace");
    } else if (operation != OTF2_COLLECTIVE_OP_DESTROY_HANDLE && !calls.is_starting_or_ending()) {
      next_step_.flags |= TraceStep::blocking;
      describe(begin_collective(0), operation, comm, root, out, in);
    }
  }
  void icollective(std::uint64_t request) { begun_[request] = &begin_collective(request); }
  void collected(OTF2_CollectiveOp operation, OTF2_CommRef comm, std::uint32_t root, std::uint64_t out,
                 std::uint64_t in, std::uint64_t request) {
    if (calls.gaps() && !begun_.contains(request)) {  // it began while recording was off
      icollective(request);
    }
    describe(*Otf2Archive::defined(begun_, request, "request"), operation, comm, root, out, in);
    begun_.erase(request);
    sent(request);
  }

  void window_collective(OTF2_CollectiveOp operation, OTF2_RmaSyncLevel /*level*/, OTF2_RmaWinRef window,
                         std::uint32_t /*root*/, std::uint64_t /*out*/, std::uint64_t /*in*/) {
    if (is_foreign(window)) {
      return;
    }
    operation == OTF2_COLLECTIVE_OP_BARRIER
        ? on_window(Kind::fence, window, OTF2_UNDEFINED_UINT32)
        : collective(OTF2_COLLECTIVE_OP_BARRIER, Otf2Archive::defined(archive_.windows, window, "window"), 0,
                     0, 0);
  }
  void group_sync(OTF2_RmaSyncLevel level, OTF2_RmaWinRef window, OTF2_GroupRef group) {
    const bool is_failed_test = calls.name() == "MPI_Win_test" && level == OTF2_RMA_SYNC_LEVEL_NONE;
    if (is_failed_test || is_foreign(window)) {
      return;
    }
    const std::map<std::string_view, Kind> kinds{
        {"MPI_Win_post", Kind::post}, {"MPI_Win_start", Kind::start}, {"MPI_Win_complete", Kind::complete}};
    next_step_.size = handles_.group(group);
    on_window(kinds.contains(calls.name()) ? kinds.at(calls.name()) : Kind::close, window,
              OTF2_UNDEFINED_UINT32);
  }
  void lock(OTF2_RmaWinRef window, std::uint32_t target, std::uint64_t /*id*/, OTF2_LockType type) {
    if (locks_.emplace(window, target).second) {  // its request and its grant may both have an event
      next_step_.flags |= type == OTF2_LOCK_EXCLUSIVE ? TraceStep::exclusive : std::uint8_t{0};
      on_window(Kind::lock, window, target);
    }
  }
  void unlock(OTF2_RmaWinRef window, std::uint32_t target, std::uint64_t /*id*/) {
    locks_.erase({window, target});
    on_window(Kind::unlock, window, target);
  }
  void sync(OTF2_RmaWinRef window, std::uint32_t target, OTF2_RmaSyncType /*type*/) {
    if (calls.name().starts_with("MPI_Win_flush") && static_cast<std::int32_t>(target) >= -1) {
      on_window(Kind::flush, window, target);
    }
  }
  /// Handles the completion of a request-based operation, such as MPI_Rput.
  void accessed(OTF2_RmaWinRef window, std::uint64_t /*id*/) {
    if (calls.name().starts_with("MPI_Wait") || calls.name().starts_with("MPI_Test")) {
      on_window(Kind::flush, window, OTF2_UNDEFINED_UINT32);
    }
  }
  void put(OTF2_RmaWinRef window, std::uint32_t target, std::uint64_t size, std::uint64_t /*id*/) {
    access(RmaKind::put, window, target, size);
  }
  void get(OTF2_RmaWinRef window, std::uint32_t target, std::uint64_t size, std::uint64_t /*id*/) {
    access(RmaKind::get, window, target, size);
  }
  void atomic(OTF2_RmaWinRef window, std::uint32_t target, OTF2_RmaAtomicType type, std::uint64_t out,
              std::uint64_t in, std::uint64_t /*id*/) {
    if (type == OTF2_RMA_ATOMIC_TYPE_COMPARE_AND_SWAP || calls.name() == "MPI_Fetch_and_op") {
      access(calls.name() == "MPI_Fetch_and_op" ? RmaKind::fetch_and_op : RmaKind::compare_and_swap, window,
             target, in);
    } else {
      access(in > 0 ? RmaKind::get_accumulate : RmaKind::accumulate, window, target, std::max(out, in));
    }
  }

  void finish() {
    calls.end_unrecorded();
    calls.finish();
    if (calls.gaps()) {  // the requests that are left ended while recording was off
      for (const auto& [request, begun] : begun_) {
        begun->amounts.emplace();
      }
      record_described();
      return;
    }
    if (!receives_.empty()) {
      calls.list_unreplayable("MPI_Irecv", receives_.begin()->second.place,
                              "it never ends, so the trace does not say what it got");
    }
    if (!begun_.empty()) {
      throw InputError("a non-blocking collective never ends, so the trace does not say which it is");
    }
  }

  Otf2Calls calls;
  std::exception_ptr failure;

 private:
  struct Posted {
    std::int64_t step;
    Otf2Calls::Place place;
    Otf2Probes::Steps probes;
  };
  struct Begun {
    std::int64_t number;
    TraceStep step;
    std::size_t counts;
    std::optional<Amounts> amounts;
  };

  bool is_named(OTF2_ParameterRef parameter, std::string_view name) const {
    return archive_.is_ours && Otf2Archive::defined(archive_.parameters, parameter, "parameter") == name;
  }

  /// Gives a step its kind, communicator and peer. On an intercommunicator it returns an empty step.
  TraceStep addressed(TraceStep step, Kind kind, OTF2_CommRef comm, std::uint32_t peer) {
    step.kind = kind;
    if (!handles_.address(step, comm, peer, rank_)) {
      calls.pass_over("it is on an intercommunicator");
      return {};
    }
    return step;
  }

  TraceStep message(Kind kind, std::uint32_t peer, OTF2_CommRef comm, std::uint32_t tag, std::uint64_t size,
                    std::uint64_t request = 0) {
    TraceStep step = addressed(std::exchange(next_step_, {}), kind, comm, peer);
    const std::string_view name = calls.name();
    step.flags |= name == "MPI_Ssend" || name == "MPI_Issend" ? TraceStep::synchronous : std::uint8_t{0};
    step.flags |= name == "MPI_Bsend" || name == "MPI_Ibsend" ? TraceStep::buffered : std::uint8_t{0};
    step.tag = tag;
    step.size = bytes(size);
    step.request = request;
    return step;
  }

  Begun& begin_collective(std::uint64_t request) {
    next_step_.request = request;
    for (const Amounts& pair : counts_) {
      calls.add({.kind = Kind::counts,
                 .group = TraceStep::every,
                 .size = pair.sent,
                 .request = static_cast<std::uint64_t>(pair.received)});
    }
    return collectives_.emplace_back(
        Begun{calls.add({}), std::exchange(next_step_, {}), std::exchange(counts_, {}).size()});
  }

  /// Making a communicator is taken to be one small allreduce, in which the ranks agree on its number.
  void describe(Begun& begun, OTF2_CollectiveOp operation, OTF2_CommRef comm, std::uint32_t root,
                std::uint64_t out, std::uint64_t in) {
    const bool makes = operation >= operations.size();
    const Collective kind = makes ? allreduce : operations.at(operation);
    begun.step = addressed(begun.step, Kind::collective, comm, has_root(kind) ? root : OTF2_UNDEFINED_UINT32);
    begun.step.operation = static_cast<std::uint8_t>(kind);
    begun.step.peer = has_root(kind) ? begun.step.peer : 0;
    const int ranks =
        begun.step.kind == Kind::nothing ? 0 : recorder_.recording().groups[begun.step.group].size();
    begun.amounts = makes ? Amounts{std::int64_t{4} * ranks} : Amounts{bytes(out), bytes(in)};
    if (std::cmp_not_equal(begun.counts, archive_.is_ours && kind == alltoallv ? ranks : 0)) {
      throw InputError("the counts do not fit the collective");
    }
    if (!archive_.is_ours && kind == alltoallv) {
      recorder_.note(
          "Score-P records only each rank's totals of an alltoallv, so those are spread over the pairs in "
          "proportion");
    } else if (!archive_.is_ours && !makes && may_be_in_place(kind, *begun.amounts, ranks)) {
      recorder_.note(
          "Score-P does not say whether a collective was in place; one that was is replayed with (P - 1)/P "
          "of its size");
    }
    record_described();
  }

  /// Collectives are matched across ranks in the order in which they began.
  void record_described() {
    for (; !collectives_.empty() && collectives_.front().amounts; collectives_.pop_front()) {
      if (Begun& first = collectives_.front(); first.step.kind != Kind::nothing) {
        recorder_.size_collective(rank_, first.step, *first.amounts, archive_.is_ours);
        recorder_.replace(rank_, first.number, first.step);
      }
    }
  }

  /// Whether a window is not MPI's. Score-P also uses windows for SHMEM, and for copies to and from GPUs.
  bool is_foreign(OTF2_RmaWinRef window) {
    if (archive_.communicators.contains(Otf2Archive::defined(archive_.windows, window, "window"))) {
      return false;
    }
    recorder_.note("one-sided operations that are not MPI's, such as copies to a GPU, count as computation");
    next_step_ = {};
    return true;
  }

  void on_window(Kind kind, OTF2_RmaWinRef window, std::uint32_t target) {
    const bool has_null_target = (calls.name() == "MPI_Win_lock" || calls.name() == "MPI_Win_unlock") &&
                                 static_cast<std::int32_t>(target) < 0;
    if (has_null_target || is_foreign(window)) {
      return;
    }
    TraceStep step = addressed(std::exchange(next_step_, {}), kind,
                               Otf2Archive::defined(archive_.windows, window, "window"), target);
    step.tag = window;
    step.peer = step.is_active_target() ? 0 : step.peer;
    calls.add(step);
  }
  void access(RmaKind kind, OTF2_RmaWinRef window, std::uint32_t target, std::uint64_t size) {
    next_step_.operation = static_cast<std::uint8_t>(kind);
    next_step_.size = bytes(size);
    on_window(Kind::access, window, target);
  }

  const Otf2Archive& archive_;
  Recorder& recorder_;
  Handles& handles_;
  int rank_;
  /// What the parameter events since the last step have said about the next one.
  TraceStep next_step_;
  std::vector<Amounts> counts_;
  std::map<std::uint64_t, Posted> receives_;
  std::deque<Begun> collectives_;
  std::map<std::uint64_t, Begun*> begun_;
  std::set<std::pair<OTF2_RmaWinRef, std::uint32_t>> locks_;
};

template <auto Method, class... Arguments>
OTF2_CallbackCode on(OTF2_LocationRef /*location*/, OTF2_TimeStamp time, std::uint64_t position, void* user,
                     OTF2_AttributeList* /*attributes*/, Arguments... arguments) {
  Events& events = *static_cast<Events*>(user);
  return guarded(events.failure, [&] {
    if (constexpr std::uint64_t heartbeat_interval = 1 << 16; position % heartbeat_interval == 0) {
      heartbeat(fmt::format("reading event {} of a rank's trace", position));
    }
    events.calls.advance(time, position);
    (events.*Method)(arguments...);
  });
}

using Callbacks = std::unique_ptr<OTF2_EvtReaderCallbacks, decltype(&OTF2_EvtReaderCallbacks_Delete)>;

Callbacks mpi_callbacks() {
  Callbacks owner(OTF2_EvtReaderCallbacks_New(), OTF2_EvtReaderCallbacks_Delete);
  OTF2_EvtReaderCallbacks* all = owner.get();
  OTF2_EvtReaderCallbacks_SetEnterCallback(all, on<&Events::enter>);
  OTF2_EvtReaderCallbacks_SetLeaveCallback(all, on<&Events::leave>);
  OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(all, on<&Events::switched>);
  OTF2_EvtReaderCallbacks_SetBufferFlushCallback(all, on<&Events::flushed>);
  OTF2_EvtReaderCallbacks_SetParameterStringCallback(all, on<&Events::word>);
  OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback(all, on<&Events::number>);
  OTF2_EvtReaderCallbacks_SetMpiSendCallback(all, on<&Events::send>);
  OTF2_EvtReaderCallbacks_SetMpiRecvCallback(all, on<&Events::receive>);
  OTF2_EvtReaderCallbacks_SetMpiIsendCallback(all, on<&Events::isend>);
  OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(all, on<&Events::sent>);
  OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(all, on<&Events::irecv>);
  OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(all, on<&Events::received>);
  OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(all, on<&Events::cancelled>);
  OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(all, on<&Events::collective>);
  OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback(all, on<&Events::icollective>);
  OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(all, on<&Events::collected>);
  OTF2_EvtReaderCallbacks_SetRmaCollectiveEndCallback(all, on<&Events::window_collective>);
  OTF2_EvtReaderCallbacks_SetRmaGroupSyncCallback(all, on<&Events::group_sync>);
  OTF2_EvtReaderCallbacks_SetRmaRequestLockCallback(all, on<&Events::lock>);
  OTF2_EvtReaderCallbacks_SetRmaAcquireLockCallback(all, on<&Events::lock>);
  OTF2_EvtReaderCallbacks_SetRmaReleaseLockCallback(all, on<&Events::unlock>);
  OTF2_EvtReaderCallbacks_SetRmaSyncCallback(all, on<&Events::sync>);
  OTF2_EvtReaderCallbacks_SetRmaOpCompleteNonBlockingCallback(all, on<&Events::accessed>);
  OTF2_EvtReaderCallbacks_SetRmaPutCallback(all, on<&Events::put>);
  OTF2_EvtReaderCallbacks_SetRmaGetCallback(all, on<&Events::get>);
  OTF2_EvtReaderCallbacks_SetRmaAtomicCallback(all, on<&Events::atomic>);
  return owner;
}

Recording read_ranks(const Otf2Archive& archive) {
  Recorder recorder(std::ssize(archive.ranks));
  Handles handles(archive, recorder);
  Recording& recording = recorder.recording();
  recording.measured.totals.resize(archive.ranks.size());
  recording.measured.in_calls.resize(archive.ranks.size());
  const Callbacks callbacks = mpi_callbacks();
  std::map<OTF2_LocationRef, std::uint64_t> threads = archive.locations;
  std::optional<double> gaps_us;
  for (int rank = 0; const OTF2_LocationRef location : archive.ranks) {
    heartbeat(fmt::format("reading rank {} of {}", rank, archive.ranks.size()));
    Events events(archive, recorder, handles, rank++);
    try {
      archive.read_events(location, callbacks.get(), &events, events.failure);
      events.finish();
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", events.calls.describe(events.calls.here()), error.what()));
    }
    if (const std::optional<Time> gaps = events.calls.gaps()) {
      gaps_us = gaps_us.value_or(0) + gaps->microseconds();
    }
    threads.erase(location);
  }
  for (const auto& thread : threads) {
    in_context(fmt::format("location {}, which is not a rank's main thread", thread.first),
               [&] { check_otf2_thread(archive, thread.first); });
  }
  if (!archive.lost_calls.empty()) {
    throw InputError(
        fmt::format("{} calls are missing, which threads made while another was in MPI", archive.lost_calls));
  }
  if (!gaps_us) {
    return recorder.finish();
  }
  recorder.note(
      fmt::format("recording was switched off for a part of the run, so any communication there is "
                  "missing; the gaps between recorded parts, {} a rank, count as computation",
                  readable_time(*gaps_us / static_cast<double>(archive.ranks.size()))));
  return in_context("recording was switched off for a part of the run", [&recorder] {
    recorder.check_messages("one end of a message is in a gap");
    return recorder.finish();
  });
}

}  // namespace

Recording read_otf2(const std::filesystem::path& anchor) {
  Recording recording = in_context(anchor.string(), [&anchor] { return read_ranks(Otf2Archive(anchor)); });
  recording.unreplayable.insert(0, recording.unreplayable.empty() ? "" : anchor.string() + ": ");
  return recording;
}

}  // namespace hopcast
