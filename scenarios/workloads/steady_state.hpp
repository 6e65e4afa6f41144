#pragma once

#include "scenarios/workloads/workload.hpp"

namespace hopcast {

/// One round of a workload that runs again and again: what a longer run adds to a shorter one, by the round.
/// That leaves out both the start from rest and the last round's tail.
/// An adaptive protocol gets `settling` more rounds first.
Outcome steady_state(const Workload& workload, const Trial& trial, int settling = 0);

}  // namespace hopcast
