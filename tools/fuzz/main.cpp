// libFuzzer's way in. HOPCAST_PARSER names the parser.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>

#include "sim/kernel/random.hpp"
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

/// Changes of single bytes seldom come upon the numbers at which arithmetic breaks.
void put_extreme_number(std::string& text, hopcast::RandomStream& random) {
  constexpr auto extremes = std::to_array<const char*>({"0",
                                                        "1",
                                                        "2",
                                                        "3",
                                                        "-1",
                                                        "0.5",
                                                        "1e-9",
                                                        "1e-300",
                                                        "255",
                                                        "256",
                                                        "65536",
                                                        "1000000",
                                                        "2147483647",
                                                        "2147483648",
                                                        "4294967295",
                                                        "1099511627776",
                                                        "1e15",
                                                        "9223372036854775807",
                                                        "18446744073709551615",
                                                        "1e300"});
  const char* digits = "0123456789";
  const std::size_t digit = text.find_first_of(digits, random.next() % (text.size() + 1));
  if (digit != std::string::npos) {
    const std::size_t start = text.find_last_not_of(digits, digit) + 1;
    text.replace(start, text.find_first_not_of(digits, digit) - start,
                 extremes.at(random.below(extremes.size())));
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room,
                                               unsigned seed) {
  hopcast::RandomStream random(seed);
  if (random.below(3) > 0) {
    return LLVMFuzzerMutate(data, size, room);
  }
  std::string text(data, data + size);
  put_extreme_number(text, random);
  return text.copy(reinterpret_cast<char*>(data), room);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const hopcast::FuzzedParser& parser = chosen_parser();
  parser.accepts({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
