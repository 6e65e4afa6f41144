#pragma once

#include <mpi.h>

#include <string>
#include <vector>

namespace hopcast::measure {

/// Some ranks of the job, numbered node by node. Every rank makes each team, and only members use it.
class Team {
 public:
  /// The whole job. With `as_nodes` above zero, equal blocks of ranks count as that many nodes. Throws
  /// std::invalid_argument, on every rank, unless all nodes have the same number of ranks.
  static Team of_job(int as_nodes);

  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  /// The first ranks of each of the first nodes.
  Team part(int part_nodes, int part_ranks_per_node) const;
  /// The caller's part, if the nodes are divided into so many equal blocks.
  Team block_of(int blocks) const;
  /// The even nodes or the odd ones, whichever has the caller.
  Team every_second_node() const;
  /// Rank 0 and another of its node.
  Team pair_with(int other, std::string pair_placement) const;
  /// The socket that each rank of the first node is bound to, or -1 for one that is free to move.
  std::vector<int> sockets() const;

  bool is_member() const { return comm != MPI_COMM_NULL; }
  int size() const { return nodes * ranks_per_node; }
  /// Rank 0's value.
  double agreed(double value) const;

  MPI_Comm comm = MPI_COMM_NULL;
  int rank = -1;
  int nodes;
  int ranks_per_node;
  std::string placement;

 private:
  /// The ranks that give the same `colour` form a team; one that gives MPI_UNDEFINED joins none.
  Team(MPI_Comm parent, int colour, int order, int node_count, int ranks_in_node, std::string seats = "");
};

}  // namespace hopcast::measure
