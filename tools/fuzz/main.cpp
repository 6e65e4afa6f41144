// libFuzzer's way in. HOPCAST_PARSER names the parser.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "tools/fuzz/parsers.hpp"

namespace {

const hopcast::FuzzedParser& chosen_parser() {
  const char* name = std::getenv("HOPCAST_PARSER");
  const auto parsers = hopcast::fuzzed_parsers();
  const auto found = std::ranges::find(parsers, name == nullptr ? "" : name, &hopcast::FuzzedParser::name);
  if (found == parsers.end()) {
    std::cerr << "set HOPCAST_PARSER to the name of a folder in tools/fuzz/cases\n";
    std::_Exit(2);
  }
  return *found;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const hopcast::FuzzedParser& parser = chosen_parser();
  parser.accepts({reinterpret_cast<const char*>(data), size});
  return 0;
}
