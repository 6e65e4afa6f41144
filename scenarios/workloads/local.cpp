#include "scenarios/workloads/workload.hpp"

namespace hopcast {
namespace {

class Local final : public IndependentWorkload {
 public:
  Parameters parameters() override {
    return {choice("operation", operation_,
                   {{"copy", "From one buffer to another"}, {"reduce", "Two buffers into one of them"}},
                   "What each rank does"),
            size_parameter(size_, "Each buffer's size")};
  }

  Task run(Communicator& comm) const override {
    if (operation_ == Operation::copy) {
      co_await comm.copy(input(size_), output(size_));
    } else {
      co_await comm.reduce(input(size_), output(size_), output(size_));
    }
  }

  bool is_local() const override { return true; }

 private:
  enum class Operation : std::uint8_t { copy, reduce };

  Operation operation_ = Operation::copy;
  Bytes size_{8};
};

}  // namespace

std::unique_ptr<Workload> make_local() { return std::make_unique<Local>(); }

}  // namespace hopcast
