#pragma once

#include "protocols/one_sided/lock_queue.hpp"
#include "scenarios/format/parameter.hpp"

namespace hopcast {

inline Parameter lock_parameter(LockKind& kind) {
  return choice("lock", kind, {{"shared", "Beside other shared ones"}, {"exclusive", "Alone"}},
                "The kind of lock");
}

/// The one-sided operations, in the order of RmaKind.
inline std::vector<Choice> rma_choices() {
  return {{"put", "Writes"},
          {"get", "Reads"},
          {"accumulate", "Reduces into the target's memory"},
          {"get-accumulate", "The same, and returns what was there"},
          {"fetch-and-op", "The same, on one element"},
          {"compare-and-swap", "Replaces one element if it matches, and returns it"}};
}

}  // namespace hopcast
