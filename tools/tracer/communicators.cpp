// The calls that begin and end MPI, and that make communicators.

#include "tools/tracer/tracer.hpp"

namespace hopcast::tracer {
namespace {

int begin(OTF2_RegionRef region, int result) {
  if (result == MPI_SUCCESS && Tracer::get().folder.empty()) {
    Tracer::get().start();
    const Call call(region);
  }
  return result;
}

/// Who takes part in making a communicator.
enum class Among : std::uint8_t { parent, members };

int create(OTF2_RegionRef region, MPI_Comm parent, const MPI_Comm* made, Among among, const auto& pass_on) {
  Call call(region);
  std::optional<OTF2_CommRef> comm = call.find(parent);
  const int result = pass_on();
  if (result == MPI_SUCCESS && call.is_seen() && call->number_of(parent) && *made != MPI_COMM_NULL) {
    call->add_communicator(*made);
  }
  if (!comm || result != MPI_SUCCESS) {
    return result;
  }
  if (among == Among::members) {
    comm = *made != MPI_COMM_NULL ? call.find(*made) : call.find(MPI_COMM_SELF);
  }
  call.write(OTF2_EvtWriter_MpiCollectiveBegin);
  call.returned(result);
  call.write(OTF2_EvtWriter_MpiCollectiveEnd, OTF2_COLLECTIVE_OP_CREATE_HANDLE, *comm,
             OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
  return result;
}

}  // namespace

// The names are MPI's.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

HOPCAST_WRAP(MPI_Init, FUNCTION)(int* count, char*** arguments) {
  return begin(MPI_Init_region, PMPI_Init(count, arguments));
}

HOPCAST_WRAP(MPI_Init_thread, FUNCTION)(int* count, char*** arguments, int required, int* provided) {
  return begin(MPI_Init_thread_region, PMPI_Init_thread(count, arguments, required, provided));
}

HOPCAST_WRAP(MPI_Finalize, FUNCTION)() {
  if (Tracer::get().is_on) {
    static_cast<void>(Call(MPI_Finalize_region));
    Tracer::get().finish();
  }
  return PMPI_Finalize();
}

HOPCAST_WRAP(MPI_Comm_dup, COLL_OTHER)(MPI_Comm comm, MPI_Comm* made) {
  return create(MPI_Comm_dup_region, comm, made, Among::parent, [&] { return PMPI_Comm_dup(comm, made); });
}

HOPCAST_WRAP(MPI_Comm_dup_with_info, COLL_OTHER)(MPI_Comm comm, MPI_Info info, MPI_Comm* made) {
  return create(MPI_Comm_dup_with_info_region, comm, made, Among::parent,
                [&] { return PMPI_Comm_dup_with_info(comm, info, made); });
}

HOPCAST_WRAP(MPI_Comm_split, COLL_OTHER)(MPI_Comm comm, int colour, int key, MPI_Comm* made) {
  return create(MPI_Comm_split_region, comm, made, Among::parent,
                [&] { return PMPI_Comm_split(comm, colour, key, made); });
}

HOPCAST_WRAP(MPI_Comm_split_type, COLL_OTHER)(MPI_Comm comm, int type, int key, MPI_Info info,
                                              MPI_Comm* made) {
  return create(MPI_Comm_split_type_region, comm, made, Among::parent,
                [&] { return PMPI_Comm_split_type(comm, type, key, info, made); });
}

HOPCAST_WRAP(MPI_Comm_create, COLL_OTHER)(MPI_Comm comm, MPI_Group group, MPI_Comm* made) {
  return create(MPI_Comm_create_region, comm, made, Among::parent,
                [&] { return PMPI_Comm_create(comm, group, made); });
}

HOPCAST_WRAP(MPI_Comm_create_group, COLL_OTHER)(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm* made) {
  return create(MPI_Comm_create_group_region, comm, made, Among::members,
                [&] { return PMPI_Comm_create_group(comm, group, tag, made); });
}

HOPCAST_WRAP(MPI_Cart_create, COLL_OTHER)(MPI_Comm comm, int count, const int* sizes, const int* periods,
                                          int reorder, MPI_Comm* made) {
  return create(MPI_Cart_create_region, comm, made, Among::parent,
                [&] { return PMPI_Cart_create(comm, count, sizes, periods, reorder, made); });
}

HOPCAST_WRAP(MPI_Cart_sub, COLL_OTHER)(MPI_Comm comm, const int* kept, MPI_Comm* made) {
  return create(MPI_Cart_sub_region, comm, made, Among::parent,
                [&] { return PMPI_Cart_sub(comm, kept, made); });
}

HOPCAST_WRAP(MPI_Graph_create, COLL_OTHER)(MPI_Comm comm, int count, const int* index, const int* edges,
                                           int reorder, MPI_Comm* made) {
  return create(MPI_Graph_create_region, comm, made, Among::parent,
                [&] { return PMPI_Graph_create(comm, count, index, edges, reorder, made); });
}

HOPCAST_WRAP(MPI_Dist_graph_create, COLL_OTHER)(MPI_Comm comm, int count, const int* nodes,
                                                const int* degrees, const int* targets, const int* weights,
                                                MPI_Info info, int reorder, MPI_Comm* made) {
  return create(MPI_Dist_graph_create_region, comm, made, Among::parent, [&] {
    return PMPI_Dist_graph_create(comm, count, nodes, degrees, targets, weights, info, reorder, made);
  });
}

HOPCAST_WRAP(MPI_Dist_graph_create_adjacent, COLL_OTHER)(MPI_Comm comm, int in, const int* sources,
                                                         const int* in_weights, int out, const int* targets,
                                                         const int* out_weights, MPI_Info info, int reorder,
                                                         MPI_Comm* made) {
  return create(MPI_Dist_graph_create_adjacent_region, comm, made, Among::parent, [&] {
    return PMPI_Dist_graph_create_adjacent(comm, in, sources, in_weights, out, targets, out_weights, info,
                                           reorder, made);
  });
}

HOPCAST_WRAP(MPI_Comm_free, FUNCTION)(MPI_Comm* comm) {
  const Call call(MPI_Comm_free_region);
  call->forget(*comm);
  return PMPI_Comm_free(comm);
}

HOPCAST_WRAP(MPI_Comm_disconnect, COLL_OTHER)(MPI_Comm* comm) {
  const Call call(MPI_Comm_disconnect_region);
  call.miss();
  call->forget(*comm);
  return PMPI_Comm_disconnect(comm);
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

}  // namespace hopcast::tracer
