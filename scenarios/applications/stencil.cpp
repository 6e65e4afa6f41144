// Each iteration exchanges halos with the neighbours, updates every cell, and may reduce some numbers.

#include "protocols/collectives/collective.hpp"
#include "scenarios/applications/application.hpp"

namespace hopcast {
namespace {

class Stencil final : public Application {
 public:
  Stencil() : Application(Bytes(8)) {}

  Parameters parameters() override {
    Parameters members = problem_parameters("for a cell in each iteration; 5ns is assumed");
    members.insert(members.end(),
                   {value("halo", halo_, "The layers of cells that a neighbour needs", {{1, 1 << 20}}),
                    value("corners", corners_, "Diagonal neighbours get messages too"),
                    value("periodic", grid_.periodic, "Neighbours wrap around the ends"),
                    value("overlap", overlaps_, "The inner cells are updated while the halos travel"),
                    value("allreduces", allreduces_, "Of 8 B each, in each iteration", {{0, 1000}})});
    return members;
  }

  void prepare(const Job& job) override {
    if (dimensions() == 0 || dimensions() > RankGrid::axes.size()) {
      throw InputError("a stencil's cells have one to four extents");
    }
    divide(job, dimensions());
    assume_time_per_cell(nanoseconds(5));
    list_directions();
    check_calls(2.0 * static_cast<double>(directions_.size()) + allreduces_ + 1);
    if (allreduces_ > 0) {
      reduction_ = accounts_.open("allreduce");
      sum_.emplace(CollectiveSpec{.operation = Collective::allreduce, .size = Bytes(8), .element = Bytes(8)},
                   job.ranks);
    }
  }

  Task run(Communicator& comm) const override {
    const double cells = local_cells(comm.rank());
    const double inner = overlaps_ ? inner_cells(comm.rank()) : 0;
    std::vector<Request> requests;
    for (int left = iterations_; left > 0; --left) {
      post(comm, requests);
      if (overlaps_) {
        co_await compute(comm, inner);
      }
      Time start = comm.now();
      co_await comm.wait_all(requests);
      requests.clear();
      StepAccounts::charge(comm, exchange_, start);
      co_await compute(comm, cells - inner);
      for (int count = 0; count < allreduces_; ++count) {
        start = comm.now();
        co_await run_collective(comm, *sum_);
        StepAccounts::charge(comm, reduction_, start);
      }
    }
  }

 private:
  /// -1, 0 or 1 along each axis.
  using Direction = std::array<int, RankGrid::axes.size()>;

  /// An axis with one rank has no messages. The opposite of the k-th direction is the k-th from the end.
  void list_directions() {
    directions_ = {Direction{}};
    for (std::size_t axis = 0; axis < dimensions(); ++axis) {
      if (grid_.extents[axis] == 1) {
        continue;
      }
      if (local_extent(grid_.ranks - 1, axis) < halo_) {
        throw InputError(fmt::format("halo is {}, but a rank has only {} cells along {}", halo_,
                                     local_extent(grid_.ranks - 1, axis), RankGrid::axes[axis]));
      }
      for (Direction direction : std::exchange(directions_, {})) {
        for (const int offset : {-1, 0, 1}) {
          direction.at(axis) = offset;
          directions_.push_back(direction);
        }
      }
    }
    std::erase_if(directions_, [this](const Direction& each) {
      const auto moves = std::ssize(each) - std::ranges::count(each, 0);
      return moves == 0 || (moves > 1 && !corners_);
    });
  }

  double inner_cells(int rank) const {
    double cells = 1;
    for (std::size_t axis = 0; axis < dimensions(); ++axis) {
      const int rim = grid_.extents[axis] > 1 ? 2 * halo_ : 0;
      cells *= static_cast<double>(std::max<std::int64_t>(local_extent(rank, axis) - rim, 0));
    }
    return cells;
  }

  /// Posts all receives, and then all sends.
  void post(const Communicator& comm, std::vector<Request>& requests) const {
    struct Face {
      int peer;
      Tag tag;
      Bytes size;
    };
    std::vector<Face> faces;
    Bytes all;
    for (Tag tag = 0; const Direction& direction : directions_) {
      std::optional<int> peer = comm.rank();
      double cells = 1;
      for (std::size_t axis = 0; peer && axis < dimensions(); ++axis) {
        peer = grid_.neighbour(*peer, axis, direction.at(axis));
        cells *= static_cast<double>(direction.at(axis) == 0 ? local_extent(comm.rank(), axis) : halo_);
      }
      if (peer) {
        all += faces.emplace_back(Face{*peer, tag, size_of_cells(cells)}).size;
      }
      ++tag;
    }
    comm.set_working_set(all * 2);
    for (const Face& face : faces) {
      requests.push_back(
          comm.irecv(output(face.size), face.peer, static_cast<Tag>(directions_.size() - 1 - face.tag)));
    }
    for (const Face& face : faces) {
      requests.push_back(comm.isend(input(face.size), face.peer, face.tag));
    }
  }

  int halo_ = 1;
  bool corners_ = false;
  bool overlaps_ = false;
  int allreduces_ = 0;
  std::vector<Direction> directions_;
  std::optional<Layout> sum_;
  int exchange_ = accounts_.open("halo exchange");
  int reduction_ = 0;
};

}  // namespace

std::unique_ptr<Workload> make_stencil() { return std::make_unique<Stencil>(); }

}  // namespace hopcast
