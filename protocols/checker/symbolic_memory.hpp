#pragma once

#include <map>
#include <string>
#include <vector>

#include "protocols/runtime/slice.hpp"

namespace hopcast {

/// A run of bytes, each of which is the same byte of some ranks' inputs, combined in order.
struct Piece {
  /// A half-open range of a group's ranks.
  using Range = std::pair<int, int>;

  Bytes size;
  /// The offset of the piece's first byte in those inputs.
  Bytes origin;
  int group = 0;
  /// The ranks whose inputs are combined; empty if the bytes were never written.
  std::vector<Range> ranks;

  Piece sub(Bytes start, Bytes length) const { return {length, origin + start, group, ranks}; }
  /// Whether `next` carries on where this ends.
  bool runs_into(const Piece& next) const {
    return group == next.group && ranks == next.ranks && (ranks.empty() || origin + size == next.origin);
  }
  std::string describe() const;
};

/// A buffer's contents, as consecutive pieces.
using Contents = std::vector<Piece>;

/// Cuts two contents of one length at the same places, and visits each pair with its offset.
void zip(const Contents& a, const Contents& b, const auto& visit) {
  Bytes offset;
  Bytes into_a;
  Bytes into_b;
  for (auto x = a.begin(), y = b.begin(); x != a.end() && y != b.end();) {
    const Bytes length = std::min(x->size - into_a, y->size - into_b);
    visit(offset, x->sub(into_a, length), y->sub(into_b, length));
    offset += length;
    into_a = into_a + length == x->size ? (++x, Bytes()) : into_a + length;
    into_b = into_b + length == y->size ? (++y, Bytes()) : into_b + length;
  }
}

/// One rank's buffers. Memory and time follow the number of pieces, and not the bytes.
class SymbolicMemory {
 public:
  Contents read(const Slice& slice) const;
  void write(const Slice& slice, const Contents& contents);

 private:
  using Address = std::pair<Buffer, Bytes>;

  void cut_at(Address address);

  std::map<Address, Piece> pieces_;
};

}  // namespace hopcast
