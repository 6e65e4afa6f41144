// The sweeps of Koch, Baker and Alcouffe (1992), as in Sweep3D. Each rank has a column of the array, and
// works through it in blocks of planes. A block needs the faces of the two ranks upstream.

#include "scenarios/applications/application.hpp"

namespace hopcast {
namespace {

class Wavefront final : public Application {
 public:
  Wavefront() : Application(Bytes(8)) {}

  Parameters parameters() override {
    Parameters members = problem_parameters("for a cell in each sweep; 20ns is assumed");
    members.insert(
        members.end(),
        {value("block", block_, "The planes along z that a rank works on before it sends", {{1, 1 << 30}}),
         value("sweeps", sweeps_, "In each iteration. Two start from each corner of the grid in turn",
               {{1, 1 << 20}})});
    return members;
  }

  void prepare(const Job& job) override {
    if (dimensions() != 3) {
      throw InputError("a wavefront's cells have three extents");
    }
    grid_.periodic = false;
    divide(job, 2);
    assume_time_per_cell(nanoseconds(20));
    check_calls(5.0 * sweeps_ * (static_cast<double>(extent(2)) / block_ + 1));
  }

  Task run(Communicator& comm) const override {
    for (std::int64_t sweep = 0; sweep < std::int64_t{iterations_} * sweeps_; ++sweep) {
      constexpr std::array<Heading, 4> corners{{{1, 1}, {1, -1}, {-1, -1}, {-1, 1}}};
      const Heading& heading = corners.at(sweep % sweeps_ / 2 % corners.size());
      for (std::int64_t plane = 0; plane < extent(2); plane += block_) {
        const auto planes = static_cast<double>(std::min<std::int64_t>(block_, extent(2) - plane));
        co_await pass_faces(comm, heading, planes, false);
        co_await compute(
            comm, planes * static_cast<double>(local_extent(comm.rank(), 0) * local_extent(comm.rank(), 1)));
        co_await pass_faces(comm, heading, planes, true);
      }
    }
  }

 protected:
  std::size_t growing_axes() const override { return 2; }

 private:
  using Heading = std::array<int, 2>;

  Task pass_faces(const Communicator& comm, const Heading& heading, double planes, bool sends) const {
    const Time start = comm.now();
    for (std::size_t axis = 0; axis < heading.size(); ++axis) {
      const std::optional<int> peer =
          grid_.neighbour(comm.rank(), axis, sends ? heading.at(axis) : -heading.at(axis));
      const Bytes face = size_of_cells(planes * static_cast<double>(local_extent(comm.rank(), 1 - axis)));
      comm.set_working_set(face * 4);
      if (peer && sends) {
        co_await comm.send(input(face), *peer);
      } else if (peer) {
        co_await comm.recv(output(face), *peer);
      }
    }
    StepAccounts::charge(comm, sends ? sending_ : receiving_, start);
  }

  int block_ = 10;
  int sweeps_ = 8;
  int receiving_ = accounts_.open("receive");
  int sending_ = accounts_.open("send");
};

}  // namespace

std::unique_ptr<Workload> make_wavefront() { return std::make_unique<Wavefront>(); }

}  // namespace hopcast
