#include "protocols/one_sided/window.hpp"

#include <fmt/format.h>

#include "protocols/runtime/world.hpp"
#include "sim/units/error.hpp"

namespace hopcast {

Window::Window(const Communicator& comm, int number)
    : comm_(comm),
      channel_(comm.world().windows().carrier()),
      state_(comm.world().windows().at(comm.context(), number)),
      self_(state_.members[comm.rank()]),
      defers_(channel_.settings().one_sided != OneSidedKind::immediate) {}

void Window::refuse(std::string_view what) const {
  throw InputError(fmt::format("rank {} {}", comm_.member(comm_.rank()), what));
}

void Window::begin_epoch(Epoch epoch, std::string_view call) {
  const bool is_free = self_.epoch == Epoch::none || (self_.epoch == Epoch::fence && self_.accesses.empty());
  if (!is_free && (self_.epoch != epoch || epoch == Epoch::start)) {
    refuse(fmt::format("calls {} with {}", call, *self_.open_epoch()));
  }
  self_.epoch = epoch;
}

Access& Window::open_access(int target) {
  std::shared_ptr<Access>& access = self_.accesses[target];
  if (!access) {
    access = std::make_shared<Access>(channel_, pair_with(target));
  }
  return *access;
}

void Window::check_operation(const RmaOperation& operation, int target) {
  constexpr Bytes longest_element{32};  // a complex long double
  const RankId peer = comm_.member(target);
  const auto refuse_if = [&](bool wrong, std::string_view why) {
    if (wrong) {
      refuse(fmt::format("calls {} on rank {} {}", rma_names.at(static_cast<std::size_t>(operation.kind)),
                         peer, why));
    }
  };
  refuse_if(operation.traits().takes_one_element && operation.size > longest_element,
            "with more than one element, which has at most 32 B");
  refuse_if(is_fenced() ? self_.is_exposed : !self_.accesses.contains(target),
            "outside an epoch: no fence, start or lock gives it access");
  if (is_fenced()) {
    WindowMember& other = state_.members[target];
    refuse_if(other.locked_after == self_.fences,
              "between two fences where that rank's window is also locked");
    other.fenced_after = self_.fences;
  }
}

bool Window::is_exposed_to_us(int target) {
  if (self_.epoch == Epoch::lock) {
    const WindowMember::Lock& lock = self_.locks.at(target);
    return lock.is_held || lock.no_check;
  }
  return self_.epoch == Epoch::fence || self_.posts[target].is_open();
}

void Window::issue(const RmaOperation& operation, int target) {
  check_operation(operation, target);
  channel_.begin_operation();
  comm_.count_message(operation.size, target);
  if (defers_) {
    Access& access = open_access(target);
    access.defer(operation);
    if (access.batches() && is_exposed_to_us(target)) {
      access.issue_full_batches();
    }
  } else {
    // Complete need not wait for an operation's effect.
    open_access(target).issue(operation, self_.epoch != Epoch::start);
  }
}

void Window::enter(std::string_view call, std::optional<int> target) {
  self_.call = call;
  self_.call_target = target;
  comm_.test({});
}

Task Window::leave() {
  co_await comm_.settle();
  self_.call = {};
}

Task Window::finish_accesses() {
  for (const auto& entry : self_.accesses) {
    self_.call_target = entry.first;
    co_await entry.second->finish();
  }
  self_.call_target.reset();
  self_.accesses.clear();
}

}  // namespace hopcast
