#pragma once

#include "models/tests/support.hpp"
#include "protocols/runtime/world.hpp"

namespace hopcast {

/// Above any eager limit here.
constexpr Bytes large = mebibytes(1);
constexpr Time late = microseconds(500);
constexpr Time long_while = microseconds(1000);

inline Outcome run_program(const Machine& machine, const Program& program, const MpiSettings& settings = {}) {
  return World(machine, settings).run(program);
}

/// One program for each rank.
inline Outcome run_ranks(const std::vector<Program>& programs, const Machine& machine,
                         const MpiSettings& settings = {}) {
  return run_program(machine, [&](Communicator& comm) { return programs[comm.rank()](comm); }, settings);
}
inline Outcome run_ranks(const std::vector<Program>& programs) {
  return run_ranks(programs, loggp_machine(static_cast<int>(programs.size())));
}

/// Computes for `delay`, then sends to rank 1.
inline Program sender(Bytes size, Time delay = {}, SendOptions options = {}) {
  return [=](Communicator& comm) -> Task {
    co_await comm.compute(delay);
    co_await comm.send(input(size), 1, 0, options);
  };
}

/// Computes for `delay`, then receives from rank 0.
inline Program receiver(Bytes size, Time delay = {}) {
  return [=](Communicator& comm) -> Task {
    co_await comm.compute(delay);
    co_await comm.recv(output(size), 0);
  };
}

}  // namespace hopcast
