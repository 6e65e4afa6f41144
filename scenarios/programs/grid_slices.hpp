#pragma once

#include "protocols/runtime/communicator.hpp"
#include "scenarios/programs/peers.hpp"

namespace hopcast {

/// The groups of a grid's ranks that differ only along some axes, as from MPI_Cart_sub.
class GridSlices {
 public:
  /// `along` names the axes, such as "x" or "xz". Throws InputError.
  GridSlices(RankGrid grid, std::string_view along);

  /// The number of ranks in each.
  int size() const { return slices_.front().size(); }
  Communicator of(const Communicator& comm) const { return comm.split(slices_, slice_of(comm.rank())); }

 private:
  int slice_of(int rank) const;

  RankGrid grid_;
  std::array<bool, RankGrid::axes.size()> is_along_{};
  std::vector<Group> slices_;
};

}  // namespace hopcast
