// An MPI program for the tracer's test, which derives its counts and bytes from the numbers here.

#include <mpi.h>

#include <array>
#include <cstdlib>
#include <string_view>
#include <thread>
#include <vector>

namespace {

class Program {
 public:
  Program() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    next_ = (rank_ + 1) % size_;
    last_ = (rank_ + size_ - 1) % size_;
  }

  /// Ten messages round a ring, each in another way.
  void messages() {
    std::array<MPI_Request, 2> both{};
    MPI_Request* const first = both.data();
    MPI_Request* const second = &both[1];
    MPI_Sendrecv(out(), 25, MPI_INT, next_, 1, in(), 25, MPI_INT, last_, 1, world_, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(in(), 200, MPI_BYTE, next_, 2, last_, 2, world_, MPI_STATUS_IGNORE);

    MPI_Irecv(in(), 9999, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, world_, first);
    MPI_Send(out(), 300, MPI_BYTE, next_, 3, world_);
    MPI_Wait(first, MPI_STATUS_IGNORE);

    MPI_Irecv(in(), 400, MPI_BYTE, last_, 4, world_, first);
    MPI_Issend(out(), 400, MPI_BYTE, next_, 4, world_, second);
    MPI_Waitall(2, first, MPI_STATUSES_IGNORE);

    MPI_Recv_init(in(), 500, MPI_BYTE, last_, 5, world_, first);
    MPI_Send_init(out(), 500, MPI_BYTE, next_, 5, world_, second);
    for (int round = 0; round < 3; ++round) {
      MPI_Startall(2, first);
      MPI_Waitall(2, first, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(first);
    MPI_Request_free(second);

    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Isend(out(), 600, MPI_BYTE, next_, 6, world_, first);
    MPI_Mprobe(last_, 6, world_, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in(), 600, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    for (int has_ended = 0; has_ended == 0;) {
      MPI_Test(first, &has_ended, MPI_STATUS_IGNORE);
    }

    MPI_Buffer_attach(spare_.data(), room);
    MPI_Bsend(out(), 700, MPI_BYTE, next_, 7, world_);
    MPI_Probe(last_, 7, world_, MPI_STATUS_IGNORE);
    MPI_Recv(in(), 700, MPI_BYTE, last_, 7, world_, MPI_STATUS_IGNORE);

    int index = 0;
    MPI_Irecv(in(), 100'000, MPI_BYTE, last_, 8, world_, first);
    MPI_Isend(out(), 100'000, MPI_BYTE, next_, 8, world_, second);
    MPI_Waitany(2, first, &index, MPI_STATUS_IGNORE);
    MPI_Waitany(2, first, &index, MPI_STATUS_IGNORE);

    // None of these is a message.
    MPI_Irecv(in(), 800, MPI_BYTE, MPI_PROC_NULL, 9, world_, first);
    MPI_Wait(first, MPI_STATUS_IGNORE);
    MPI_Send(out(), 800, MPI_BYTE, MPI_PROC_NULL, 9, world_);
    MPI_Irecv(in(), 900, MPI_BYTE, last_, 10, world_, first);
    MPI_Cancel(first);
    MPI_Wait(first, MPI_STATUS_IGNORE);
  }

  void collectives() {
    std::vector<int> rising(size_);  // 10, 20, ...
    std::vector<int> places(size_);
    std::vector<int> sent(size_);
    std::vector<int> received(size_);
    for (int peer = 0; peer < size_; ++peer) {
      rising[peer] = 10 * (peer + 1);
      places[peer] = 1000 * peer;
      sent[peer] = 10 * rank_ + peer;
      received[peer] = 10 * peer + rank_;
    }
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, spare_.data(), 10, MPI_DOUBLE, MPI_MAX, world_, &request);
    MPI_Bcast(in(), 1000, MPI_BYTE, 1, world_);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Reduce(out(), in(), 100, MPI_DOUBLE, MPI_SUM, 2, world_);
    MPI_Gather(rank_ == 0 ? MPI_IN_PLACE : out(), rank_ == 0 ? 0 : 100, MPI_BYTE, in(), 100, MPI_BYTE, 0,
               world_);
    MPI_Scatter(out(), 200, MPI_BYTE, in(), 200, MPI_BYTE, 3, world_);
    MPI_Gatherv(out(), rising[rank_], MPI_BYTE, in(), rising.data(), places.data(), MPI_BYTE, 0, world_);
    MPI_Scatterv(out(), rising.data(), places.data(), MPI_BYTE, in(), rising[rank_], MPI_BYTE, 3, world_);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in(), 50, MPI_BYTE, world_);
    MPI_Allgatherv(out(), rising[rank_], MPI_BYTE, in(), rising.data(), places.data(), MPI_BYTE, world_);
    MPI_Alltoall(out(), 30, MPI_BYTE, in(), 30, MPI_BYTE, world_);
    MPI_Alltoallv(out(), sent.data(), places.data(), MPI_BYTE, in(), received.data(), places.data(), MPI_BYTE,
                  world_);
    MPI_Scan(out(), in(), 10, MPI_INT, MPI_SUM, world_);
    MPI_Reduce_scatter_block(out(), in(), 4, MPI_FLOAT, MPI_SUM, world_);
    MPI_Reduce_scatter(out(), in(), rising.data(), MPI_INT, MPI_SUM, world_);
    MPI_Barrier(world_);

    MPI_Comm half = MPI_COMM_NULL;  // in falling order, so its root is rank 2 or 3 of the world
    MPI_Comm_split(world_, rank_ % 2, -rank_, &half);
    MPI_Bcast(in(), 7, MPI_BYTE, 0, half);
    MPI_Comm_free(&half);
  }

  void windows() {
    void* base = nullptr;
    MPI_Win window = MPI_WIN_NULL;
    MPI_Win_allocate(room, 1, MPI_INFO_NULL, world_, static_cast<void*>(&base), &window);
    MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
    MPI_Put(out(), 1000, MPI_BYTE, next_, 0, 1000, MPI_BYTE, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);

    MPI_Win_post(group_of(last_), 0, window);
    MPI_Win_start(group_of(next_), 0, window);
    MPI_Get(in(), 2000, MPI_BYTE, next_, 0, 2000, MPI_BYTE, window);
    MPI_Win_complete(window);
    MPI_Win_wait(window);
    MPI_Barrier(world_);

    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next_, 0, window);
    MPI_Accumulate(out(), 3, MPI_DOUBLE, next_, 0, 3, MPI_DOUBLE, MPI_SUM, window);
    MPI_Win_unlock(next_, window);

    MPI_Win_lock_all(0, window);
    MPI_Fetch_and_op(out(), in(), MPI_INT64_T, next_, 0, MPI_SUM, window);
    MPI_Win_flush(next_, window);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
  }

  // NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know the calls that begin these requests
  void unrecorded() {
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_idup(world_, &copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }

  /// On a line with two ends, and on a directed ring.
  void neighbours() {
    const int is_periodic = 0;
    MPI_Comm line = MPI_COMM_NULL;
    MPI_Cart_create(world_, 1, &size_, &is_periodic, 0, &line);
    const std::array sent{100, 2000};
    const std::array received{2000, 100};
    const std::array places{0, 2000};
    MPI_Neighbor_alltoallv(out(), sent.data(), places.data(), MPI_BYTE, in(), received.data(), places.data(),
                           MPI_BYTE, line);
    const int weight = 1;
    MPI_Comm ring = MPI_COMM_NULL;
    MPI_Dist_graph_create_adjacent(world_, 1, &last_, &weight, 1, &next_, &weight, MPI_INFO_NULL, 0, &ring);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ineighbor_allgather(out(), 30000, MPI_BYTE, in(), 30000, MPI_BYTE, ring, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }

  /// Too long to be eager, so only the buffer keeps the ring from a deadlock.
  void buffered() {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Buffer_attach(spare_.data(), room);
    MPI_Bsend_init(out(), 100'000, MPI_BYTE, next_, 0, world_, &request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Recv(in(), 100'000, MPI_BYTE, last_, 0, world_, MPI_STATUS_IGNORE);
    void* buffer = nullptr;
    int size = 0;
    MPI_Buffer_detach(static_cast<void*>(&buffer), &size);
  }
  // NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

  /// Rank 0 makes a communicator while its other thread is in a receive.
  void threads() {
    std::jthread listener;
    if (rank_ == 0) {
      listener = std::jthread([this] { MPI_Recv(in(), 0, MPI_BYTE, 1, 0, world_, MPI_STATUS_IGNORE); });
      std::this_thread::sleep_for(std::chrono::milliseconds(300));
    }
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Comm_dup(world_, &copy);
    MPI_Barrier(copy);
    if (rank_ == 1) {
      MPI_Send(out(), 0, MPI_BYTE, 0, 0, world_);
    }
  }

  /// A token goes round. Each rank finds it in its own way, and works for 20 ms before it receives it.
  void probes() {
    if (rank_ == 0) {
      MPI_Send(out(), 8, MPI_BYTE, next_, 3, world_);
      MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, world_, MPI_STATUS_IGNORE);
    }
    for (int found = 0; rank_ != 0 && found == 0;) {
      MPI_Iprobe(last_, 3, world_, &found, MPI_STATUS_IGNORE);
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    MPI_Recv(in(), 8, MPI_BYTE, last_, 3, world_, MPI_STATUS_IGNORE);
    if (rank_ != 0) {
      MPI_Send(out(), 8, MPI_BYTE, next_, 3, world_);
    }
  }

  void steps() {
    for (int step = 0; step < 100; ++step) {
      MPI_Sendrecv(out(), 20'000, MPI_BYTE, next_, 0, in(), 20'000, MPI_BYTE, last_, 0, world_,
                   MPI_STATUS_IGNORE);
      MPI_Allreduce(out(), in(), 1, MPI_DOUBLE, MPI_SUM, world_);
    }
  }

 private:
  static constexpr int room = 1 << 17;

  void* in() { return in_.data(); }
  void* out() { return out_.data(); }
  MPI_Group group_of(int rank) const {
    MPI_Group all = MPI_GROUP_NULL;
    MPI_Group one = MPI_GROUP_NULL;
    MPI_Comm_group(world_, &all);
    MPI_Group_incl(all, 1, &rank, &one);
    return one;
  }

  MPI_Comm world_ = MPI_COMM_WORLD;
  int rank_ = 0;
  int size_ = 0;
  int next_;
  int last_;
  std::vector<char> in_ = std::vector<char>(room);
  std::vector<char> out_ = std::vector<char>(room);
  std::vector<char> spare_ = std::vector<char>(room);
};

}  // namespace

int main(int count, char** arguments) {
  const std::string_view part = count > 1 ? arguments[1] : "";
  if (int provided = 0; part == "threads") {
    MPI_Init_thread(&count, &arguments, MPI_THREAD_MULTIPLE, &provided);
  } else {
    MPI_Init(&count, &arguments);
  }
  Program program;
  if (part == "messages") {
    program.messages();
  } else if (part == "collectives") {
    program.collectives();
  } else if (part == "windows") {
    program.windows();
  } else if (part == "unrecorded") {
    program.unrecorded();
  } else if (part == "neighbours") {
    program.neighbours();
  } else if (part == "buffered") {
    program.buffered();
  } else if (part == "probes") {
    program.probes();
  } else if (part == "threads") {
    program.threads();
  } else {
    program.steps();
  }
  if (part == "crash") {
    std::_Exit(1);
  }
  return MPI_Finalize();
}
