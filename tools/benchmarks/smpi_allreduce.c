// One allreduce of 1 MiB under SMPI, for peers.py. The ranks share their buffers, which is SMPI's fastest way.

#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  const int bytes = 1 << 20;
  MPI_Init(&argc, &argv);
  void* input = SMPI_SHARED_MALLOC(bytes);
  void* output = SMPI_SHARED_MALLOC(bytes);
  MPI_Allreduce(input, output, bytes / 4, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    printf("finishing time at host 0: %.0f ns\n", MPI_Wtime() * 1e9);
  }
  SMPI_SHARED_FREE(input);
  SMPI_SHARED_FREE(output);
  return MPI_Finalize();
}
