#include "scenarios/traces/window_player.hpp"

namespace hopcast {
namespace {

using Kind = TraceStep::Kind;

/// A group's ranks within a window's. One that is no member is refused as rank -1.
std::vector<int> ranks_within(const Group& window, const Group& group) {
  std::vector<int> ranks = group.members();
  std::ranges::transform(ranks, ranks.begin(),
                         [&window](int rank) { return window.rank_of(rank).value_or(-1); });
  return ranks;
}

}  // namespace

Task WindowPlayer::lock(Open& open, int target, LockKind kind, bool no_check) {
  open.locked.insert(target);
  return open.window.lock(target, kind, no_check);
}

/// A flush or an unlock, of all its targets at once.
Task WindowPlayer::pass(Open& open, TraceStep step, Communicator comm) {
  std::vector<int> targets;
  if (step.peer == TraceStep::every) {
    targets.assign(open.locked.begin(), open.locked.end());
  } else if (!open.locks_all || open.locked.contains(step.peer)) {
    targets.push_back(step.peer);
  }
  std::vector<Request> passes;
  passes.reserve(targets.size());
  for (const int target : targets) {
    if (step.kind == Kind::flush) {
      passes.push_back(comm.start(open.window.flush(target)));
    } else {
      passes.push_back(comm.start(open.window.unlock(target)));
      open.locked.erase(target);
    }
  }
  co_await comm.wait_all(passes);
  if (step.kind == Kind::unlock) {
    open.locks_all.reset();
  }
}

Task WindowPlayer::take(TraceStep step, Communicator comm, const Recording& recording) {
  if (step.group == TraceStep::every) {
    for (auto& entry : windows_) {
      co_await pass(entry.second, step, comm);
    }
    co_return;
  }
  Open& open = windows_.try_emplace(step.tag, Open{Window(comm, static_cast<int>(step.tag))}).first->second;
  const bool no_check = step.has(TraceStep::no_check);
  const bool names_group = step.kind == Kind::post || step.kind == Kind::start;
  const std::vector<int> peers = names_group
                                     ? ranks_within(recording.groups[step.group], recording.groups[step.size])
                                     : std::vector<int>();
  if (step.kind == Kind::access) {
    if (open.locks_all && !open.locked.contains(step.peer)) {
      co_await lock(open, step.peer, LockKind::shared, *open.locks_all);
    }
    open.window.issue({static_cast<RmaKind>(step.operation), Bytes(step.size)}, step.peer);
    co_await comm.settle();
  } else if (step.kind == Kind::fence) {
    co_await open.window.fence({step.has(TraceStep::no_precede), step.has(TraceStep::no_succeed)});
  } else if (step.kind == Kind::post) {
    open.window.post(peers, no_check);
    co_await comm.settle();
  } else if (step.kind == Kind::start) {
    co_await open.window.start(peers, no_check);
  } else if (step.kind == Kind::complete) {
    co_await open.window.complete();
  } else if (step.kind == Kind::close) {
    co_await open.window.wait();
  } else if (step.kind == Kind::lock && step.peer == TraceStep::every) {
    open.locks_all = no_check;
  } else if (step.kind == Kind::lock) {
    const LockKind kind = step.has(TraceStep::exclusive) ? LockKind::exclusive : LockKind::shared;
    co_await lock(open, step.peer, kind, no_check);
  } else {
    co_await pass(open, step, comm);
  }
}

}  // namespace hopcast
