#include "tools/measure/team.hpp"

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <stdexcept>

namespace hopcast::measure {
namespace {

/// The lowest rank on the caller's node.
int first_of_node(int rank) {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
  MPI_Bcast(&rank, 1, MPI_INT, 0, node);
  MPI_Comm_free(&node);
  return rank;
}

int bound_socket() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
    return -1;
  }
  std::set<int> sockets;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed) != 0) {
      int socket = -1;
      std::ifstream("/sys/devices/system/cpu/cpu" + std::to_string(cpu) + "/topology/physical_package_id") >>
          socket;
      sockets.insert(socket);
    }
  }
  return sockets.size() == 1 ? *sockets.begin() : -1;
}

}  // namespace

Team::Team(MPI_Comm parent, int colour, int order, int node_count, int ranks_in_node, std::string seats)
    : nodes(node_count), ranks_per_node(ranks_in_node), placement(std::move(seats)) {
  MPI_Comm_split(parent, colour, order, &comm);
  if (is_member()) {
    MPI_Comm_rank(comm, &rank);
  }
}

Team::~Team() {
  if (is_member()) {
    MPI_Comm_free(&comm);
  }
}

Team Team::of_job(int as_nodes) {
  int own = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &own);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int node = as_nodes > 0 ? own / std::max(ranks / as_nodes, 1) : first_of_node(own);
  std::vector<int> homes(ranks);
  MPI_Allgather(&node, 1, MPI_INT, homes.data(), 1, MPI_INT, MPI_COMM_WORLD);
  const std::set<int> names(homes.begin(), homes.end());
  const int count = as_nodes > 0 ? as_nodes : static_cast<int>(names.size());
  if (std::any_of(names.begin(), names.end(),
                  [&](int name) { return std::count(homes.begin(), homes.end(), name) * count != ranks; })) {
    throw std::invalid_argument("the " + std::to_string(count) + " nodes must have equal shares of the " +
                                std::to_string(ranks) + " ranks");
  }
  return {MPI_COMM_WORLD, 0, node, count, ranks / count};
}

Team Team::part(int part_nodes, int part_ranks_per_node) const {
  const bool joins = rank / ranks_per_node < part_nodes && rank % ranks_per_node < part_ranks_per_node;
  return {comm, joins ? 0 : MPI_UNDEFINED, rank, part_nodes, part_ranks_per_node};
}

Team Team::block_of(int blocks) const {
  return {comm, rank / (size() / blocks), rank, nodes / blocks, ranks_per_node};
}

Team Team::every_second_node() const {
  return {comm, rank / ranks_per_node % 2, rank, nodes / 2, ranks_per_node};
}

Team Team::pair_with(int other, std::string pair_placement) const {
  return {comm, rank == 0 || rank == other ? 0 : MPI_UNDEFINED, rank, 1, 2, std::move(pair_placement)};
}

std::vector<int> Team::sockets() const {
  const int own = bound_socket();
  std::vector<int> all(size());
  MPI_Allgather(&own, 1, MPI_INT, all.data(), 1, MPI_INT, comm);
  all.resize(ranks_per_node);
  return all;
}

double Team::agreed(double value) const {
  MPI_Bcast(&value, 1, MPI_DOUBLE, 0, comm);
  return value;
}

}  // namespace hopcast::measure
