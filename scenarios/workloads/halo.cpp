// The halo exchange of mpptest, with which Thakur, Gropp and Toonen (2005) compared synchronisations.

#include <cmath>

#include "protocols/one_sided/window.hpp"
#include "scenarios/workloads/one_sided_keys.hpp"
#include "scenarios/workloads/steady_state.hpp"

namespace hopcast {
namespace {

enum class HaloSync : std::uint8_t { send_recv, fence, pscw, lock };

class Halo final : public IndependentWorkload {
 public:
  Parameters parameters() override {
    return {
        size_parameter(operation_.size),
        value("neighbours", neighbours_, "1 for pairs; 2 for a ring; 4, 6 or 8 for a grid", {{1, 8}}),
        choice("sync", sync_,
               {{"send-recv", "A receive and a send for each neighbour, then a wait"},
                {"fence", "Fence, an operation for each neighbour, fence"},
                {"pscw", "Post, start, the operations, complete, wait"},
                {"lock", "Lock, operation and unlock for each neighbour in turn, then a barrier"}},
               "How the exchange is done"),
        choice("operation", operation_.kind, rma_choices(), "Of a one-sided exchange"),
        lock_parameter(lock_),
        value("assertions", assertions_, "The fences assert no_precede and no_succeed"),
        value("periodic", periodic_, "Neighbours wrap around the ends"),
        value("compute", compute_, "Computation after the transfers are started, and before they are ended"),
        tests_parameter(tests_)};
  }

  void prepare(const Job& job) override {
    if (neighbours_ > 1 && neighbours_ % 2 == 1) {
      throw InputError(fmt::format("neighbours is {}, but must be 1 or even", neighbours_));
    }
    check_ranks_at_least(fmt::format("a halo with {} neighbours", neighbours_), neighbours_ > 4 ? 9 : 2, job);
    RmaChannel::check_in_flight(sync_ == HaloSync::send_recv ? 0 : std::int64_t{job.ranks} * neighbours_);
    settling_ = job.mpi.rendezvous == RendezvousKind::adaptive ? job.mpi.adaptation.window : 0;
    barrier_.emplace(CollectiveSpec(), job.ranks);
  }

  Task run(Communicator& comm) const override {
    comm.set_working_set(operation_.size * neighbours_ * 2);
    if (sync_ == HaloSync::send_recv) {
      return by_messages(comm);
    }
    return sync_ == HaloSync::lock ? by_locks(comm) : by_active_target(comm);
  }

  WorkloadOutcome measure(const Trial& trial) const override {
    return {steady_state(*this, trial, settling_)};
  }
  bool feels_skew() const override { return false; }

  void report(const Outcome& /*outcome*/, Result& result) const override {
    const auto note_if = [&result](bool unused, std::string_view key, std::string_view sync) {
      if (unused) {
        result.notes.push_back(fmt::format("workload.{} has no effect unless sync is {}", key, sync));
      }
    };
    note_if(sync_ == HaloSync::send_recv && operation_.kind != RmaKind::put, "operation", "one-sided");
    note_if(sync_ != HaloSync::lock && lock_ != LockKind::exclusive, "lock", "lock");
    note_if(sync_ != HaloSync::fence && !assertions_, "assertions", "fence");
    if (tests_ > 0 && compute_ == Time()) {
      result.notes.emplace_back("workload.tests has no effect without workload.compute");
    }
  }

 private:
  std::vector<int> neighbours_of(const Communicator& comm) const {
    if (neighbours_ == 1) {
      return (comm.rank() ^ 1) < comm.size() ? std::vector{comm.rank() ^ 1} : std::vector<int>();
    }
    const auto row = static_cast<int>(std::sqrt(comm.size()));
    const std::array distances{1, row, row + 1, row - 1};
    std::vector<int> all;
    for (const int distance : std::span(distances).first(neighbours_ / 2)) {
      for (const int offset : {distance, -distance}) {
        if (periodic_ || comm.ahead(offset) == comm.rank() + offset) {
          all.push_back(comm.ahead(offset));
        }
      }
    }
    return all;
  }

  /// A rank with nothing to compute keeps polling.
  Task work(const Communicator& comm, Time duration) const {
    if (duration > Time()) {
      co_await comm.compute(duration, tests_);
    }
  }

  Task by_messages(Communicator& comm) const {
    const std::vector<int> neighbours = neighbours_of(comm);
    std::vector<Request> requests;
    requests.reserve(2 * neighbours.size());
    for (const int neighbour : neighbours) {
      requests.push_back(comm.irecv(output(operation_.size), neighbour));
    }
    for (const int neighbour : neighbours) {
      requests.push_back(comm.isend(input(operation_.size), neighbour));
    }
    co_await work(comm, compute_);
    co_await comm.wait_all(requests);
  }

  Task by_active_target(Communicator& comm) const {
    const std::vector<int> neighbours = neighbours_of(comm);
    Window window(comm);
    if (sync_ == HaloSync::fence) {
      co_await window.fence({.no_precede = assertions_});
    } else {
      window.post(neighbours);
      co_await window.start(neighbours);
    }
    for (const int neighbour : neighbours) {
      window.issue(operation_, neighbour);
    }
    co_await work(comm, compute_);
    if (sync_ == HaloSync::fence) {
      co_await window.fence({.no_succeed = assertions_});
    } else {
      co_await window.complete();
      co_await window.wait();
    }
  }

  Task by_locks(Communicator& comm) const {
    const std::vector<int> neighbours = neighbours_of(comm);
    Window window(comm);
    for (std::int64_t index = 0; const int neighbour : neighbours) {
      co_await window.lock(neighbour, lock_);
      window.issue(operation_, neighbour);
      co_await work(comm, compute_.part(index++, std::ssize(neighbours)));
      co_await window.unlock(neighbour);
    }
    const Communicator control = comm.for_control();
    co_await run_collective(control, *barrier_);
  }

  RmaOperation operation_{RmaKind::put, Bytes(8)};
  int neighbours_ = 4;
  HaloSync sync_ = HaloSync::send_recv;
  LockKind lock_ = LockKind::exclusive;
  bool assertions_ = true;
  bool periodic_ = true;
  Time compute_;
  int tests_ = 0;
  int settling_ = 0;
  std::optional<Layout> barrier_;
};

}  // namespace

std::unique_ptr<Workload> make_halo() { return std::make_unique<Halo>(); }

}  // namespace hopcast
