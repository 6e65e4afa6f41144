#pragma once

#include <span>
#include <string_view>

namespace hopcast {

/// A way in for users' text, as the fuzzer and the tests of its findings see it.
struct FuzzedParser {
  std::string_view name;
  void (*read)(std::string_view text);

  /// Reads the text, and simulates the start of what that describes. Returns false if it is refused as bad
  /// input. Any exception that comes out is a fault.
  bool accepts(std::string_view text) const;
};

std::span<const FuzzedParser> fuzzed_parsers();

}  // namespace hopcast
