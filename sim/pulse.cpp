#include "sim/pulse.hpp"

#include <utility>

#include "sim/interruption.hpp"

namespace hopcast {
namespace {

thread_local PulseListener current_listener;

}  // namespace

PulseScope::PulseScope(PulseListener listener)
    : outer_(std::exchange(current_listener, std::move(listener))) {}

PulseScope::~PulseScope() { current_listener = std::move(outer_); }

PulseListener PulseScope::listener() { return current_listener; }

void pulse(std::string_view status) {
  throw_if_interrupted();
  if (current_listener) {
    current_listener(status);
  }
}

}  // namespace hopcast
