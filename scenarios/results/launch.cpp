#include "scenarios/results/launch.hpp"

#include <fmt/format.h>

#include "protocols/runtime/division.hpp"
#include "scenarios/results/isolation.hpp"
#include "sim/process/memory_limit.hpp"
#include "sim/units/error.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

/// A smaller job fits in the cache, and gains less from a second thread than dividing it costs. Noise makes
/// one queue slow, so it lowers the limit.
int fewest_divided_ranks(const Noise& noise) { return noise.jitter || noise.skew > Time() ? 512 : 2048; }

/// A smaller run fits in any memory, even with a message from every rank to every other.
constexpr int fewest_checked_ranks = 2048;
// Fitted to the peak memory of allreduces and all-to-alls. Deep programs take more.
constexpr Bytes memory_for_rank{900};
constexpr Bytes memory_for_request{150};

/// The dry run of a simulation, made when it is first needed.
class Estimate {
 public:
  explicit Estimate(const Simulation& simulation) : simulation_(simulation) {}

  const Outcome& get() {
    if (!outcome_) {
      try {
        outcome_ = simulation_({.is_dry = true});
      } catch (const NeedsOneQueue&) {  // its ranks cannot run alone
        outcome_.emplace();
      }
    }
    return *outcome_;
  }

 private:
  const Simulation& simulation_;
  std::optional<Outcome> outcome_;
};

void check_memory(int ranks, std::int64_t requests) {
  const Bytes needed = memory_for_rank * ranks + memory_for_request * requests;
  if (const Bytes limit = memory_limit(); needed > limit) {
    throw InputError(
        fmt::format("{}{} would take {} {:.1f} GiB of memory, but this process can have {:.1f} GiB",
                    counted(ranks, "rank"),
                    requests > 0 ? fmt::format(" with {} pending sends and receives", requests) : "",
                    requests > 0 ? "about" : "at least", needed / gibibytes(1), limit / gibibytes(1)));
  }
}

}  // namespace

Outcome launch(const Machine& machine, int ranks, bool has_independent_ranks, Detail detail,
               const Simulation& simulation) {
  Estimate estimate(simulation);
  const bool can_run_dry = has_independent_ranks && machine.engine == EngineKind::native;
  if (machine.ranks() >= fewest_checked_ranks) {
    check_memory(machine.ranks(), 0);  // before the dry run takes its own
    check_memory(machine.ranks(), can_run_dry ? estimate.get().most_requests : 0);
  }
  if (can_run_dry && ranks == machine.ranks()) {
    detail.expected_messages = [&estimate] { return static_cast<double>(estimate.get().messages); };
  }

  std::string obstacle = has_independent_ranks ? "" : "a trace or a workload of your own";
  if (const int fewest = fewest_divided_ranks(machine.noise); ranks < fewest && !detail.divides) {
    obstacle = fmt::format("a job of under {} ranks", fewest);
  }
  const auto run = [&](bool divides) {
    detail.divides = divides;
    return run_on(machine.engine, [&] { return simulation(detail); });
  };
  try {
    if (obstacle.empty()) {
      return run(true);
    }
  } catch (const NeedsOneQueue& feature) {
    obstacle = feature.what();
  }
  Outcome outcome = run(false);
  outcome.undivided_by = obstacle;
  return outcome;
}

}  // namespace hopcast
