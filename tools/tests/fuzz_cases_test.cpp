#include "sim/tests/support.hpp"
#include "tools/fuzz/parsers.hpp"

namespace hopcast {
namespace {

// The seeds of the fuzzer, and what it has found. A case whose name begins with "bad-" is to be refused.
TEST(FuzzCases, AreReadOrRefusedAsTheirNamesSay) {
  for (const FuzzedParser& parser : fuzzed_parsers()) {
    for (const auto& entry :
         std::filesystem::directory_iterator(source_path("tools/fuzz/cases") / parser.name)) {
      SCOPED_TRACE(entry.path());
      std::ostringstream text;
      text << std::ifstream(entry.path(), std::ios::binary).rdbuf();
      EXPECT_EQ(parser.accepts(text.str()), !entry.path().filename().string().starts_with("bad-"));
    }
  }
}

}  // namespace
}  // namespace hopcast
