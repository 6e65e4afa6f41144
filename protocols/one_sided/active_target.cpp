// Fence, and post-start-complete-wait.

#include <fmt/format.h>

#include "protocols/one_sided/window.hpp"

namespace hopcast {
namespace {

Task announce(RmaChannel& channel, RankPair pair, Latch& posted) {
  co_await channel.request(pair);
  posted.arrive(channel.simulator());
}

Access::Effect arrival_at(Latch& latch, Simulator& simulator) {
  return [&latch, &simulator] { latch.arrive(simulator); };
}

}  // namespace

void Window::check_fence(FenceAssertions assertions) {
  if (self_.is_exposed) {
    refuse("calls fence with a post that no wait has closed");
  }
  if (assertions.no_precede && is_fenced() && !self_.accesses.empty()) {
    refuse("calls fence with no_precede, but it has operations to end");
  }
  const auto fence = state_.fences.try_emplace(self_.fences++, WindowState::Fence{assertions}).first;
  if (fence->second.assertions != assertions) {
    refuse(fmt::format("makes other assertions than another rank in fence number {}", self_.fences));
  }
  if (++fence->second.entered == comm_.size()) {
    state_.fences.erase(fence);
  }
}

Task Window::fence(FenceAssertions assertions) {
  check_fence(assertions);
  begin_epoch(Epoch::fence, "fence");
  // All ranks agree on this, whatever other epochs each has had since.
  const bool closes = std::exchange(self_.follows_fence, !assertions.no_succeed) && !assertions.no_precede;
  if (channel_.settings().one_sided == OneSidedKind::batched) {
    enter("fence");
    if (!assertions.no_precede) {
      co_await close_by_counting();
    }
    const Communicator control = comm_.for_control();
    co_await run_collective(control, state_.barrier);
    co_await leave();
  } else if (defers_ && closes) {
    enter("fence");
    co_await close_by_counting();
    co_await leave();
  } else if (!defers_ && (closes || !assertions.no_succeed)) {
    enter("fence");
    co_await finish_accesses();
    const Communicator control = comm_.for_control();
    co_await run_collective(control, state_.barrier);
    co_await leave();
  }
  self_.epoch = assertions.no_succeed ? Epoch::none : Epoch::fence;
}

/// A reduce-scatter tells each rank how many origins will mark a last operation for it.
Task Window::close_by_counting() {
  const std::size_t turn = std::exchange(self_.turn, 1 - self_.turn);
  for (const auto& [target, access] : self_.accesses) {
    state_.members[target].marks.at(turn).expect();
  }
  const auto issue_where = [&](bool batches) {
    for (const auto& [target, access] : self_.accesses) {
      if (access->batches() == batches) {
        access->issue_deferred(false,
                               arrival_at(state_.members[target].marks.at(turn), channel_.simulator()));
      }
    }
  };
  issue_where(true);  // the barrier of the last fence has told it that every target is ready
  const Communicator control = comm_.for_control();
  co_await run_collective(control, state_.count_origins);
  issue_where(false);
  co_await finish_accesses();
  co_await self_.marks.at(turn).open();
}

void Window::post(std::span<const int> origins, bool no_check) {
  if (self_.is_exposed || (is_fenced() && !self_.accesses.empty())) {
    refuse(fmt::format("calls post with {}",
                       self_.is_exposed ? "a post that no wait has closed" : *self_.open_epoch()));
  }
  if (self_.claims.all != std::array{0, 0}) {
    refuse("calls post while a rank has a lock on its window");
  }
  self_.is_exposed = true;
  for (const int origin : std::set(origins.begin(), origins.end())) {
    const RankPair pair = pair_with(origin);
    WindowMember& other = state_.members[origin];
    self_.completions.expect();
    if (!no_check) {
      channel_.simulator().spawn_at_once(announce(channel_, pair, other.posts[comm_.rank()]));
    } else if (other.posts[comm_.rank()].is_open()) {
      other.unchecked_posts.insert(comm_.rank());
    } else {
      refuse(fmt::format("calls post with no_check, but rank {} has called start already", pair.to));
    }
  }
}

Task Window::start(std::span<const int> targets, bool no_check) {
  begin_epoch(Epoch::start, "start");
  for (const int target : std::set(targets.begin(), targets.end())) {
    const RankId peer = open_access(target).ends().to;
    if ((self_.unchecked_posts.erase(target) > 0) != no_check) {
      refuse(fmt::format("calls start {} no_check, but rank {} has {}called post with it",
                         no_check ? "with" : "without", peer, no_check ? "not yet " : ""));
    }
    self_.posts[target].expect(no_check ? 0 : 1);
  }
  if (!defers_ && !no_check) {
    co_await await_posts("start");
    co_await leave();
  }
}

Task Window::await_posts(std::string_view call) {
  enter(call);
  for (const auto& entry : self_.accesses) {
    self_.call_target = entry.first;
    co_await self_.posts[entry.first].open();
  }
}

Task Window::complete() {
  if (self_.epoch != Epoch::start) {
    refuse("calls complete without a start");
  }
  co_await await_posts("complete");
  for (const auto& [target, access] : self_.accesses) {
    access->issue_deferred(false, arrival_at(state_.members[target].completions, channel_.simulator()));
  }
  co_await finish_accesses();
  co_await leave();
  self_.epoch = Epoch::none;
}

Task Window::wait() {
  if (!self_.is_exposed) {
    refuse("calls the window's wait without a post");
  }
  enter("the window's wait");
  co_await self_.completions.open();
  co_await leave();
  self_.is_exposed = false;
}

}  // namespace hopcast
