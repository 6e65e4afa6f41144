#include <algorithm>

#include "tools/measure/benchmarks.hpp"

namespace hopcast::measure {
namespace {

constexpr std::size_t longest_window = 16;

/// A window on a team of two, in which rank 0 works on rank 1.
class Epochs {
 public:
  Epochs(const Team& team, std::vector<float>& origin, std::vector<float>& exposed)
      : is_origin_(team.rank == 0), origin_(origin.data()) {
    MPI_Win_create(exposed.data(), static_cast<MPI_Aint>(exposed.size() * sizeof(float)), sizeof(float),
                   MPI_INFO_NULL, team.comm, &window_);
    MPI_Group both = MPI_GROUP_NULL;
    MPI_Comm_group(team.comm, &both);
    MPI_Group_excl(both, 1, &team.rank, &peer_);
    MPI_Group_free(&both);
  }
  Epochs(const Epochs&) = delete;
  Epochs& operator=(const Epochs&) = delete;
  ~Epochs() {
    MPI_Group_free(&peer_);
    MPI_Win_free(&window_);
  }

  void time(const Stopwatch& stopwatch, const Team& team, const Row& row) {
    const std::string& sync = row.further.at("sync");
    const auto loop = [&](const Stopwatch::Work& epoch) {
      stopwatch.time_loop(team, row, epoch, 1.0 / row.window);
    };
    if (sync == "fence") {
      MPI_Win_fence(0, window_);
      loop([&] {
        issue(row);
        MPI_Win_fence(0, window_);
      });
      MPI_Win_fence(MPI_MODE_NOSUCCEED, window_);
    } else if (sync == "pscw") {
      loop([&] {
        is_origin_ ? MPI_Win_start(peer_, 0, window_) : MPI_Win_post(peer_, 0, window_);
        issue(row);
        is_origin_ ? MPI_Win_complete(window_) : MPI_Win_wait(window_);
      });
    } else if (!is_origin_) {
      loop([] {});
    } else if (sync == "lock") {
      loop([&] {
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, window_);
        issue(row);
        MPI_Win_unlock(1, window_);
      });
    } else {
      MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, window_);
      loop([&] {
        issue(row);
        MPI_Win_flush(1, window_);
      });
      MPI_Win_unlock(1, window_);
    }
    MPI_Barrier(team.comm);
  }

 private:
  void issue(const Row& row) const {
    const int count = as_count(row.size / sizeof(float));
    for (int index = 0; index < row.window && is_origin_; ++index) {
      float* data = block(origin_, index, count);
      const MPI_Aint place = data - origin_;
      if (row.operation == "put") {
        MPI_Put(data, count, MPI_FLOAT, 1, place, count, MPI_FLOAT, window_);
      } else if (row.operation == "get") {
        MPI_Get(data, count, MPI_FLOAT, 1, place, count, MPI_FLOAT, window_);
      } else {
        MPI_Accumulate(data, count, MPI_FLOAT, 1, place, count, MPI_FLOAT, MPI_SUM, window_);
      }
    }
  }

  bool is_origin_;
  float* origin_;
  MPI_Win window_ = MPI_WIN_NULL;
  MPI_Group peer_ = MPI_GROUP_NULL;
};

}  // namespace

void Benchmarks::one_sided(const Team& team) {
  Epochs epochs(team, input_, output_);
  for (const char* sync : {"fence", "pscw", "lock", "flush"}) {
    for (const char* operation : {"put", "get", "accumulate"}) {
      for (const std::size_t window : {std::size_t{1}, longest_window}) {
        for (const std::size_t size : sizes(sizeof(float), 4)) {
          Row row{"one-sided", size, operation, 0, as_count(window)};
          row.further["sync"] = sync;
          if (size * window <= largest_) {
            epochs.time(stopwatch_, team, row);
          }
        }
      }
    }
  }
}

}  // namespace hopcast::measure
