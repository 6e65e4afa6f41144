#pragma once

#include <algorithm>
#include <span>

#include "protocols/runtime/slice.hpp"

namespace hopcast {

/// A buffer's division into consecutive blocks, usually one for each rank.
class Blocks {
 public:
  Blocks() = default;
  static Blocks equal(Bytes size, int count) { return {size, count, 1, 0, nullptr}; }
  /// Splits `total` into whole elements. Where those do not divide evenly, the first blocks have one more.
  static Blocks even(Bytes total, int count, Bytes element) {
    const std::int64_t elements = total.count() / element.count();
    return {element, count, elements / count, static_cast<int>(elements % count), nullptr};
  }
  /// `starts` has an entry for the end too, and must outlive the blocks.
  static Blocks listed(std::span<const std::int64_t> starts, Bytes unit = Bytes(1)) {
    return {unit, static_cast<int>(starts.size()) - 1, 0, 0, starts.data()};
  }

  int count() const { return count_; }
  /// Whether the blocks are known to be equal. Listed blocks never are.
  bool are_equal() const { return starts_ == nullptr && longer_ == 0; }
  Bytes offset(int index) const {
    return unit_ *
           (starts_ != nullptr ? starts_[index] - *starts_ : index * units_ + std::min(index, longer_));
  }
  Bytes size(int index) const { return offset(index + 1) - offset(index); }
  Bytes total() const { return offset(count_); }

  /// The `count` blocks from `first` on, as blocks of a buffer of their own.
  Blocks some(int first, int count) const {
    return {unit_, count, units_, std::clamp(longer_ - first, 0, count),
            starts_ != nullptr ? starts_ + first : nullptr};
  }

  Slice of(const Slice& buffer, int index) const { return of(buffer, index, index + 1); }
  /// The blocks from `first` up to but not including `end`. Blocks past the last are empty.
  Slice of(const Slice& buffer, int first, int end) const {
    const Bytes start = offset(std::min(first, count_));
    return buffer.sub(start, offset(std::min(end, count_)) - start);
  }

 private:
  Blocks(Bytes unit, int count, std::int64_t units, int longer, const std::int64_t* starts)
      : unit_(unit), units_(units), starts_(starts), count_(count), longer_(longer) {}

  Bytes unit_;
  std::int64_t units_ = 0;
  const std::int64_t* starts_ = nullptr;
  int count_ = 0;
  int longer_ = 0;
};

/// A buffer cut into segments of whole elements. There is always one, and only one if `segment` is zero.
class Segments {
 public:
  Segments(Bytes total, Bytes segment, Bytes element)
      : length_(segment == Bytes() ? std::max(total, element)
                                   : element * std::max<std::int64_t>(segment.count() / element.count(), 1)),
        count_(std::max<std::int64_t>(total.in_whole(length_), 1)) {}

  std::int64_t count() const { return count_; }
  /// Segment `index` of `buffer`; empty past its end.
  Slice of(const Slice& buffer, std::int64_t index) const {
    const Bytes start = std::min(length_ * index, buffer.size);
    return buffer.sub(start, std::min(length_, buffer.size - start));
  }

 private:
  Bytes length_;
  std::int64_t count_;
};

}  // namespace hopcast
