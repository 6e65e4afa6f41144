#pragma once

#include <coroutine>

namespace hopcast {

/// A call to make later. It owns nothing and allocates nothing, so its objects must outlive it.
class Action {
 public:
  Action() = default;
  // Word by word. A default copy is in wider pieces, and those stall the processor if the action is newly
  // made. NOLINTBEGIN(modernize-use-equals-default, bugprone-unhandled-self-assignment)
  Action(const Action& other) noexcept
      : function_(other.function_), owner_(other.owner_), subject_(other.subject_) {}
  Action& operator=(const Action& other) noexcept {
    function_ = other.function_;
    owner_ = other.owner_;
    subject_ = other.subject_;
    return *this;
  }
  // NOLINTEND(modernize-use-equals-default, bugprone-unhandled-self-assignment)

  /// An action that calls `(owner->*Method)(subject)`.
  template <auto Method, class Owner, class Subject>
  static Action of(Owner* owner, Subject& subject) {
    return {
        [](void* self, void* item) { (static_cast<Owner*>(self)->*Method)(*static_cast<Subject*>(item)); },
        owner, &subject};
  }
  /// An action that calls `(owner->*Method)()`.
  template <auto Method, class Owner>
  static Action of(Owner* owner) {
    return {[](void* /*unused*/, void* self) { (static_cast<Owner*>(self)->*Method)(); }, nullptr, owner};
  }
  static Action resume(std::coroutine_handle<> coroutine) {
    return {[](void* /*unused*/, void* frame) { std::coroutine_handle<>::from_address(frame).resume(); },
            nullptr, coroutine.address()};
  }
  static Action nothing() {
    return {[](void* /*unused*/, void* /*unused*/) {}, nullptr, nullptr};
  }

  void operator()() const { function_(owner_, subject_); }
  void prefetch() const { __builtin_prefetch(subject_); }

 private:
  using Function = void (*)(void*, void*);
  Action(Function function, void* owner, void* subject)
      : function_(function), owner_(owner), subject_(subject) {}

  // Left uninitialised by default: the event queue makes them by the block.
  Function function_;
  void* owner_;
  void* subject_;
};

/// Awaits what `begin` starts. `begin` gets the action that resumes the task, and must not run it at once.
template <class Begin>
struct [[nodiscard]] Until {
  Begin begin;

  bool await_ready() const { return false; }
  void await_suspend(std::coroutine_handle<> task) const { begin(Action::resume(task)); }
  void await_resume() const {}
};
template <class Begin>
Until(Begin) -> Until<Begin>;

}  // namespace hopcast
