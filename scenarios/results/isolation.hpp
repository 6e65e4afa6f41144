#pragma once

#include <functional>

#include "protocols/runtime/outcome.hpp"

namespace hopcast {

/// Runs `simulation`: for simgrid in a worker process, which passes back its outcome, InputError or Deadlock.
Outcome run_on(EngineKind engine, const std::function<Outcome()>& simulation);

}  // namespace hopcast
