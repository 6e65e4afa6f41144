#include "scenarios/applications/application.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "scenarios/format/limits.hpp"
#include "sim/units/text.hpp"

namespace hopcast {

Parameters Application::problem_parameters(std::string_view work) {
  return {
      list("cells", cells_, "The whole problem's extent along x, y, z and w",
           [](int& extent) { return value("", extent, "An extent", {{1, 1 << 30}}); })
          .required(),
      value("weak_from", weak_from_,
            "For weak scaling: the ranks for which cells is stated. The problem then grows with the ranks",
            {{1, most_ranks}}),
      value("cell_size", cell_size_, "What a message carries of each cell", {{Bytes(1), mebibytes(1)}}),
      value("time_per_cell", given_time_, fmt::format("One rank's computation {}", work),
            {{Time(), seconds(1)}}),
      value("iterations", iterations_, "How often it is all done", {{1, 1 << 30}}),
      list("grid", grid_.extents,
           "Ranks along each divided axis, where 0 takes what is left; by default as near to cubes as can be",
           [](int& extent) { return value("", extent, "An extent", {{0, most_ranks}}); })};
}

/// Each prime factor of the ranks, from the greatest down, goes to the axis on which a rank has most cells.
void Application::choose_grid(int ranks, std::size_t divided) {
  std::vector<int> primes;
  for (int prime = 2; ranks > 1;) {
    if (ranks % prime == 0) {
      ranks /= primes.emplace_back(prime);
    } else {
      prime = prime * prime > ranks ? ranks : prime + 1;
    }
  }
  grid_.extents.assign(divided, 1);
  std::ranges::reverse(primes);
  for (const int prime : primes) {
    std::size_t longest = 0;
    for (std::size_t axis = 1; axis < divided; ++axis) {
      longest = room_along(axis) * grid_.extents[longest] >= room_along(longest) * grid_.extents[axis]
                    ? axis
                    : longest;
    }
    grid_.extents[longest] *= prime;
  }
}

void Application::divide(const Job& job, std::size_t divided) {
  const double growth =
      std::pow(1.0 * job.ranks / weak_from_.value_or(job.ranks), 1.0 / static_cast<double>(growing_axes()));
  for (const int extent : cells_) {
    scaled_.push_back(
        scaled_.size() < growing_axes() ? std::max<std::int64_t>(std::llround(extent * growth), 1) : extent);
  }
  if (std::ranges::max(scaled_) > std::numeric_limits<int>::max()) {
    throw InputError("under weak_from an extent would be past the limit of 2^31");
  }
  if (grid_.extents.empty()) {
    choose_grid(job.ranks, divided);
  } else if (grid_.extents.size() != divided) {
    throw InputError(fmt::format("grid needs {}", counted(static_cast<int>(divided), "extent")));
  }
  grid_.settle(job.ranks);
  for (std::size_t axis = 0; axis < divided; ++axis) {
    if (grid_.extents[axis] > room_along(axis)) {
      throw InputError(fmt::format("{} cells are too few for a grid of {} ranks", fmt::join(scaled_, " x "),
                                   fmt::join(grid_.extents, " x ")));
    }
  }
}

void Application::assume_time_per_cell(Time usual) {
  time_per_cell_ = given_time_.value_or(usual);
  if (!given_time_) {
    notes_.push_back(
        fmt::format("the computation is assumed to take {} for each cell; set workload.time_per_cell",
                    readable_time(usual.microseconds())));
  }
}

void Application::check_calls(double calls) const {
  if (const double all = calls * iterations_ * grid_.ranks; all > most_program_calls) {
    throw InputError(fmt::format("its ranks would take {:.3g} steps in all, past the limit of {:.0e}", all,
                                 most_program_calls));
  }
}

std::int64_t Application::local_extent(int rank, std::size_t axis) const {
  if (axis >= grid_.extents.size()) {
    return scaled_[axis];
  }
  const int ranks = grid_.extents[axis];
  return scaled_[axis] / ranks + (grid_.place(rank, axis) < scaled_[axis] % ranks ? 1 : 0);
}

double Application::local_cells(int rank) const {
  double cells = 1;
  for (std::size_t axis = 0; axis < dimensions(); ++axis) {
    cells *= static_cast<double>(local_extent(rank, axis));
  }
  return cells;
}

Bytes Application::size_of_cells(double cells) const {
  return checked_message(std::ceil(cells) * static_cast<double>(cell_size_.count()));
}

Task Application::compute(const Communicator& comm, double cells) const {
  const Time start = comm.now();
  co_await comm.compute(time_per_cell_.scaled(cells));
  StepAccounts::charge(comm, computation_, start);
}

void Application::report(const Outcome& outcome, Result& result) const {
  accounts_.report(outcome, result);
  result.notes.insert(result.notes.end(), notes_.begin(), notes_.end());
}

}  // namespace hopcast
