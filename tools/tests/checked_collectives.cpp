// Calls collectives in the ways that MPI allows, and aborts at the first wrong result:
//
//   checked-collectives any|plain commutative|non-commutative [OPERATION RANKS COUNT]...
//
// Each call runs on the first RANKS ranks, in place and not. COUNT is in elements of 4 B, and is the whole
// vector of a reduce-scatter. Buffers that MPI ignores are null, and so are counts. With `any` datatypes, an
// ignored one is a null pointer, and a broadcast's root has a datatype of its own.

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

using Data = std::vector<unsigned>;

/// An element stands for x -> ax + b modulo 2^16, with an odd a. Composing such maps does not commute.
unsigned composed(unsigned left, unsigned right) {
  const unsigned factor = (left >> 16U) | 1U;
  return ((factor * ((right >> 16U) | 1U)) << 16U) | ((factor * right + left) & 0xFFFFU);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's
void compose(void* in, void* in_out, int* count, MPI_Datatype* /*type*/) {
  const auto* left = static_cast<const unsigned*>(in);
  auto* right = static_cast<unsigned*>(in_out);
  std::transform(left, left + *count, right, right, composed);
}

/// A rank's input. It is below 2^26, so that a sum over 64 ranks does not overflow.
unsigned element(int rank, int index) {
  return ((static_cast<unsigned>(index) * 64U + static_cast<unsigned>(rank) + 1U) * 2654435761U) >> 6U;
}

Data input(int rank, int first, int count) {
  Data data(count);
  std::ranges::generate(data, [&] { return element(rank, first++); });
  return data;
}

/// One call at one rank. Each operation returns whether its result is right.
struct Call {
  MPI_Comm comm;
  MPI_Op op;
  bool has_plain_datatypes;
  int rank;
  int ranks;
  int count;
  int root;
  bool in_place;

  MPI_Datatype ignored_type() const { return has_plain_datatypes ? MPI_DATATYPE_NULL : nullptr; }

  /// A buffer, with its count and datatype.
  struct Side {
    void* buffer;
    int count;
    MPI_Datatype type;
  };
  Side used(Data& data) const { return {data.data(), count, MPI_UNSIGNED}; }
  Side ignored(void* buffer = nullptr) const { return {buffer, 0, ignored_type()}; }
  /// For a call that is in place at all ranks, which need not agree on what MPI ignores.
  Side ignored_by_all() const {
    return rank == 1 ? Side{MPI_IN_PLACE, count, MPI_UNSIGNED} : ignored(MPI_IN_PLACE);
  }

  /// The block from `first` of each rank's input, in the order of the ranks.
  Data blocks(int first) const {
    Data all;
    for (int owner = 0; owner < ranks; ++owner) {
      const Data block = input(owner, first, count);
      all.insert(all.end(), block.begin(), block.end());
    }
    return all;
  }

  /// Room for all ranks' blocks, which in place holds this rank's.
  Data room_to_gather() const {
    Data all(static_cast<std::size_t>(count) * ranks);
    if (in_place) {
      std::ranges::copy(input(rank, 0, count), all.begin() + static_cast<std::ptrdiff_t>(rank) * count);
    }
    return all;
  }

  bool is_reduction(const Data& result, int first, int length) const {
    Data expected = input(0, first, length);
    for (int owner = 1; owner < ranks; ++owner) {
      std::ranges::transform(
          expected, input(owner, first, length), expected.begin(),
          [this](unsigned a, unsigned b) { return op == MPI_SUM ? a + b : composed(a, b); });
    }
    return std::equal(expected.begin(), expected.end(), result.begin());
  }

  /// All ranks are on one node, and share its clock.
  bool barrier() const {
    const auto now = []() -> long { return std::chrono::steady_clock::now().time_since_epoch().count(); };
    std::this_thread::sleep_for(std::chrono::milliseconds(rank == root ? 2 : 0));
    long last_entry = now();
    MPI_Barrier(comm);
    const long exit = now();
    MPI_Allreduce(MPI_IN_PLACE, &last_entry, 1, MPI_LONG, MPI_MAX, comm);
    return last_entry <= exit;
  }

  bool bcast() const {
    Data data = rank == root ? input(root, 0, count) : Data(count);
    MPI_Datatype whole = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(count, MPI_UNSIGNED, &whole);
    MPI_Type_commit(&whole);
    const Side side = rank == root && !has_plain_datatypes ? Side{data.data(), 1, whole} : used(data);
    MPI_Bcast(side.buffer, side.count, side.type, root, comm);
    MPI_Type_free(&whole);
    return data == input(root, 0, count);
  }

  bool gather() const {
    Data own = input(rank, 0, count);
    Data all = room_to_gather();
    const Side from = in_place && rank == root ? ignored(MPI_IN_PLACE) : used(own);
    const Side to = rank == root ? used(all) : ignored();
    MPI_Gather(from.buffer, from.count, from.type, to.buffer, to.count, to.type, root, comm);
    return rank != root || all == blocks(0);
  }

  bool scatter() const {
    Data all = rank == root ? blocks(0) : Data();
    Data own(count);
    const bool keeps = in_place && rank == root;
    const Side from = rank == root ? used(all) : ignored();
    const Side to = keeps ? ignored(MPI_IN_PLACE) : used(own);
    MPI_Scatter(from.buffer, from.count, from.type, to.buffer, to.count, to.type, root, comm);
    return keeps ? all == blocks(0) : own == input(rank, 0, count);
  }

  bool allgather() const {
    Data own = input(rank, 0, count);
    Data all = room_to_gather();
    const Side from = in_place ? ignored_by_all() : used(own);
    MPI_Allgather(from.buffer, from.count, from.type, all.data(), count, MPI_UNSIGNED, comm);
    return all == blocks(0);
  }

  bool alltoall() const {
    Data own = input(rank, 0, count * ranks);
    Data all = in_place ? own : Data(own.size());
    const Side from = in_place ? ignored_by_all() : used(own);
    MPI_Alltoall(from.buffer, from.count, from.type, all.data(), count, MPI_UNSIGNED, comm);
    return all == blocks(rank * count);
  }

  bool reduce() const {
    const Data own = input(rank, 0, count);
    Data result = in_place ? own : Data(count);
    MPI_Reduce(in_place && rank == root ? MPI_IN_PLACE : own.data(), rank == root ? result.data() : nullptr,
               count, MPI_UNSIGNED, op, root, comm);
    return rank != root || is_reduction(result, 0, count);
  }

  bool allreduce() const {
    const Data own = input(rank, 0, count);
    Data result = in_place ? own : Data(count);
    MPI_Allreduce(in_place ? MPI_IN_PLACE : own.data(), result.data(), count, MPI_UNSIGNED, op, comm);
    return is_reduction(result, 0, count);
  }

  bool reduce_scatter() const {
    std::vector<int> counts(ranks, count / ranks);
    std::fill_n(counts.begin(), count % ranks, count / ranks + 1);
    const Data own = input(rank, 0, count);
    Data result = in_place ? own : Data(count);
    MPI_Reduce_scatter(in_place ? MPI_IN_PLACE : own.data(), result.data(), counts.data(), MPI_UNSIGNED, op,
                       comm);
    return is_reduction(result, rank * (count / ranks) + std::min(rank, count % ranks), counts[rank]);
  }

  bool reduce_scatter_block() const {
    const Data own = input(rank, 0, count * ranks);
    Data result = in_place ? own : Data(count);
    MPI_Reduce_scatter_block(in_place ? MPI_IN_PLACE : own.data(), result.data(), count, MPI_UNSIGNED, op,
                             comm);
    return is_reduction(result, rank * count, count);
  }
};

void check(const std::string& name, Call call) {
  const std::map<std::string, bool (Call::*)() const> operations{
      {"allgather", &Call::allgather},
      {"allreduce", &Call::allreduce},
      {"alltoall", &Call::alltoall},
      {"barrier", &Call::barrier},
      {"bcast", &Call::bcast},
      {"gather", &Call::gather},
      {"reduce", &Call::reduce},
      {"reduce-scatter", &Call::reduce_scatter},
      {"reduce-scatter-block", &Call::reduce_scatter_block},
      {"scatter", &Call::scatter}};
  for (const bool in_place : {false, true}) {
    call.in_place = in_place;
    call.root = (call.root + 1) % call.ranks;
    if (!(call.*operations.at(name))()) {
      std::cerr << name << " of " << call.count << " elements on " << call.ranks << " ranks, with root "
                << call.root << (in_place ? " in place" : "") << ", is wrong at rank " << call.rank << "\n";
      MPI_Abort(MPI_COMM_WORLD, 1);
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const std::vector<std::string> arguments(argv, argv + argc);
  int rank = 0;
  int most = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &most);
  std::map<int, MPI_Comm> comms;
  for (int ranks = 2; ranks <= most; ++ranks) {
    MPI_Comm_split(MPI_COMM_WORLD, rank < ranks ? 0 : MPI_UNDEFINED, rank, &comms[ranks]);
  }
  MPI_Op op = MPI_SUM;
  if (arguments.at(2) == "non-commutative") {
    MPI_Op_create(compose, 0, &op);
  }
  int calls = 0;
  for (std::size_t next = 3; next < arguments.size(); next += 3, ++calls) {
    const int ranks = std::stoi(arguments.at(next + 1));
    if (rank < ranks) {  // the ranks take turns at being the root
      check(arguments[next], {comms.at(ranks), op, arguments[1] == "plain", rank, ranks,
                              std::stoi(arguments.at(next + 2)), calls, false});
    }
  }
  if (rank == 0) {
    std::cout << calls << "\n";
  }
  return MPI_Finalize();
}
