#pragma once

#include <cstdint>
#include <span>

namespace hopcast {

/// A temporary file without a name, made at the first write. Threads and child processes may read it at once.
/// Each method throws InputError if the disk fails it.
class Spool {
 public:
  Spool() = default;
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  /// Reserves space in the file, and returns its offset.
  std::int64_t reserve(std::size_t bytes) {
    return (end_ += static_cast<std::int64_t>(bytes)) - static_cast<std::int64_t>(bytes);
  }
  void write(std::int64_t offset, std::span<const std::byte> bytes);
  void read(std::int64_t offset, std::span<std::byte> bytes) const;

 private:
  int file_ = -1;
  std::int64_t end_ = 0;
};

}  // namespace hopcast
