#include "scenarios/traces/otf2_calls.hpp"

#include <fmt/format.h>

#include <utility>

#include "sim/units/text.hpp"
#include "sim/units/units.hpp"

namespace hopcast {
namespace {

using Kind = TraceStep::Kind;

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [name](std::string_view start) { return name.starts_with(start); });
}

/// Whether a call without events still communicates. One with MPI_PROC_NULL or a null request does not.
bool communicates(const Otf2Archive::Region& region, bool is_ours) {
  const std::string_view name = region.name;
  if (!is_ours && starts_with_any(name, {"MPI_Mrecv", "MPI_Imrecv", "MPI_Isendrecv", "MPI_Neighbor_",
                                         "MPI_Ineighbor_"})) {
    return true;  // Score-P has no events for these
  }
  if (name.starts_with("MPI_File_")) {
    return name.find("_all") != std::string_view::npos || name.find("_ordered") != std::string_view::npos;
  }
  const bool is_collective =
      region.role == OTF2_REGION_ROLE_BARRIER ||
      (region.role >= OTF2_REGION_ROLE_COLL_ONE2ALL && region.role <= OTF2_REGION_ROLE_COLL_OTHER);
  return (is_collective && name != "MPI_Reduce_local") || name == "MPI_Comm_create" ||
         starts_with_any(name, {"MPI_Comm_spawn", "MPI_Comm_accept", "MPI_Comm_connect", "MPI_Comm_join",
                                "MPI_Intercomm_", "MPI_Pready", "MPI_Win_fence", "MPI_Comm_dup",
                                "MPI_Comm_idup", "MPI_Comm_split", "MPI_Cart_create", "MPI_Cart_sub",
                                "MPI_Graph_create", "MPI_Dist_graph_create", "MPI_Comm_create_group",
                                "MPI_Comm_create_from_group", "MPI_Parrived"});
}

}  // namespace

Time Otf2Calls::since(OTF2_TimeStamp start, OTF2_TimeStamp end) const {
  return Time::rounded(static_cast<double>(end - start) * archive_.picoseconds_per_tick);
}

void Otf2Calls::advance(OTF2_TimeStamp time, std::uint64_t position) {
  now_ = std::max(now_, time);
  position_ = position;
  if (!archive_.defines_init && !start_) {
    start_ = mark_ = now_;
  }
}

std::string Otf2Calls::describe(Place place) const {
  return fmt::format("rank {}, event {}{}", rank_, place.event,
                     start_ ? " at " + readable_time(since(*start_, place.time).microseconds()) : "");
}

void Otf2Calls::enter(OTF2_RegionRef reference) {
  const Otf2Archive::Region& region = Otf2Archive::defined(archive_.regions, reference, "region");
  if (!region.is_mpi) {
    return;
  }
  if (depth_++ > 0) {
    if (region.name == "unrecorded") {
      pass_over("the tracer does not record it, or not on this communicator");
    }
    return;
  }
  region_ = &region;
  entered_ = now_;
  is_passed_over_ = false;
  if (region.name == "MPI_Finalize") {
    end_at(now_);
  }
}

void Otf2Calls::end_at(OTF2_TimeStamp time) {
  if (start_ && !std::exchange(has_ended_, true)) {
    time = std::max(time, mark_);
    recorder_.compute(rank_, static_cast<double>(since(mark_, time).count()));
    recorder_.recording().measured.totals[rank_] = since(*start_, time);
  }
}

bool Otf2Calls::is_starting_or_ending() const {
  return name() == "MPI_Init" || name() == "MPI_Init_thread" || name() == "MPI_Finalize";
}

void Otf2Calls::switch_recording(bool is_on) {
  if (has_ended_) {
    return;
  }
  gaps_ = gaps_.value_or(Time());
  if (!is_on) {
    if (std::exchange(depth_, 0) > 0) {
      end_call();
    }
    switched_off_ = now_;
    last_gap_ = Time();
  } else if (!start_ || (!archive_.defines_init && mark_ == *start_)) {
    // MPI_Init was in the gap, unless it is still to come.
    start_ = mark_ = now_;
    switched_off_.reset();
  } else if (switched_off_ && last_gap_ == Time()) {
    last_gap_ = since(*switched_off_, now_);
    *gaps_ += last_gap_;
  }
}

void Otf2Calls::end_unrecorded() {
  if (has_ended_ || depth_ > 0) {
    return;
  }
  if (switched_off_) {
    gaps_ = gaps_.value_or(Time()) - last_gap_;
    end_at(*switched_off_);
  } else if (!archive_.defines_init) {
    recorder_.note(
        "the trace has no MPI_Init or MPI_Finalize, so each rank runs from its first event to its last");
    end_at(now_);
  }
}

void Otf2Calls::leave(OTF2_RegionRef reference) {
  if (!Otf2Archive::defined(archive_.regions, reference, "region").is_mpi || depth_ == 0) {
    return;
  }
  if (--depth_ > 0) {
    return;
  }
  if (name() == "MPI_Init" || name() == "MPI_Init_thread") {
    start_ = mark_ = now_;
    switched_off_.reset();
    gaps_.reset();
  } else if (!call_ &&
             starts_with_any(name(), {"MPI_Test", "MPI_Iprobe", "MPI_Improbe", "MPI_Win_test",
                                      "MPI_Request_get_status"}) &&
             name() != "MPI_Test_cancelled") {
    add({.kind = Kind::poll, .size = since(entered_, now_).count()});
    recorder_.recording().polled_us += since(entered_, now_).microseconds();
  } else if (!call_ && (name() == "MPI_Probe" || name() == "MPI_Mprobe")) {
    const std::int64_t step = add({.kind = Kind::poll});
    if (!archive_.is_ours) {  // ours has events, unless it is for MPI_PROC_NULL
      probes.found_something(step);
    }
  } else if (!call_ && name() == "MPI_Buffer_detach") {
    add({.kind = Kind::wait, .flags = TraceStep::buffered});
  } else if (!call_ && name().starts_with("MPI_Win_flush")) {
    add({.kind = Kind::flush, .group = TraceStep::every, .peer = TraceStep::every});
  } else if (!call_ && communicates(*region_, archive_.is_ours)) {
    pass_over("the trace has only its time");
  }
  end_call();
}

void Otf2Calls::end_call() {
  for (const std::uint64_t request : std::exchange(awaited_, {})) {
    add({.kind = Kind::wait, .request = request});
  }
  if (call_ && !is_passed_over_) {
    std::vector<Time>& times = recorder_.recording().measured.in_calls[rank_];
    times.resize(std::max<std::size_t>(times.size(), *call_ + 1));
    times[*call_] += since(entered_, now_);
    mark_ = now_;
  } else if (is_passed_over_) {
    recorder_.recording().passed_over_us += since(entered_, now_).microseconds();
  }
  call_.reset();
  region_ = nullptr;
}

std::int64_t Otf2Calls::add(TraceStep step) {
  if (region_ == nullptr || !start_ || has_ended_) {
    throw InputError("an MPI event lies outside the MPI calls between MPI_Init and MPI_Finalize");
  }
  switched_off_.reset();
  if (!call_) {
    call_ = recorder_.count_call(name());
  }
  const OTF2_TimeStamp computed = std::max(mark_, is_passed_over_ ? now_ : entered_);
  recorder_.compute(rank_, static_cast<double>(since(std::exchange(mark_, computed), computed).count()));
  step.call = *call_;
  return recorder_.add(rank_, step);
}

std::int64_t Otf2Calls::add_blocking(TraceStep step) {
  step.flags |= TraceStep::blocking;
  step.request = awaited_.emplace_back(std::numeric_limits<std::uint64_t>::max() -
                                       awaited_.size());  // far from the trace's own
  return add(step);
}

void Otf2Calls::pass_over(std::string_view why) {
  is_passed_over_ = true;
  switched_off_.reset();
  list_unreplayable(name(), here(), why);
}

void Otf2Calls::list_unreplayable(std::string_view call, Place place, std::string_view why) {
  Recording& recording = recorder_.recording();
  if (recording.unreplayable.empty()) {
    recording.unreplayable = fmt::format("{}: {} cannot be replayed: {}", describe(place), quote(call), why);
  }
  recording.passed_over.emplace(call);
}

void Otf2Calls::finish() const {
  if (!has_ended_) {
    throw InputError(start_ ? "the trace is cut off before MPI_Finalize" : "the trace has no MPI_Init");
  }
}

}  // namespace hopcast
