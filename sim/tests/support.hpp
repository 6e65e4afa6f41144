#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "sim/units/error.hpp"
#include "sim/units/units.hpp"

const char* hopcast_source_dir();

namespace hopcast {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// The sanitizers make a simulation 10 to 20 times as slow, so the largest grids of cases are thinned there.
#ifdef __SANITIZE_ADDRESS__
constexpr bool is_sanitized = true;
#else
constexpr bool is_sanitized = false;
#endif

inline void PrintTo(Time time, std::ostream* out) { *out << to_string(time); }
inline void PrintTo(Bytes size, std::ostream* out) { *out << to_string(size); }
inline void PrintTo(Rate rate, std::ostream* out) { *out << to_string(rate); }

/// The message of the `Error` that `action` throws.
template <class Error = InputError>
std::string refusal(const auto& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

inline std::filesystem::path source_path(const std::string& relative) {
  return std::filesystem::path(hopcast_source_dir()) / relative;
}

/// Third-party files lie beside the checkout, if at all. Tests skip where the path does not exist.
inline std::filesystem::path shared_path(const std::string& relative) {
  return source_path("../shared") / relative;
}

/// A folder that is removed with all in it.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string pattern = testing::TempDir() + "hopcast-XXXXXX";
    path_ = mkdtemp(pattern.data());
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string path(const std::string& name) const { return path_ / name; }
  std::string write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path(name), std::ios::binary) << text;
    return path(name);
  }

 private:
  std::filesystem::path path_;
};

}  // namespace hopcast
