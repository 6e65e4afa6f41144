#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenarios/format/parameter.hpp"

namespace hopcast {

struct RankGrid {
  static constexpr std::string_view axes = "xyzw";

  /// The number of ranks along x, y and so on; x varies fastest.
  std::vector<int> extents;
  bool periodic = true;
  int ranks = 0;

  /// Fills the extents that are 0 as evenly as their prime factors allow. Throws InputError.
  void settle(int count);

  /// How many ranks apart neighbours are along an axis.
  int stride(std::size_t axis) const;
  int place(int rank, std::size_t axis) const { return rank / stride(axis) % extents[axis]; }
  /// The rank at an offset of -1, 0 or 1; nothing past the edge of a grid that is not periodic.
  std::optional<int> neighbour(int rank, std::size_t axis, int offset) const;
};

/// The ranks that a step names, each as a number or relative to the rank that runs it.
class Peers {
 public:
  Parameter parameter(std::string name, std::string help);
  /// Parses the peers. Throws InputError.
  void prepare(const RankGrid& grid, bool allows_any);
  /// In place of given peers: the two neighbours on each axis.
  void prepare_as_faces(const RankGrid& grid);

  bool is_given() const { return !texts_.empty(); }
  std::size_t size() const { return peers_.size(); }
  const std::string& text(std::size_t index) const { return texts_[index]; }
  /// A peer of `rank`, which may be any_source; nothing past the edge of a grid that is not periodic.
  std::optional<int> at(std::size_t index, int rank) const;
  /// All peers of `rank` that exist.
  std::vector<int> of(int rank) const;

 private:
  /// An offset along one axis, on which neighbours are `stride` ranks apart.
  struct Move {
    int stride;
    int extent;
    bool flips;  ///< The offset is a mask for exclusive or
    std::int64_t offset;
  };
  struct Peer {
    std::optional<int> fixed;
    std::vector<Move> moves;
  };

  static Peer parse(std::string text, const RankGrid& grid, bool allows_any);
  static Move parse_move(std::string_view term, const RankGrid& grid);

  std::string name_;
  std::vector<std::string> texts_;
  std::vector<Peer> peers_;
  bool periodic_ = true;
};

}  // namespace hopcast
