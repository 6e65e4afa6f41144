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

  Task run(Communicator& comm) const override {
    for (int left = steps_.value_or(comm.size()); left > 0; --left) {
      co_await comm.sendrecv(input(size_), comm.ahead(1), output(size_), comm.ahead(-1));
    }
  }

 private:
  Bytes size_{8};
  std::optional<int> steps_;
};

}  // namespace

std::unique_ptr<Workload> make_dissemination() { return std::make_unique<Dissemination>(); }
std::unique_ptr<Workload> make_ring_shift() { return std::make_unique<RingShift>(); }

}  // namespace hopcast
