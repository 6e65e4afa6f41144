#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "validation/readers/log_lines.hpp"

namespace hopcast {

/// The command that started a benchmark, as a prompt, `set -x` or the benchmark itself shows it.
struct BenchmarkCommand {
  /// The file's name, without its folder.
  std::string_view program;
  std::vector<std::string_view> arguments;
  /// The number that a launcher's -n or -np gives.
  std::optional<int> ranks;

  /// The last value of a flag with one of these names: "-W 8", "-W8" or "--window-size=8".
  std::optional<std::string_view> value(std::initializer_list<std::string_view> names) const;
  bool has(std::initializer_list<std::string_view> names) const;
};

/// Finds the command above each of a tool's runs.
class CommandAbove {
 public:
  explicit CommandAbove(std::string_view mark) : mark_(mark) {}

  /// Takes in any line of the log, and keeps views of its text.
  void read(const Line& line);
  /// The command since the last call. There is none if the lines show several, as a job script does.
  std::optional<BenchmarkCommand> take();

 private:
  std::string_view mark_;
  std::optional<BenchmarkCommand> command_;
  bool has_several_ = false;
};

}  // namespace hopcast
