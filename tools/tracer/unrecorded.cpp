// The calls that communicate, and of which the trace has only the time. MPI_File_open stands for all of
// MPI-IO.

#include "tools/tracer/tracer.hpp"

namespace hopcast::tracer {

// The names are MPI's.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

// NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own
#define HOPCAST_UNRECORDED(name, parameters, arguments) \
  HOPCAST_WRAP(name, COLL_OTHER) parameters {           \
    const Call call(name##_region);                     \
    call.miss();                                        \
    return P##name arguments;                           \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
HOPCAST_UNRECORDED(MPI_Rput,
    (const void* buffer, int count, MPI_Datatype type, int target, MPI_Aint place, int its_count,
     MPI_Datatype its_type, MPI_Win window, MPI_Request* request),
    (buffer, count, type, target, place, its_count, its_type, window, request))
HOPCAST_UNRECORDED(MPI_Rget,
    (void* buffer, int count, MPI_Datatype type, int target, MPI_Aint place, int its_count, MPI_Datatype
     its_type, MPI_Win window, MPI_Request* request),
    (buffer, count, type, target, place, its_count, its_type, window, request))
HOPCAST_UNRECORDED(MPI_Raccumulate,
    (const void* buffer, int count, MPI_Datatype type, int target, MPI_Aint place, int its_count,
     MPI_Datatype its_type, MPI_Op op, MPI_Win window, MPI_Request* request),
    (buffer, count, type, target, place, its_count, its_type, op, window, request))
HOPCAST_UNRECORDED(MPI_Rget_accumulate,
    (const void* buffer, int count, MPI_Datatype type, void* result, int room, MPI_Datatype result_type, int
     target, MPI_Aint place, int its_count, MPI_Datatype its_type, MPI_Op op, MPI_Win window, MPI_Request*
     request),
    (buffer, count, type, result, room, result_type, target, place, its_count, its_type, op, window,
     request))
HOPCAST_UNRECORDED(MPI_Comm_idup,
    (MPI_Comm comm, MPI_Comm* made, MPI_Request* request),
    (comm, made, request))
HOPCAST_UNRECORDED(MPI_Intercomm_create,
    (MPI_Comm comm, int leader, MPI_Comm bridge, int its_leader, int tag, MPI_Comm* made),
    (comm, leader, bridge, its_leader, tag, made))
HOPCAST_UNRECORDED(MPI_Intercomm_merge,
    (MPI_Comm comm, int high, MPI_Comm* made),
    (comm, high, made))
HOPCAST_UNRECORDED(MPI_Comm_spawn,
    (const char* command, char** arguments, int count, MPI_Info info, int root, MPI_Comm comm, MPI_Comm*
     made, int* errors),
    (command, arguments, count, info, root, comm, made, errors))
HOPCAST_UNRECORDED(MPI_Comm_spawn_multiple,
    (int count, char** commands, char*** arguments, const int* counts, const MPI_Info* infos, int root,
     MPI_Comm comm, MPI_Comm* made, int* errors),
    (count, commands, arguments, counts, infos, root, comm, made, errors))
HOPCAST_UNRECORDED(MPI_Comm_accept,
    (const char* port, MPI_Info info, int root, MPI_Comm comm, MPI_Comm* made),
    (port, info, root, comm, made))
HOPCAST_UNRECORDED(MPI_Comm_connect,
    (const char* port, MPI_Info info, int root, MPI_Comm comm, MPI_Comm* made),
    (port, info, root, comm, made))
HOPCAST_UNRECORDED(MPI_Comm_join,
    (int socket, MPI_Comm* made),
    (socket, made))
HOPCAST_UNRECORDED(MPI_File_open,
    (MPI_Comm comm, const char* name, int mode, MPI_Info info, MPI_File* file),
    (comm, name, mode, info, file))
// clang-format on

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

}  // namespace hopcast::tracer
