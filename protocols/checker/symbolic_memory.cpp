#include "protocols/checker/symbolic_memory.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace hopcast {
namespace {

void append(Contents& contents, const Piece& piece) {
  if (!contents.empty() && contents.back().runs_into(piece)) {
    contents.back().size += piece.size;
  } else if (piece.size > Bytes()) {
    contents.push_back(piece);
  }
}

}  // namespace

std::string Piece::describe() const {
  if (ranks.empty()) {
    return "nothing";
  }
  constexpr std::size_t most_shown = 8;
  std::vector<std::string> names;
  for (std::size_t index = 0; index < std::min(ranks.size(), most_shown); ++index) {
    const auto [first, end] = ranks[index];
    names.push_back(end == first + 1 ? std::to_string(first) : fmt::format("{} to {}", first, end - 1));
  }
  const bool one = ranks.size() == 1 && ranks[0].second == ranks[0].first + 1;
  return fmt::format("byte {} of rank{} {}{}", origin.count(), one ? "" : "s", fmt::join(names, ", "),
                     ranks.size() > most_shown ? ", ..." : "");
}

Contents SymbolicMemory::read(const Slice& slice) const {
  Contents contents;
  auto next = pieces_.upper_bound({slice.buffer, slice.offset});
  next = next != pieces_.begin() && std::prev(next)->first.first == slice.buffer ? std::prev(next) : next;
  Bytes at = slice.offset;
  for (; next != pieces_.end() && next->first < Address(slice.buffer, slice.end()); ++next) {
    const Bytes start = std::max(next->first.second, at);
    const Bytes end = std::min(next->first.second + next->second.size, slice.end());
    if (end > start) {
      append(contents, {start - at});
      append(contents, next->second.sub(start - next->first.second, end - start));
      at = end;
    }
  }
  append(contents, {slice.end() - at});
  return contents;
}

void SymbolicMemory::cut_at(Address address) {
  const auto after = pieces_.lower_bound(address);
  if (after == pieces_.begin()) {
    return;
  }
  auto& [start, piece] = *std::prev(after);
  if (const Bytes kept = address.second - start.second; start.first == address.first && kept < piece.size) {
    pieces_.emplace_hint(after, address, piece.sub(kept, piece.size - kept));
    piece.size = kept;
  }
}

void SymbolicMemory::write(const Slice& slice, const Contents& contents) {
  Address address{slice.buffer, slice.offset};
  cut_at(address);
  cut_at({slice.buffer, slice.end()});
  const auto after =
      pieces_.erase(pieces_.lower_bound(address), pieces_.lower_bound({slice.buffer, slice.end()}));
  for (const Piece& piece : contents) {
    if (piece.size > Bytes()) {
      pieces_.emplace_hint(after, address, piece);
    }
    address.second += piece.size;
  }
}

}  // namespace hopcast
