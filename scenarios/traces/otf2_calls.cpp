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
bool communicates(const Otf2Archive::Region& region) {
  const std::string_view name = region.name;
  if (name.starts_with("MPI_File_")) {
    return name.find("_all") != std::string_view::npos || name.find("_ordered") != std::string_view::npos;
  }
  const bool is_collective =
      region.role == OTF2_REGION_ROLE_BARRIER ||
      (region.role >= OTF2_REGION_ROLE_COLL_ONE2ALL && region.role <= OTF2_REGION_ROLE_COLL_OTHER);
  return (is_collective && name != "MPI_Reduce_local") || name == "MPI_Comm_create" ||
         starts_with_any(
             name, {"MPI_Comm_spawn", "MPI_Comm_accept", "MPI_Comm_connect", "MPI_Comm_join",
                    "MPI_Intercomm_", "MPI_Neighbor_", "MPI_Ineighbor_", "MPI_Pready", "MPI_Win_fence",
                    "MPI_Comm_dup", "MPI_Comm_idup", "MPI_Comm_split", "MPI_Cart_create", "MPI_Cart_sub",
                    "MPI_Graph_create", "MPI_Dist_graph_create", "MPI_Comm_create_group"});
}

}  // namespace

Time Otf2Calls::since(OTF2_TimeStamp start, OTF2_TimeStamp end) const {
  return Time::rounded(static_cast<double>(end - start) * archive_.picoseconds_per_tick);
}

void Otf2Calls::advance(OTF2_TimeStamp time, std::uint64_t position) {
  now_ = std::max(now_, time);
  position_ = position;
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
  if (region.name == "MPI_Finalize" && start_ && !std::exchange(has_ended_, true)) {
    recorder_.compute(rank_, static_cast<double>(since(mark_, now_).count()));
    recorder_.recording().measured.totals[rank_] = since(*start_, now_);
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
  } else if (!call_ && communicates(*region_)) {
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
