#include "scenarios/programs/peers.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "protocols/matching/envelope.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

constexpr std::string_view forms =
    R"(a peer is a rank, "last", or an offset such as "r+1", "r^1" or "x-1 y+1")";

/// `count` factors of `number`, falling, with the first as small as it can be.
std::vector<int> even_factors(int number, int count) {
  if (count <= 1) {
    return std::vector<int>(count, number);
  }
  for (auto first = static_cast<int>(std::pow(number, 1.0 / count));; ++first) {
    if (number % first == 0) {
      if (std::vector<int> factors = even_factors(number / first, count - 1); factors.front() <= first) {
        factors.insert(factors.begin(), first);
        return factors;
      }
    }
  }
}

}  // namespace

void RankGrid::settle(int count) {
  ranks = count;
  if (extents.size() > axes.size()) {
    throw InputError(fmt::format("grid has at most {} dimensions", axes.size()));
  }
  const auto open = static_cast<int>(std::ranges::count(extents, 0));
  int left = count;
  bool divides = true;
  for (const int extent : extents) {
    divides = divides && left % std::max(extent, 1) == 0;
    left /= std::max(extent, 1);
  }
  if (!extents.empty() && (!divides || (open == 0 && left != 1))) {
    throw InputError(fmt::format("a grid of {} does not fit {}; an extent of 0 takes what is left",
                                 fmt::join(extents, " x "), counted(count, "rank")));
  }
  const std::vector<int> free = even_factors(left, open);
  for (auto next = free.begin(); int& extent : extents) {
    extent = extent == 0 ? *next++ : extent;
  }
}

int RankGrid::stride(std::size_t axis) const {
  return std::accumulate(extents.data(), extents.data() + axis, 1, std::multiplies());
}

std::optional<int> RankGrid::neighbour(int rank, std::size_t axis, int offset) const {
  const int from = place(rank, axis);
  const int to = (from + offset + extents[axis]) % extents[axis];
  return periodic || to == from + offset ? std::optional(rank + (to - from) * stride(axis)) : std::nullopt;
}

Parameter Peers::parameter(std::string name, std::string help) {
  name_ = name;
  return list(std::move(name), texts_, std::move(help),
              [](std::string& text) { return value("", text, "A peer"); })
      .required();
}

Peers::Move Peers::parse_move(std::string_view term, const RankGrid& grid) {
  const std::size_t axis = RankGrid::axes.find(term.front());
  const bool has_offset = term.size() > 2 && term.find_first_of("+-^") == 1 && is_digits(term.substr(2), 9);
  if ((term.front() != 'r' && axis == std::string_view::npos) || (term.size() > 1 && !has_offset)) {
    throw InputError(std::string(forms));
  }
  Move move{1, grid.ranks, has_offset && term[1] == '^', has_offset ? parse_count(term.substr(2)) : 0};
  move.offset *= has_offset && term[1] == '-' ? -1 : 1;
  if (term.front() != 'r') {
    if (axis >= grid.extents.size()) {
      throw InputError(fmt::format("{} needs workload.grid with {}", term.front(),
                                   counted(static_cast<int>(axis) + 1, "dimension")));
    }
    move.extent = grid.extents[axis];
    move.stride = grid.stride(axis);
  }
  return move;
}

Peers::Peer Peers::parse(std::string text, const RankGrid& grid, bool allows_any) {
  std::erase(text, ' ');
  if (text == "any") {
    return allows_any ? Peer{any_source} : throw InputError("only a receive can be from any rank");
  }
  if (text == "last" || is_digits(text, 9)) {
    const int rank = text == "last" ? grid.ranks - 1 : static_cast<int>(parse_count(text));
    return rank < grid.ranks ? Peer{rank}
                             : throw InputError(fmt::format("the ranks are 0 to {}", grid.ranks - 1));
  }
  if (text.starts_with("rank")) {
    text.erase(1, 3);
  }
  Peer peer;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(RankGrid::axes, start + 1), text.size());
    peer.moves.push_back(parse_move(std::string_view(text).substr(start, end - start), grid));
    start = end;
  }
  return peer.moves.empty() ? throw InputError(std::string(forms)) : peer;
}

void Peers::prepare(const RankGrid& grid, bool allows_any) {
  periodic_ = grid.periodic;
  for (const std::string& text : texts_) {
    peers_.push_back(in_context(fmt::format("{} is {}", name_, quote(text)),
                                [&] { return parse(lower_case(text), grid, allows_any); }));
  }
}

void Peers::prepare_as_faces(const RankGrid& grid) {
  periodic_ = grid.periodic;
  for (std::size_t axis = 0; axis < grid.extents.size(); ++axis) {
    for (const int offset : {-1, 1}) {
      peers_.push_back({std::nullopt, {{grid.stride(axis), grid.extents[axis], false, offset}}});
    }
  }
}

std::optional<int> Peers::at(std::size_t index, int rank) const {
  const Peer& peer = peers_[index];
  for (const Move& move : peer.moves) {
    const int from = rank / move.stride % move.extent;
    const std::int64_t to = move.flips ? from ^ move.offset : from + move.offset;
    if ((to < 0 || to >= move.extent) && (move.flips || !periodic_)) {
      return std::nullopt;
    }
    rank += (static_cast<int>((to % move.extent + move.extent) % move.extent) - from) * move.stride;
  }
  return peer.fixed.value_or(rank);
}

std::vector<int> Peers::of(int rank) const {
  std::vector<int> all;
  for (std::size_t index = 0; index < size(); ++index) {
    if (const std::optional<int> peer = at(index, rank)) {
      all.push_back(*peer);
    }
  }
  return all;
}

}  // namespace hopcast
