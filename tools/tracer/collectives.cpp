// The collectives.

#include "tools/tracer/tracer.hpp"

namespace hopcast::tracer {
namespace {

CollectiveEnd reversed(CollectiveEnd end) {
  std::swap(end.sent, end.received);
  return end;
}

std::string_view name_of(MPI_Op op) {
  for (const auto& [known, name] : {std::pair(MPI_SUM, "sum"),
                                    {MPI_PROD, "product"},
                                    {MPI_MIN, "min"},
                                    {MPI_MAX, "max"},
                                    {MPI_MINLOC, "minloc"},
                                    {MPI_MAXLOC, "maxloc"},
                                    {MPI_LAND, "and"},
                                    {MPI_BAND, "and"},
                                    {MPI_LOR, "or"},
                                    {MPI_BOR, "or"},
                                    {MPI_LXOR, "xor"},
                                    {MPI_BXOR, "xor"}}) {
    if (op == known) {
      return name;
    }
  }
  int commutes = 0;
  PMPI_Op_commutative(op, &commutes);
  return commutes != 0 ? "user" : "non-commutative";
}

/// Any other type passes for the widest integer that divides it.
std::string_view name_of(MPI_Datatype type) {
  if (type == MPI_FLOAT || type == MPI_DOUBLE || type == MPI_REAL || type == MPI_DOUBLE_PRECISION) {
    return bytes_of(1, type) == 4 ? "float" : "double";
  }
  for (const auto& [size, name] : {std::pair(8, "int64"), {4, "int32"}, {2, "int16"}}) {
    if (bytes_of(1, type) % size == 0) {
      return name;
    }
  }
  return "byte";
}

/// A count for each rank, and a type for each or for all.
struct Row {
  const int* counts;
  const MPI_Datatype* types;
  int stride;

  std::uint64_t operator[](int rank) const { return bytes_of(counts[rank], types[rank * stride]); }
};

/// A rank in a collective. Each method gives the bytes of one pattern.
struct Member {
  const Call& call;
  int rank = 0;
  int size = 0;

  const Member& reducing(MPI_Op op, MPI_Datatype type) const {
    call.write_word(Parameter::combiner, name_of(op));
    call.write_word(Parameter::datatype, name_of(type));
    return *this;
  }
  std::uint64_t sum(const Row& row) const {
    std::uint64_t bytes = 0;
    for (int peer = 0; peer < size; ++peer) {
      bytes += row[peer];
    }
    return bytes;
  }

  CollectiveEnd among_all(OTF2_CollectiveOp operation, std::uint64_t block) const {
    return {operation, block * size, block * size};
  }
  CollectiveEnd to_root(OTF2_CollectiveOp operation, int root, std::uint64_t block) const {
    return {operation, block, rank == root ? block * size : 0, static_cast<std::uint32_t>(root)};
  }
  CollectiveEnd from_root(OTF2_CollectiveOp operation, int root, std::uint64_t block) const {
    return reversed(to_root(operation, root, block));
  }
  CollectiveEnd prefix(OTF2_CollectiveOp operation, std::uint64_t vector) const {
    const int own = operation == OTF2_COLLECTIVE_OP_SCAN ? 1 : 0;
    return {operation, vector * (size - 1 - rank + own), vector * (rank + own)};
  }
  CollectiveEnd own_to_all(OTF2_CollectiveOp operation, const int* counts, MPI_Datatype type) const {
    const Row row{counts, &type, 0};
    return {operation, row[rank] * size, sum(row)};
  }
  /// The root's arguments mean nothing elsewhere, and the others nothing at a root that is in place.
  CollectiveEnd own_to_root(OTF2_CollectiveOp operation, int root, const int* counts, MPI_Datatype at_root,
                            int count, MPI_Datatype elsewhere) const {
    const Row row{counts, &at_root, 0};
    return {operation, rank == root ? row[rank] : bytes_of(count, elsewhere), rank == root ? sum(row) : 0,
            static_cast<std::uint32_t>(root)};
  }
  CollectiveEnd by_pair(OTF2_CollectiveOp operation, const void* in, const Row& given,
                        const Row& received) const {
    const Row& sent = in == MPI_IN_PLACE ? received : given;
    for (int peer = 0; peer < size; ++peer) {
      call.write_number(Parameter::sent_to, sent[peer]);
      call.write_number(Parameter::received_from, received[peer]);
    }
    return {operation, sum(sent), sum(received)};
  }
};

/// `request` is null for a blocking one.
int run(OTF2_RegionRef region, MPI_Comm comm, const MPI_Request* request, const auto& describe,
        const auto& pass_on) {
  Call call(region);
  const std::optional<OTF2_CommRef> known = call.find(comm);
  if (known && request == nullptr) {
    call.write(OTF2_EvtWriter_MpiCollectiveBegin);
  }
  const int result = call.returned(pass_on());
  if (!known || result != MPI_SUCCESS) {
    return result;
  }
  Member member{call};
  PMPI_Comm_rank(comm, &member.rank);
  PMPI_Comm_size(comm, &member.size);
  const CollectiveEnd end = describe(member);
  if (request == nullptr) {
    call.write(OTF2_EvtWriter_MpiCollectiveEnd, end.operation, *known, end.root, end.sent, end.received);
  } else {
    call->requests.emplace(*request, Pending{.kind = Pending::Kind::collective,
                                             .communicator = *known,
                                             .id = ++call->last_id,
                                             .collective = end});
    call.write(OTF2_EvtWriter_NonBlockingCollectiveRequest, call->last_id);
  }
  return result;
}

}  // namespace

// The names are MPI's.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

// NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own
/// Wraps a collective and its non-blocking form. `description` is a CollectiveEnd, made with the Member `at`.
#define HOPCAST_COLLECTIVE(name, nonblocking, role, parameters, arguments, description)                      \
  HOPCAST_WRAP(name, role) parameters {                                                                      \
    return run(                                                                                              \
        name##_region, comm, nullptr, [&]([[maybe_unused]] const Member& at) { return description; },        \
        [&] { return P##name arguments; });                                                                  \
  }                                                                                                          \
  HOPCAST_WRAP(nonblocking, role)(HOPCAST_UNPACK parameters, MPI_Request * request) {                        \
    return run(                                                                                              \
        nonblocking##_region, comm, request, [&]([[maybe_unused]] const Member& at) { return description; }, \
        [&] { return P##nonblocking(HOPCAST_UNPACK arguments, request); });                                  \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
HOPCAST_COLLECTIVE(MPI_Barrier, MPI_Ibarrier, BARRIER,
    (MPI_Comm comm),
    (comm),
    (CollectiveEnd{OTF2_COLLECTIVE_OP_BARRIER}))
HOPCAST_COLLECTIVE(MPI_Bcast, MPI_Ibcast, COLL_ONE2ALL,
    (void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm),
    (buffer, count, type, root, comm),
    (at.from_root(OTF2_COLLECTIVE_OP_BCAST, root, bytes_of(count, type))))
HOPCAST_COLLECTIVE(MPI_Reduce, MPI_Ireduce, COLL_ALL2ONE,
    (const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm),
    (in, out, count, type, op, root, comm),
    (at.reducing(op, type).to_root(OTF2_COLLECTIVE_OP_REDUCE, root, bytes_of(count, type))))
HOPCAST_COLLECTIVE(MPI_Allreduce, MPI_Iallreduce, COLL_ALL2ALL,
    (const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
    (in, out, count, type, op, comm),
    (at.reducing(op, type).among_all(OTF2_COLLECTIVE_OP_ALLREDUCE, bytes_of(count, type))))
HOPCAST_COLLECTIVE(MPI_Scan, MPI_Iscan, COLL_OTHER,
    (const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
    (in, out, count, type, op, comm),
    (at.reducing(op, type).prefix(OTF2_COLLECTIVE_OP_SCAN, bytes_of(count, type))))
HOPCAST_COLLECTIVE(MPI_Exscan, MPI_Iexscan, COLL_OTHER,
    (const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
    (in, out, count, type, op, comm),
    (at.reducing(op, type).prefix(OTF2_COLLECTIVE_OP_EXSCAN, bytes_of(count, type))))
HOPCAST_COLLECTIVE(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, COLL_ALL2ALL,
    (const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
    (in, out, count, type, op, comm),
    (at.reducing(op, type).among_all(OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK, bytes_of(count, type))))
HOPCAST_COLLECTIVE(MPI_Reduce_scatter, MPI_Ireduce_scatter, COLL_ALL2ALL,
    (const void* in, void* out, const int* counts, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
    (in, out, counts, type, op, comm),
    (reversed(at.reducing(op, type).own_to_all(OTF2_COLLECTIVE_OP_REDUCE_SCATTER, counts, type))))
HOPCAST_COLLECTIVE(MPI_Gather, MPI_Igather, COLL_ALL2ONE,
    (const void* in, int count, MPI_Datatype type, void* out, int its_count, MPI_Datatype its_type, int
     root, MPI_Comm comm),
    (in, count, type, out, its_count, its_type, root, comm),
    (at.to_root(OTF2_COLLECTIVE_OP_GATHER, root, at.rank == root ? bytes_of(its_count, its_type) :
     bytes_of(count, type))))
HOPCAST_COLLECTIVE(MPI_Scatter, MPI_Iscatter, COLL_ONE2ALL,
    (const void* in, int count, MPI_Datatype type, void* out, int its_count, MPI_Datatype its_type, int
     root, MPI_Comm comm),
    (in, count, type, out, its_count, its_type, root, comm),
    (at.from_root(OTF2_COLLECTIVE_OP_SCATTER, root, at.rank == root ? bytes_of(count, type) :
     bytes_of(its_count, its_type))))
HOPCAST_COLLECTIVE(MPI_Gatherv, MPI_Igatherv, COLL_ALL2ONE,
    (const void* in, int count, MPI_Datatype type, void* out, const int* counts, const int* places,
     MPI_Datatype its_type, int root, MPI_Comm comm),
    (in, count, type, out, counts, places, its_type, root, comm),
    (at.own_to_root(OTF2_COLLECTIVE_OP_GATHERV, root, counts, its_type, count, type)))
HOPCAST_COLLECTIVE(MPI_Scatterv, MPI_Iscatterv, COLL_ONE2ALL,
    (const void* in, const int* counts, const int* places, MPI_Datatype type, void* out, int its_count,
     MPI_Datatype its_type, int root, MPI_Comm comm),
    (in, counts, places, type, out, its_count, its_type, root, comm),
    (reversed(at.own_to_root(OTF2_COLLECTIVE_OP_SCATTERV, root, counts, type, its_count, its_type))))
HOPCAST_COLLECTIVE(MPI_Allgather, MPI_Iallgather, COLL_ALL2ALL,
    (const void* in, int count, MPI_Datatype type, void* out, int its_count, MPI_Datatype its_type, MPI_Comm
     comm),
    (in, count, type, out, its_count, its_type, comm),
    (at.among_all(OTF2_COLLECTIVE_OP_ALLGATHER, bytes_of(its_count, its_type))))
HOPCAST_COLLECTIVE(MPI_Allgatherv, MPI_Iallgatherv, COLL_ALL2ALL,
    (const void* in, int count, MPI_Datatype type, void* out, const int* counts, const int* places,
     MPI_Datatype its_type, MPI_Comm comm),
    (in, count, type, out, counts, places, its_type, comm),
    (at.own_to_all(OTF2_COLLECTIVE_OP_ALLGATHERV, counts, its_type)))
HOPCAST_COLLECTIVE(MPI_Alltoall, MPI_Ialltoall, COLL_ALL2ALL,
    (const void* in, int count, MPI_Datatype type, void* out, int its_count, MPI_Datatype its_type, MPI_Comm
     comm),
    (in, count, type, out, its_count, its_type, comm),
    (at.among_all(OTF2_COLLECTIVE_OP_ALLTOALL, bytes_of(its_count, its_type))))
HOPCAST_COLLECTIVE(MPI_Alltoallv, MPI_Ialltoallv, COLL_ALL2ALL,
    (const void* in, const int* counts, const int* places, MPI_Datatype type, void* out, const int*
     its_counts, const int* its_places, MPI_Datatype its_type, MPI_Comm comm),
    (in, counts, places, type, out, its_counts, its_places, its_type, comm),
    (at.by_pair(OTF2_COLLECTIVE_OP_ALLTOALLV, in, {counts, &type, 0}, {its_counts, &its_type, 0})))
HOPCAST_COLLECTIVE(MPI_Alltoallw, MPI_Ialltoallw, COLL_ALL2ALL,
    (const void* in, const int* counts, const int* places, const MPI_Datatype* types, void* out, const int*
     its_counts, const int* its_places, const MPI_Datatype* its_types, MPI_Comm comm),
    (in, counts, places, types, out, its_counts, its_places, its_types, comm),
    (at.by_pair(OTF2_COLLECTIVE_OP_ALLTOALLW, in, {counts, types, 1}, {its_counts, its_types, 1})))
// clang-format on

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

}  // namespace hopcast::tracer
