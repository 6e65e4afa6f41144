#pragma once

#include <fmt/format.h>

#include "sim/units/error.hpp"

namespace hopcast {

constexpr std::int64_t most_messages_in_flight = 1 << 25;

inline void check_in_flight(std::int64_t messages) {
  if (messages > most_messages_in_flight) {
    throw InputError(fmt::format("it would have {} messages in flight at once, past the limit of {}",
                                 messages, most_messages_in_flight));
  }
}

}  // namespace hopcast
