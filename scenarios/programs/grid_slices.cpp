#include "scenarios/programs/grid_slices.hpp"

#include "sim/units/text.hpp"

namespace hopcast {

GridSlices::GridSlices(RankGrid grid, std::string_view along) : grid_(std::move(grid)) {
  int size = 1;
  for (const char letter : lower_case(along)) {
    const std::size_t axis = RankGrid::axes.find(letter);
    if (axis < grid_.extents.size()) {
      size *= std::exchange(is_along_.at(axis), true) ? 1 : grid_.extents[axis];
    } else if ((letter != ' ' && letter != ',') || along.find_first_not_of(" ,") == std::string_view::npos) {
      throw InputError(fmt::format("along is {}, but the axes of workload.grid are {}", quote(along),
                                   quote(RankGrid::axes.substr(0, grid_.extents.size()))));
    }
  }
  std::vector<std::vector<int>> members(grid_.ranks / size);
  for (int rank = 0; rank < grid_.ranks; ++rank) {
    members[slice_of(rank)].push_back(rank);
  }
  for (const std::vector<int>& ranks : members) {
    const int stride = size > 1 ? ranks[1] - ranks[0] : 1;
    const bool is_range =
        std::ranges::adjacent_find(ranks, [=](int a, int b) { return b - a != stride; }) == ranks.end();
    slices_.push_back(is_range ? Group::range(ranks.front(), size, stride) : Group::of(ranks));
  }
}

int GridSlices::slice_of(int rank) const {
  int slice = 0;
  for (std::size_t axis = grid_.extents.size(); axis-- > 0;) {
    slice = is_along_.at(axis) ? slice : slice * grid_.extents[axis] + grid_.place(rank, axis);
  }
  return slice;
}

}  // namespace hopcast
