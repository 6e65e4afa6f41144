#include "scenarios/traces/spool.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "sim/units/error.hpp"

namespace hopcast {
namespace {

[[noreturn]] void fail() {
  throw InputError(fmt::format("cannot keep the trace's steps in {}; free some room there, or set TMPDIR",
                               std::filesystem::temp_directory_path().string()));
}

}  // namespace

Spool::~Spool() {
  if (file_ >= 0) {
    close(file_);
  }
}

void Spool::write(std::int64_t offset, std::span<const std::byte> bytes) {
  if (file_ < 0) {
    std::string name = std::filesystem::temp_directory_path() / "hopcast-XXXXXX";
    file_ = mkstemp(name.data());
    if (file_ < 0) {
      fail();
    }
    unlink(name.c_str());
  }
  if (pwrite(file_, bytes.data(), bytes.size(), offset) != std::ssize(bytes)) {
    fail();
  }
}

void Spool::read(std::int64_t offset, std::span<std::byte> bytes) const {
  if (pread(file_, bytes.data(), bytes.size(), offset) != std::ssize(bytes)) {
    fail();
  }
}

}  // namespace hopcast
