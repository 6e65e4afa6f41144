// A transform along each axis in turn. Before one along an axis that is divided, the ranks transpose the
// array.

#include <cmath>

#include "protocols/collectives/collective.hpp"
#include "scenarios/applications/application.hpp"
#include "scenarios/programs/grid_slices.hpp"

namespace hopcast {
namespace {

class Fft final : public Application {
 public:
  Fft() : Application(Bytes(16)) {}

  Parameters parameters() override {
    Parameters members = problem_parameters("for a cell in one whole transform; 5 Gflop/s are assumed");
    members.push_back(
        choice("decomposition", decomposition_,
               {{"slabs", "One axis is divided, and all ranks transpose once"},
                {"pencils", "Two axes are divided, and the grid's columns and then its rows transpose"}},
               "By default pencils in three dimensions, and slabs in two"));
    return members;
  }

  void prepare(const Job& job) override {
    if (dimensions() != 3 && (dimensions() != 2 || decomposition_ == Decomposition::pencils)) {
      throw InputError("an FFT's cells have three extents, or two for slabs");
    }
    const std::size_t divided = dimensions() == 2 || decomposition_ == Decomposition::slabs ? 1 : 2;
    divide(job, divided);
    cells_ = 1;
    for (std::size_t axis = 0; axis < dimensions(); ++axis) {
      cells_ *= static_cast<double>(extent(axis));
    }
    assume_time_per_cell(nanoseconds(1).scaled(std::log2(cells_)));  // 5 N log2 N flops
    cells_ /= job.ranks;
    bool is_even = true;
    for (std::size_t axis = divided; axis-- > 0;) {
      const int ranks = grid_.extents[axis];
      is_even = is_even && extent(axis) % ranks == 0 && extent(axis + 1) % ranks == 0;
      const std::string_view along = RankGrid::axes.substr(axis, 1);
      transposes_.push_back(
          {GridSlices(grid_, along),
           Layout({.operation = Collective::alltoall, .size = size_of_cells(cells_ / ranks)}, ranks),
           accounts_.open(fmt::format("transpose along {}", along))});
    }
    if (!is_even) {
      notes_.emplace_back("the ranks do not divide the cells evenly, and each is taken to have the mean");
    }
    check_calls(5);
  }

  Task run(Communicator& comm) const override {
    const double in_pass = cells_ / static_cast<double>(dimensions());
    for (int left = iterations_; left > 0; --left) {
      co_await compute(comm, in_pass * static_cast<double>(dimensions() - transposes_.size()));
      for (const Transpose& transpose : transposes_) {
        const Time start = comm.now();
        if (transpose.slices.size() > 1) {
          co_await run_collective(transpose.slices.of(comm), transpose.alltoall);
        }
        StepAccounts::charge(comm, transpose.account, start);
        co_await compute(comm, in_pass);
      }
    }
  }

 protected:
  /// In a transpose, the ranks that give up an axis divide the next, which has just been transformed.
  std::int64_t room_along(std::size_t axis) const override {
    return std::min(extent(axis), extent(axis + 1));
  }

 private:
  enum class Decomposition : std::uint8_t { slabs, pencils };
  struct Transpose {
    GridSlices slices;
    Layout alltoall;
    int account;
  };

  std::optional<Decomposition> decomposition_;
  /// Of each rank.
  double cells_ = 0;
  std::vector<Transpose> transposes_;
};

}  // namespace

std::unique_ptr<Workload> make_fft() { return std::make_unique<Fft>(); }

}  // namespace hopcast
