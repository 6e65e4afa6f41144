#include "models/machine/loggp.hpp"

#include <fmt/format.h>

#include "sim/units/error.hpp"
#include "sim/units/units.hpp"

namespace hopcast {

void LogGPTable::refuse(Bytes size) const {
  throw InputError(fmt::format(
      "a message of {} is past the last loggp range, which ends at {}; add a range without \"up_to\"", size,
      ranges.empty() ? Bytes() : *ranges.back().up_to));
}

}  // namespace hopcast
