#pragma once

#include <functional>

#include "protocols/runtime/outcome.hpp"

namespace hopcast {

/// On the simgrid engine, `simulation` runs in a worker process, which passes its outcome, InputError or
/// Deadlock back.
Outcome run_on(EngineKind engine, const std::function<Outcome()>& simulation);

}  // namespace hopcast
