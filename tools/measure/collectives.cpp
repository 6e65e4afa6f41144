#include "tools/measure/collectives.hpp"

namespace hopcast::measure {

std::vector<Collective> library_collectives(const Team& team) {
  using Data = Collective::Data;
  MPI_Comm comm = team.comm;
  return {
      {"barrier", "", Data::none, [comm](const Buffers& /*none*/) { MPI_Barrier(comm); }},
      {"bcast", "", Data::vector,
       [comm](const Buffers& b) { MPI_Bcast(b.out, b.count, MPI_FLOAT, 0, comm); }},
      {"reduce", "", Data::vector,
       [comm](const Buffers& b) { MPI_Reduce(b.in, b.out, b.count, MPI_FLOAT, MPI_SUM, 0, comm); }},
      {"allreduce", "", Data::vector,
       [comm](const Buffers& b) { MPI_Allreduce(b.in, b.out, b.count, MPI_FLOAT, MPI_SUM, comm); }},
      {"gather", "", Data::blocks,
       [comm](const Buffers& b) {
         MPI_Gather(b.in, b.count, MPI_FLOAT, b.out, b.count, MPI_FLOAT, 0, comm);
       }},
      {"scatter", "", Data::blocks,
       [comm](const Buffers& b) {
         MPI_Scatter(b.in, b.count, MPI_FLOAT, b.out, b.count, MPI_FLOAT, 0, comm);
       }},
      {"allgather", "", Data::blocks,
       [comm](const Buffers& b) {
         MPI_Allgather(b.in, b.count, MPI_FLOAT, b.out, b.count, MPI_FLOAT, comm);
       }},
      {"alltoall", "", Data::blocks,
       [comm](const Buffers& b) { MPI_Alltoall(b.in, b.count, MPI_FLOAT, b.out, b.count, MPI_FLOAT, comm); }},
  };
}

}  // namespace hopcast::measure
