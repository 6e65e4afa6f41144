#include "sim/process/interruption.hpp"

#include <utility>

namespace hopcast {
namespace {

thread_local const InterruptionScope* current = nullptr;

}  // namespace

InterruptionScope::InterruptionScope(std::stop_token token, std::function<void()> poll)
    : token_(std::move(token)), poll_(std::move(poll)), outer_(std::exchange(current, this)) {}

InterruptionScope::~InterruptionScope() { current = outer_; }

std::stop_token InterruptionScope::token() {
  return current == nullptr ? std::stop_token() : current->token_;
}

void throw_if_interrupted() {
  for (const InterruptionScope* scope = current; scope != nullptr; scope = scope->outer_) {
    if (scope->token_.stop_requested()) {
      throw Interrupted();
    }
    if (scope->poll_) {
      scope->poll_();
    }
  }
}

}  // namespace hopcast
