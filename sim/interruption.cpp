#include "sim/interruption.hpp"

#include <utility>

namespace hopcast {
namespace {

thread_local std::stop_token current;

}  // namespace

InterruptionScope::InterruptionScope(std::stop_token token)
    : outer_(std::exchange(current, std::move(token))) {}

InterruptionScope::~InterruptionScope() { current = std::move(outer_); }

const std::stop_token& InterruptionScope::token() { return current; }

void throw_if_interrupted() {
  if (current.stop_requested()) {
    throw Interrupted();
  }
}

}  // namespace hopcast
