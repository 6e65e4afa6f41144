// Calls one collective once, on floats: one-collective OPERATION BYTES. The size is as a workload counts it.

#include <mpi.h>

#include <string>
#include <vector>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const std::vector<std::string> arguments(argv, argv + argc);
  const std::string& name = arguments.at(1);
  const int count = std::stoi(arguments.at(2)) / 4;
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::vector<float> input(count * ranks + 1);
  std::vector<float> output(input.size());
  const float* const in = input.data();
  float* const out = output.data();
  if (name == "barrier") {
    MPI_Barrier(MPI_COMM_WORLD);
  } else if (name == "bcast") {
    MPI_Bcast(out, count, MPI_FLOAT, 0, MPI_COMM_WORLD);
  } else if (name == "reduce") {
    MPI_Reduce(in, out, count, MPI_FLOAT, MPI_SUM, 0, MPI_COMM_WORLD);
  } else if (name == "allreduce") {
    MPI_Allreduce(in, out, count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  } else if (name == "reduce-scatter") {
    std::vector<int> counts;
    for (int rank = 0; rank < ranks; ++rank) {
      counts.insert(counts.end(), count / ranks + (rank < count % ranks ? 1 : 0));
    }
    MPI_Reduce_scatter(in, out, counts.data(), MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  } else if (name == "reduce-scatter-block") {
    MPI_Reduce_scatter_block(in, out, count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  } else if (name == "gather" || name == "scatter") {
    (name == "gather" ? MPI_Gather : MPI_Scatter)(in, count, MPI_FLOAT, out, count, MPI_FLOAT, 0,
                                                  MPI_COMM_WORLD);
  } else if (name == "allgather" || name == "alltoall") {
    (name == "allgather" ? MPI_Allgather : MPI_Alltoall)(in, count, MPI_FLOAT, out, count, MPI_FLOAT,
                                                         MPI_COMM_WORLD);
  } else {
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  return MPI_Finalize();
}
