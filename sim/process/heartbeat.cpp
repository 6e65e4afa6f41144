#include "sim/process/heartbeat.hpp"

#include <utility>

#include "sim/process/interruption.hpp"

namespace hopcast {
namespace {

thread_local HeartbeatListener current_listener;

}  // namespace

HeartbeatScope::HeartbeatScope(HeartbeatListener listener)
    : outer_(std::exchange(current_listener, std::move(listener))) {}

HeartbeatScope::~HeartbeatScope() { current_listener = std::move(outer_); }

HeartbeatListener HeartbeatScope::listener() { return current_listener; }

void heartbeat(std::string_view status) {
  throw_if_interrupted();
  if (current_listener) {
    current_listener(status);
  }
}

}  // namespace hopcast
