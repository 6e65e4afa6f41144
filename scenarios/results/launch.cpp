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
constexpr Bytes least_memory_for_rank{500};

/// A fit to the peak memory of allreduces and all-to-alls. Ranks do not all hold all their frames at once.
Bytes memory_for(int ranks, const Outcome& dry) {
  return (Bytes(100) + dry.frames * 4 / 5) * ranks + Bytes(230) * dry.most_requests;
}

/// The dry run of a simulation, made when it is first needed.
class Estimate {
 public:
  explicit Estimate(const Simulation& simulation) : simulation_(simulation) {}

  const Outcome& get() {
    if (!outcome_) {
      try {
        outcome_ = simulation_({.is_dry = true});
      } catch (const NeedsOneThread& feature) {
        outcome_.emplace().undivided_by = feature.what();
      } catch (const InputError&) {  // the real run has the last word on that
        outcome_.emplace();
      }
    }
    return *outcome_;
  }

 private:
  const Simulation& simulation_;
  std::optional<Outcome> outcome_;
};

void check_memory(int ranks, std::string_view how, Bytes needed) {
  if (const Bytes limit = memory_limit(); needed > limit) {
    throw InputError(
        fmt::format("its {} would take {} {:.1f} GiB of memory, but this process can have {:.1f} GiB; use "
                    "fewer ranks, or an algorithm with fewer messages at once",
                    counted(ranks, "rank"), how, needed / gibibytes(1), limit / gibibytes(1)));
  }
}

}  // namespace

Outcome launch(const Machine& machine, int ranks, bool has_independent_ranks, Detail detail,
               const Simulation& simulation) {
  Estimate estimate(simulation);
  const bool can_run_dry = has_independent_ranks && machine.engine == EngineKind::native;
  if (machine.ranks() >= fewest_checked_ranks) {
    check_memory(machine.ranks(), "at least",
                 least_memory_for_rank * machine.ranks());  // before the dry run takes its own
    if (can_run_dry) {
      check_memory(ranks, "about", memory_for(ranks, estimate.get()));
    }
  }
  if (can_run_dry && ranks == machine.ranks()) {
    detail.expected_messages = [&estimate] { return static_cast<double>(estimate.get().messages); };
  }

  std::string obstacle = has_independent_ranks ? "" : "a trace or a workload of your own";
  if (const int fewest = fewest_divided_ranks(machine.noise); ranks < fewest) {
    obstacle = fmt::format("its size, of under {} ranks", fewest);
  } else if (can_run_dry) {
    obstacle = estimate.get().undivided_by;
  }
  const auto run = [&](bool divides) {
    detail.divides = divides;
    return run_on(machine.engine, [&] { return simulation(detail); });
  };
  try {
    if (obstacle.empty()) {
      return run(true);
    }
  } catch (const NeedsOneThread& feature) {
    obstacle = feature.what();
  }
  Outcome outcome = run(false);
  outcome.undivided_by = obstacle;
  return outcome;
}

}  // namespace hopcast
