#pragma once

#include "protocols/collectives/algorithms.hpp"

namespace hopcast {

/// Like `perform`, for a step that does all the work of its collective. Unlike other steps it gets the
/// correction of its algorithm, so that it takes as long as when it is called directly.
Task perform_as_stand_in(const Communicator& comm, const Call& step, const AlgorithmRequest& request);

}  // namespace hopcast
