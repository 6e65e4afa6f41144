#pragma once

#include "scenarios/programs/peers.hpp"
#include "scenarios/programs/step_accounts.hpp"

namespace hopcast {

/// A computation on a global array of cells, which a grid of ranks divides.
class Application : public IndependentWorkload {
 public:
  void report(const Outcome& outcome, Result& result) const final;

 protected:
  explicit Application(Bytes cell_size) : cell_size_(cell_size) {}

  /// The keys that all applications have. `work` says what `time_per_cell` is for.
  Parameters problem_parameters(std::string_view work);
  /// Scales the problem to the job, and divides its first `divided` axes among the ranks. Throws InputError.
  void divide(const Job& job, std::size_t divided);
  /// How many of the first axes grow under weak scaling.
  virtual std::size_t growing_axes() const { return dimensions(); }
  /// The most ranks that can divide an axis.
  virtual std::int64_t room_along(std::size_t axis) const { return extent(axis); }
  /// Uses `usual` unless the user has given a time for a cell.
  void assume_time_per_cell(Time usual);
  /// Throws InputError if the ranks would make too many calls, at so many in each iteration.
  void check_calls(double calls) const;

  std::size_t dimensions() const { return cells_.size(); }
  /// The global extent, once it is scaled.
  std::int64_t extent(std::size_t axis) const { return scaled_[axis]; }
  /// A rank's extent. The first ranks along an axis have one more than the rest.
  std::int64_t local_extent(int rank, std::size_t axis) const;
  double local_cells(int rank) const;
  /// Throws InputError past the limit of a message.
  Bytes size_of_cells(double cells) const;
  Task compute(const Communicator& comm, double cells) const;

  RankGrid grid_;
  int iterations_ = 1;
  StepAccounts accounts_;
  std::vector<std::string> notes_;

 private:
  void choose_grid(int ranks, std::size_t divided);

  std::vector<int> cells_;
  std::vector<std::int64_t> scaled_;
  std::optional<int> weak_from_;
  Bytes cell_size_;
  std::optional<Time> given_time_;
  Time time_per_cell_;
  int computation_ = accounts_.open("compute", true);
};

}  // namespace hopcast
