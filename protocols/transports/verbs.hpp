#pragma once

#include "protocols/runtime/communicator.hpp"
#include "sim/kernel/task.hpp"

namespace hopcast {

enum class Verb : std::uint8_t { read, write, atomic };

/// One RDMA operation on `target`'s memory, as a program on bare verbs does it: an overhead to post it, a
/// round trip through the NICs, and an overhead to reap its completion. An atomic is on eight bytes.
Task run_verb(Communicator comm, Verb verb, int target, Bytes size);

/// Registers one of the rank's buffers for bare RDMA, and returns the time that its core owes for that.
Time time_to_pin(const Communicator& comm, const Slice& buffer);

}  // namespace hopcast
