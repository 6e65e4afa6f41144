#pragma once

#include "scenarios/training/step_plan.hpp"

namespace hopcast {

/// Runs one rank's part of a step, on the schedule in which a stage takes one micro-batch forward and then
/// one backward (1F1B). Its waiting goes to World::account, by StepPart.
Task run_step(const StepPlan& plan, Communicator& comm);

}  // namespace hopcast
