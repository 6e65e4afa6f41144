#pragma once

#include <functional>

#include "protocols/outcome.hpp"

namespace hopcast {

/// Runs `simulation` in a worker process, and passes its outcome, InputError or Deadlock back.
Outcome run_isolated(const std::function<Outcome()>& simulation);

}  // namespace hopcast
