#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "protocols/runtime/world.hpp"
#include "scenarios/format/file_cache.hpp"
#include "scenarios/format/parameter.hpp"
#include "scenarios/results/result.hpp"
#include "scenarios/workloads/method.hpp"

namespace hopcast {

/// What a trace requires of the machine. Other workloads take the machine as it is.
struct WorkloadRequirements {
  std::optional<int> ranks;
  int cores_per_rank = 1;
  int rails = 1;
  std::vector<std::string> notes;
};

/// The ranks that a workload runs on. The references last only for the call.
struct Job {
  RankId first;
  int ranks;
  const Machine& machine;
  const MpiSettings& mpi;
};

/// Runs a program from rest, on the scenario's machine.
using Trial = std::function<Outcome(const Program&)>;

struct WorkloadOutcome {
  Outcome outcome;
  std::optional<double> overlap;
  std::optional<double> hidden;
};

/// What the ranks do. After `prepare` it is constant, and can run any number of times.
class Workload {
 public:
  Workload() = default;
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  virtual ~Workload() = default;

  /// The workload's keys, other than `type`.
  virtual Parameters parameters() = 0;
  virtual WorkloadRequirements load(FileCache& /*files*/) { return {}; }
  /// Checks the keys against the job. Throws InputError.
  virtual void prepare(const Job& /*job*/) {}

  virtual Task run(Communicator& comm) const = 0;
  /// Runs the trials that the result is based on; by default `run`, once.
  virtual WorkloadOutcome measure(const Trial& trial) const { return {trial(program())}; }
  /// Whether noise.skew applies: not to a steady state, nor if the workload orders the arrivals itself.
  virtual bool feels_skew() const { return true; }
  /// The computation of other ranks that the busiest rank must wait for, on any network.
  virtual Time serial_computation() const { return {}; }
  /// Whether the ranks only copy or reduce in their own memory.
  virtual bool is_local() const { return false; }
  /// Whether the time is half a round trip, which depends on L + 2o but not on how that sum is split.
  virtual bool times_latency() const { return false; }
  /// How long `run` lasts before a benchmark would start its clock.
  virtual Time head_start() const { return {}; }
  Program program() const {
    return [this](Communicator& comm) { return run(comm); };
  }
  /// Runs a collective workload under the checker; others return nothing. Throws WrongResult.
  virtual std::optional<Outcome> verify(World& /*world*/) const { return std::nullopt; }
  /// The time that a benchmark would print for the rank, in microseconds. At least one rank must have one.
  virtual std::optional<double> reported_time(int rank, const Outcome& outcome) const {
    return outcome.finished[rank].microseconds();
  }
  /// Adds the workload's own columns and notes to a result, whose time is the longest `reported_time`.
  virtual void report(const Outcome& /*outcome*/, Result& /*result*/) const {}
  /// Whether the ranks share no state that changes, so that they can run on several threads.
  virtual bool has_independent_ranks() const { return false; }
  /// Whether a Method may run it several times in one world.
  virtual bool can_repeat() const { return true; }
};

class IndependentWorkload : public Workload {
 public:
  bool has_independent_ranks() const final { return true; }
};

struct ChosenWorkload {
  std::string type;
  std::shared_ptr<Workload> workload;
  /// A background job has none, since it is not timed.
  Method method = Method::once;

  Parameters parameters();
};

bool is_workload_type(std::string_view name);

std::unique_ptr<Workload> make_ping_pong();
std::unique_ptr<Workload> make_round_trip();
std::unique_ptr<Workload> make_stream();
std::unique_ptr<Workload> make_local();
std::unique_ptr<Workload> make_dissemination();
std::unique_ptr<Workload> make_ring_shift();
std::unique_ptr<Workload> make_incast();
std::unique_ptr<Workload> make_permutation();
std::unique_ptr<Workload> make_rdma();
std::unique_ptr<Workload> make_collective();
std::unique_ptr<Workload> make_overlap();
std::unique_ptr<Workload> make_halo();
std::unique_ptr<Workload> make_one_sided();
std::unique_ptr<Workload> make_program();
std::unique_ptr<Workload> make_trace();
std::unique_ptr<Workload> make_training();
std::unique_ptr<Workload> make_stencil();
std::unique_ptr<Workload> make_fft();
std::unique_ptr<Workload> make_wavefront();

// Helpers for writing a workload.

Parameter size_parameter(Bytes& size, std::string help = "Each message's size");
Parameter tests_parameter(int& tests);
/// So many bytes. Throws InputError past the limit of a message.
Bytes checked_message(double size);
/// The GPU of all the job's ranks, if they have one. Throws InputError if they differ in speed.
std::optional<Gpu> common_gpu(const Job& job);
/// Throws InputError unless `rank` is one of the job's.
void check_rank(std::string_view key, int rank, const Job& job);
void check_ranks_at_least(std::string_view what, std::int64_t needed, const Job& job);

}  // namespace hopcast
