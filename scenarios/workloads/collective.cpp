#include "scenarios/workloads/collective_call.hpp"

namespace hopcast {
namespace {

class CollectiveWorkload final : public IndependentWorkload {
 public:
  Parameters parameters() override {
    Parameters members = call_.parameters();
    members.push_back(
        value("compute", compute_, "How long a rank computes while a non-blocking collective runs"));
    members.push_back(tests_parameter(tests_));
    return members;
  }

  void prepare(const Job& job) override {
    if ((compute_ > Time() || tests_ > 0) && !call_.is_nonblocking()) {
      throw InputError(R"(a collective overlaps "compute" and "tests" only if it is "nonblocking")");
    }
    call_.prepare(job);
    is_nccl_ = job.mpi.nccl.has_value();
  }

  Task run(Communicator& comm) const override {
    const Layout* layout = call_.sole_layout();
    return layout != nullptr ? run_collective(comm, *layout) : run_and_wait(comm);
  }

  std::optional<Outcome> verify(World& world) const override {
    return hopcast::verify(world, program(), call_.instances());
  }

  void report(const Outcome& outcome, Result& result) const override {
    result.notes.insert(result.notes.end(), call_.notes().begin(), call_.notes().end());
    call_.note_unused_tuning(outcome, result);
    if (is_nccl_ && compute_ == Time()) {
      result.bandwidths = call_.bandwidths(result.time_us);
    }
  }

 private:
  Task run_and_wait(Communicator& comm) const {
    std::vector<Request> requests;
    co_await call_.run(comm, requests);
    if (call_.is_nonblocking() && call_.involves(comm.rank())) {
      co_await comm.compute(compute_, tests_);
      co_await comm.wait_all(requests);
    }
  }

  CollectiveCall call_;
  Time compute_;
  int tests_ = 0;
  bool is_nccl_ = false;
};

}  // namespace

std::unique_ptr<Workload> make_collective() { return std::make_unique<CollectiveWorkload>(); }

}  // namespace hopcast
