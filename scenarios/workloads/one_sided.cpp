// The loops of OSU's and IMB's one-sided benchmarks.

#include <numeric>

#include "protocols/one_sided/window.hpp"
#include "scenarios/workloads/one_sided_keys.hpp"
#include "scenarios/workloads/steady_state.hpp"

namespace hopcast {
namespace {

enum class Sync : std::uint8_t { fence, pscw, lock, flush };
enum class Targets : std::uint8_t { pair, all, root };

class OneSided final : public IndependentWorkload {
 public:
  Parameters parameters() override {
    return {choice("operation", operation_.kind, rma_choices(), "What an origin does"),
            size_parameter(operation_.size),
            choice("sync", sync_,
                   {{"fence", "A fence after the operations"},
                    {"pscw", "Start and complete around them, while the target posts and waits"},
                    {"lock", "Lock and unlock around them"},
                    {"flush", "A flush after them, under a lock that is held throughout"}},
                   "How an epoch ends"),
            lock_parameter(lock_),
            value("window", window_, "Operations on each target in an epoch", {{1, 1 << 21}}),
            choice("targets", targets_,
                   {{"pair", "Rank 0 on rank P/2"},
                    {"all", "Rank 0 on all others"},
                    {"root", "Every rank on rank 0"}},
                   "Who works on whom"),
            value("bidirectional", bidirectional_, "Both ranks of the pair work at once"),
            value("alternating", alternating_, "They take turns, as in OSU's latency under fence and pscw")};
  }

  void prepare(const Job& job) override {
    check_ranks_at_least("one-sided", 2, job);
    RmaChannel::check_in_flight(std::int64_t{window_} * (targets_ == Targets::pair ? 2 : job.ranks));
    if ((bidirectional_ || alternating_) && (targets_ != Targets::pair || bidirectional_ == alternating_)) {
      throw InputError(R"(only a pair can be "bidirectional" or "alternating", and not both)");
    }
    if (alternating_ && is_passive_target()) {
      throw InputError(
          "a passive target cannot tell when its turn has come, so alternating needs fence or pscw");
    }
    ranks_ = job.ranks;
    if (lock_ == LockKind::exclusive && sync_ != Sync::lock) {
      throw InputError("an exclusive lock needs sync to be lock");
    }
  }

  Task run(Communicator& comm) const override {
    co_await epoch(comm, false);
    if (alternating_) {
      co_await epoch(comm, true);
    }
  }

  WorkloadOutcome measure(const Trial& trial) const override { return {steady_state(*this, trial)}; }
  bool feels_skew() const override { return false; }

  std::optional<double> reported_time(int rank, const Outcome& outcome) const override {
    if (rank != 0 && targets_ != Targets::root) {
      return std::nullopt;
    }
    return outcome.finished[rank].microseconds() / window_ / (alternating_ ? 2 : 1);
  }

  void report(const Outcome& outcome, Result& result) const override {
    if (window_ > 1 && result.time_us > 0) {
      // What the root does to itself crosses no link.
      const Bytes moved = outcome.bytes - (targets_ == Targets::root ? outcome.bytes / ranks_ : Bytes());
      result.bandwidth_megabytes_per_second =
          static_cast<double>(moved.count()) / window_ / (alternating_ ? 2 : 1) / result.time_us;
    }
  }

 private:
  bool is_passive_target() const { return sync_ == Sync::lock || sync_ == Sync::flush; }

  /// The rank's targets; or with `mirrored`, its origins.
  std::vector<int> partners(const Communicator& comm, bool mirrored) const {
    const int rank = comm.rank();
    if (targets_ == Targets::pair) {
      const int peer = comm.size() / 2;
      const bool takes_part =
          rank == (mirrored ? peer : 0) || (bidirectional_ && rank == (mirrored ? 0 : peer));
      return takes_part ? std::vector{peer - rank} : std::vector<int>();
    }
    const int first = targets_ == Targets::all ? 1 : 0;
    if (mirrored == (targets_ == Targets::all)) {
      return rank >= first ? std::vector{0} : std::vector<int>();
    }
    std::vector<int> all(rank == 0 ? comm.size() - first : 0);
    std::iota(all.begin(), all.end(), first);
    return all;
  }

  Task epoch(Communicator& comm, bool back) const {
    const std::vector<int> targets = partners(comm, back);
    Window window(comm);
    if (sync_ == Sync::pscw) {
      window.post(partners(comm, !back));
      co_await window.start(targets);
    } else if (is_passive_target()) {
      for (const int target : targets) {
        co_await window.lock(target, lock_, sync_ == Sync::flush);
      }
    } else if (!window.is_fenced()) {
      co_await window.fence();
    }

    for (const int target : targets) {
      for (int issued = 0; issued < window_; ++issued) {
        window.issue(operation_, target);
      }
    }

    if (sync_ == Sync::pscw) {
      co_await window.complete();
      co_await window.wait();
    } else if (is_passive_target()) {
      for (const int target : targets) {
        co_await window.unlock(target);  // with no_check it only flushes
      }
    } else {
      co_await window.fence();
    }
  }

  RmaOperation operation_{RmaKind::put, Bytes(8)};
  Sync sync_ = Sync::flush;
  LockKind lock_ = LockKind::shared;
  int window_ = 1;
  Targets targets_ = Targets::pair;
  bool bidirectional_ = false;
  bool alternating_ = false;
  int ranks_ = 2;
};

}  // namespace

std::unique_ptr<Workload> make_one_sided() { return std::make_unique<OneSided>(); }

}  // namespace hopcast
