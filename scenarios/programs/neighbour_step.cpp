// MPI's neighbourhood collectives. Libraries post a receive and a send for each neighbour, all at once.

#include "scenarios/programs/step.hpp"

namespace hopcast {
namespace {

class NeighbourStep final : public Step {
 public:
  Parameters parameters() override {
    Parameters members{
        size_parameter(size_, "What goes to each neighbour"),
        to_.parameter("to", "The neighbours that it sends to; by default the two on each axis of the grid"),
        from_.parameter("from", "Those that it receives from; by default the same two"),
        value("nonblocking", nonblocking_, "Start the collective, and wait for it later")};
    members[1].is_required = members[2].is_required = false;
    return members;
  }

  double prepare(const Stage& stage) override {
    if (stage.cast.count < stage.job.ranks) {
      throw InputError("all ranks must take a neighbourhood collective");
    }
    if (to_.is_given() != from_.is_given() || (!to_.is_given() && stage.grid.extents.empty())) {
      throw InputError(R"(give "to" and "from", or neither and workload.grid)");
    }
    for (Peers* peers : {&to_, &from_}) {
      peers->is_given() ? prepare_peers(*peers, stage) : peers->prepare_as_faces(stage.grid);
    }
    return 1.0 * stage.cast.count * static_cast<double>(to_.size());
  }

  bool starts_requests() const override { return nonblocking_; }

  Task run(ProgramRank& self) const override {
    const Communicator comm = self.comm.next_collective();
    const std::size_t earlier = self.requests.size();
    const Bytes buffers = size_ * static_cast<std::int64_t>(to_.size() + from_.size());
    self.set_working_set(buffers);
    for (const int peer : from_.of(comm.rank())) {
      self.requests.push_back(comm.irecv(output(size_), peer));
    }
    for (const int peer : to_.of(comm.rank())) {
      self.requests.push_back(comm.isend(input(size_), peer));
    }
    if (nonblocking_) {
      self.in_messages += buffers;
    } else {
      co_await self.comm.wait_all(std::span(self.requests).subspan(earlier));
      self.requests.resize(earlier);
    }
  }

 private:
  Bytes size_{8};
  Peers to_;
  Peers from_;
  bool nonblocking_ = false;
};

}  // namespace

std::unique_ptr<Step> make_neighbour_step() { return std::make_unique<NeighbourStep>(); }

}  // namespace hopcast
