// Workloads in which every rank sends some way around the ring, and receives from as far behind.

#include "scenarios/workloads/workload.hpp"

namespace hopcast {
namespace {

class Dissemination final : public IndependentWorkload {
 public:
  Parameters parameters() override { return {size_parameter(size_)}; }

  Task run(Communicator& comm) const override {
    for (int distance = 1; distance < comm.size(); distance *= 2) {
      co_await comm.sendrecv(input(size_), comm.ahead(distance), output(size_), comm.ahead(-distance));
    }
  }

 private:
  Bytes size_{8};
};

class RingShift final : public IndependentWorkload {
 public:
  Parameters parameters() override {
    return {size_parameter(size_), value("steps", steps_, "Steps; P by default")};
  }

  void prepare(const Job& job) override {
    in_nccl_ = job.mpi.nccl ? std::optional(size_ * steps_.value_or(job.ranks)) : std::nullopt;
  }

  /// A step is the sendrecv of nccl-tests.
  void report(const Outcome& /*outcome*/, Result& result) const override {
    if (in_nccl_ && result.time_us > 0) {
      const double rate = static_cast<double>(in_nccl_->count()) / result.time_us / 1e3;
      result.bandwidths = {rate, rate};
    }
  }

  Task run(Communicator& comm) const override {
    for (int left = steps_.value_or(comm.size()); left > 0; --left) {
      co_await comm.sendrecv(input(size_), comm.ahead(1), output(size_), comm.ahead(-1));
    }
  }

 private:
  Bytes size_{8};
  std::optional<int> steps_;
  std::optional<Bytes> in_nccl_;  // what a rank sends
};

}  // namespace

std::unique_ptr<Workload> make_dissemination() { return std::make_unique<Dissemination>(); }
std::unique_ptr<Workload> make_ring_shift() { return std::make_unique<RingShift>(); }

}  // namespace hopcast
