// The neighbourhood collectives. OTF2 has no event for them, so each is written as the messages that it
// consists of.

#include <array>

#include "tools/tracer/tracer.hpp"

namespace hopcast::tracer {
namespace {

/// Far above the tags that programs use.
constexpr int first_neighbour_tag = 0x7fff0000;

struct Neighbourhood {
  std::vector<int> sources;
  std::vector<int> destinations;
  bool is_cartesian = false;
};

Neighbourhood neighbourhood_of(MPI_Comm comm) {
  int kind = 0;
  int count = 0;
  Neighbourhood all;
  PMPI_Topo_test(comm, &kind);
  if (kind == MPI_DIST_GRAPH) {
    int outgoing = 0;
    int is_weighted = 0;
    PMPI_Dist_graph_neighbors_count(comm, &count, &outgoing, &is_weighted);
    all.sources.resize(count);
    all.destinations.resize(outgoing);
    std::vector<int> weights(std::max(count, outgoing) + 1);
    PMPI_Dist_graph_neighbors(comm, count, all.sources.data(), weights.data(), outgoing,
                              all.destinations.data(), weights.data());
    return all;
  }
  all.is_cartesian = kind == MPI_CART;
  if (all.is_cartesian) {
    PMPI_Cartdim_get(comm, &count);
    for (int axis = 0; axis < count; ++axis) {
      std::array<int, 2> pair{};
      PMPI_Cart_shift(comm, axis, 1, &pair.front(), &pair.back());
      all.sources.insert(all.sources.end(), pair.begin(), pair.end());
    }
  } else {
    int rank = 0;
    PMPI_Comm_rank(comm, &rank);
    PMPI_Graph_neighbors_count(comm, rank, &count);
    all.sources.resize(count);
    PMPI_Graph_neighbors(comm, rank, count, all.sources.data());
  }
  all.destinations = all.sources;
  return all;
}

/// A count and a type, each for every neighbour or for all.
struct Blocks {
  Blocks(const int& count, const MPI_Datatype& type) : counts(&count), types(&type) {}
  Blocks(const int* each, const MPI_Datatype& type) : counts(each), types(&type), count_stride(1) {}
  Blocks(const int* each, const MPI_Datatype* own)
      : counts(each), types(own), count_stride(1), type_stride(1) {}

  std::uint64_t operator[](std::size_t index) const {
    return bytes_of(counts[index * count_stride], types[index * type_stride]);
  }

  const int* counts;
  const MPI_Datatype* types;
  std::size_t count_stride = 0;
  std::size_t type_stride = 0;
};

/// On a grid two neighbours may be one rank, so a message's tag tells its direction.
std::vector<Pending> begin_messages(const Call& call, MPI_Comm comm, OTF2_CommRef known, const Blocks& sent,
                                    const Blocks& received) {
  const Neighbourhood all = neighbourhood_of(comm);
  std::vector<Pending> parts;
  for (const bool sends : {false, true}) {
    const std::vector<int>& peers = sends ? all.destinations : all.sources;
    for (std::size_t index = 0; index < peers.size(); ++index) {
      if (peers[index] != MPI_PROC_NULL) {
        const auto direction = static_cast<int>(sends ? index : index ^ 1U);
        call.begin(parts.emplace_back(Pending{.kind = sends ? Pending::Kind::send : Pending::Kind::receive,
                                              .communicator = known,
                                              .peer = peers[index],
                                              .tag = first_neighbour_tag + (all.is_cartesian ? direction : 0),
                                              .bytes = (sends ? sent : received)[index]}));
      }
    }
  }
  return parts;
}

/// `request` is null for a blocking one.
int exchange(OTF2_RegionRef region, MPI_Comm comm, const MPI_Request* request, const Blocks& sent,
             const Blocks& received, const auto& pass_on) {
  Call call(region);
  const int result = call.returned(pass_on());
  if (const std::optional<OTF2_CommRef> known = call.find(comm); known && result == MPI_SUCCESS) {
    const Pending whole{.kind = Pending::Kind::neighbours,
                        .id = ++call->last_id,
                        .parts = begin_messages(call, comm, *known, sent, received)};
    if (request == nullptr) {
      call.end_parts(whole);
    } else {
      call->requests.emplace(*request, whole);
    }
  }
  return result;
}

}  // namespace

// The names are MPI's.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

// NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own
#define HOPCAST_NEIGHBOURS(name, parameters, arguments, sent, received)                              \
  HOPCAST_WRAP(MPI_Neighbor_##name, POINT2POINT)(HOPCAST_UNPACK parameters, MPI_Comm comm) {         \
    return exchange(MPI_Neighbor_##name##_region, comm, nullptr, Blocks sent, Blocks received,       \
                    [&] { return PMPI_Neighbor_##name(HOPCAST_UNPACK arguments, comm); });           \
  }                                                                                                  \
  HOPCAST_WRAP(MPI_Ineighbor_##name, POINT2POINT)(HOPCAST_UNPACK parameters, MPI_Comm comm,          \
                                                  MPI_Request * request) {                           \
    return exchange(MPI_Ineighbor_##name##_region, comm, request, Blocks sent, Blocks received,      \
                    [&] { return PMPI_Ineighbor_##name(HOPCAST_UNPACK arguments, comm, request); }); \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
HOPCAST_NEIGHBOURS(allgather,
    (const void* in, int count, MPI_Datatype type, void* out, int its_count, MPI_Datatype its_type),
    (in, count, type, out, its_count, its_type), (count, type), (its_count, its_type))
HOPCAST_NEIGHBOURS(allgatherv,
    (const void* in, int count, MPI_Datatype type, void* out, const int* counts, const int* places,
     MPI_Datatype its_type),
    (in, count, type, out, counts, places, its_type), (count, type), (counts, its_type))
HOPCAST_NEIGHBOURS(alltoall,
    (const void* in, int count, MPI_Datatype type, void* out, int its_count, MPI_Datatype its_type),
    (in, count, type, out, its_count, its_type), (count, type), (its_count, its_type))
HOPCAST_NEIGHBOURS(alltoallv,
    (const void* in, const int* counts, const int* places, MPI_Datatype type, void* out, const int* its_counts,
     const int* its_places, MPI_Datatype its_type),
    (in, counts, places, type, out, its_counts, its_places, its_type), (counts, type), (its_counts, its_type))
HOPCAST_NEIGHBOURS(alltoallw,
    (const void* in, const int* counts, const MPI_Aint* places, const MPI_Datatype* types, void* out,
     const int* its_counts, const MPI_Aint* its_places, const MPI_Datatype* its_types),
    (in, counts, places, types, out, its_counts, its_places, its_types), (counts, types), (its_counts, its_types))
// clang-format on

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

}  // namespace hopcast::tracer
