#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/units/quantities.hpp"

namespace hopcast {

/// One of a rank's buffers. Collectives number further ones of their own.
enum class Buffer : std::uint16_t { input, output, scratch };  // NOLINT(performance-enum-size)

/// Bytes of a buffer. A timed run ignores what they hold.
struct Slice {
  Buffer buffer = Buffer::input;
  Bytes offset;
  Bytes size;

  Bytes end() const { return offset + size; }
  Slice sub(Bytes start, Bytes length) const { return {buffer, offset + start, length}; }
  /// Block `index` of `blocks`. Where the size does not divide, the first blocks are a byte longer.
  Slice block(int index, int blocks) const {
    const Bytes extra(std::min<std::int64_t>(index, size.count() % blocks));
    return sub(size / blocks * index + extra, size.part(index, blocks));
  }
};

constexpr Slice input(Bytes size) { return {Buffer::input, Bytes(), size}; }
constexpr Slice output(Bytes size) { return {Buffer::output, Bytes(), size}; }
constexpr Slice scratch(Bytes size) { return {Buffer::scratch, Bytes(), size}; }

}  // namespace hopcast
