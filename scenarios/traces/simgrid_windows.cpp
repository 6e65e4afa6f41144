#include "scenarios/traces/simgrid_windows.hpp"

#include "protocols/one_sided/rma_channel.hpp"
#include "sim/units/error.hpp"

namespace hopcast {

using Kind = TraceStep::Kind;

bool SimgridWindows::is_request_tag(std::int64_t tag) {
  constexpr int rma_tag = -6666;  // SimGrid's operations take the tags around it, and accumulates go on down
  return tag <= rma_tag + 3;
}

/// Locked and fenced calls go to two windows, since one window cannot be in both kinds of epoch.
void SimgridWindows::add(TraceStep step, const RecordedCall& call) const {
  step.call = call.kind;
  step.tag = locks_ > 0 && step.kind != Kind::fence ? 1 : 0;
  call.recorder.add(call.rank, step);
}

void SimgridWindows::complete_requests(const RecordedCall& call) {
  if (std::exchange(has_requests_, false) && locks_ > 0) {
    add({.kind = Kind::flush, .peer = TraceStep::every}, call);
  }
}

bool SimgridWindows::read(std::string_view action, SimgridLine& words, const RecordedCall& call) {
  static const std::map<std::string_view, RmaKind> accesses{{"put", RmaKind::put},
                                                            {"get", RmaKind::get},
                                                            {"accumulate", RmaKind::accumulate},
                                                            {"get_accumulate", RmaKind::get_accumulate},
                                                            {"compare_and_swap", RmaKind::compare_and_swap}};
  const bool has_request = action.starts_with('r');
  if (const auto access = accesses.find(action.substr(has_request ? 1 : 0)); access != accesses.end()) {
    const int target = words.index();
    words.word();  // a tag of 0
    const std::int64_t count = words.whole();
    add({.kind = Kind::access,
         .operation = static_cast<std::uint8_t>(access->second),
         .peer = target,
         .size = SimgridLine::known_bytes(count, words.type_or_derived())},
        call);
    has_requests_ = has_requests_ || has_request;
  } else if (action == "win_fence") {
    add({.kind = Kind::fence}, call);
  } else if (action == "win_lock" || action == "win_lock_all") {
    call.recorder.note(
        "the trace has no target or kind of a lock, so each is replayed as an MPI_Win_lock_all");
    if (++locks_ == 1) {
      add({.kind = Kind::lock, .peer = TraceStep::every}, call);
    }
  } else if (const bool unlocks = action.starts_with("win_unlock");
             unlocks || action.starts_with("win_flush")) {
    if (locks_ == 0) {
      throw InputError("the rank holds no lock");
    }
    add({.kind = unlocks && locks_ == 1 ? Kind::unlock : Kind::flush, .peer = TraceStep::every}, call);
    locks_ -= unlocks ? 1 : 0;
    has_requests_ = false;
  } else if (action == "win_post" || action == "win_start" || action == "win_complete" ||
             action == "win_wait") {
    throw InputError(
        "SimGrid does not record the group of MPI_Win_post or MPI_Win_start, so they cannot be replayed");
  } else {
    return false;
  }
  call.recorder.note(
      "the trace names no window, so each is taken to span all ranks and to cost nothing to make");
  return true;
}

}  // namespace hopcast
