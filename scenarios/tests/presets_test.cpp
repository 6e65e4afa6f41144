#include "scenarios/machine/presets.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "scenarios/format/binding.hpp"
#include "scenarios/tests/support.hpp"

namespace hopcast {
namespace {

/// The entry with the longest key that covers `key`, or null.
const Provenance* provenance_of(const Preset& preset, std::string_view key) {
  const Provenance* best = nullptr;
  std::size_t longest = 0;
  for (const Provenance& entry : preset.provenance) {
    for (const std::string& covered : entry.keys) {
      if ((key == covered || key.starts_with(covered + ".")) && covered.size() > longest) {
        best = &entry;
        longest = covered.size();
      }
    }
  }
  return best;
}

void expect_provenance(const Preset& preset, const Json& value, const std::string& path) {
  if (!value.is_structured()) {
    const Provenance* entry = provenance_of(preset, path);
    ASSERT_NE(entry, nullptr) << preset.name << ": " << path;
    EXPECT_THAT(entry->basis, testing::AnyOf("fitted", "published", "assumed"));
    EXPECT_NE(entry->source, "");
    return;
  }
  for (const auto& [key, inner] : value.items()) {
    const std::string member = join_path(path, key);
    expect_provenance(preset, inner, value.is_array() ? path : member);
  }
}

TEST(Presets, EveryValueSaysWhereItComesFrom) {
  for (const Preset& preset : presets()) {
    expect_provenance(preset, *preset.values, "");
  }
}

TEST(Presets, AreNearTheFiguresTheyRestOn) {
  // The provenance of each preset gives the source.
  for (const auto& [preset, size, measured_us] : {std::tuple("slingshot-10", "8", 2.61),
                                                  {"slingshot-10", "4M", 368.07},
                                                  {"ethernet-100g-tcp", "8", 31.82},
                                                  {"ethernet-25g-roce", "1", 1.526},
                                                  {"qsnet-ii", "0", 1.22},
                                                  {"qsnet-ii", "912MB", 1e6}}) {
    const Result result =
        result_of(R"({"type": "ping-pong"})",
                  {{"machine", "null"}, {"machine.preset", preset}, {"workload.size", size}});
    EXPECT_NEAR(result.time_us / measured_us, 1, 0.05) << preset << " " << size;
  }
}

TEST(Presets, EdrIsNearTheClusterItWasFittedTo) {
  // StackHPC's osu_latency on its "alaska" cluster.
  for (const auto& [size, measured_us] : {std::pair("8", 1.02), {"4K", 3.17}, {"4M", 351.21}}) {
    const Result result =
        result_of(R"({"type": "ping-pong"})",
                  {{"machine", "null"}, {"machine.preset", "infiniband-edr"}, {"workload.size", size}});
    EXPECT_NEAR(result.time_us / measured_us, 1, 0.1) << size;
  }
}

Settings on_own_preset(const std::string& name) { return {{"machine", "null"}, {"machine.preset", name}}; }

TEST(Presets, EachRunsALargeJobOnItsOwnFabric) {
  for (const Preset& preset : presets()) {
    const Settings settings =
        on_own_preset(preset.name) + Settings{{"machine.nodes", "600"}, {"machine.ranks_per_node", "1"}};
    EXPECT_EQ(result_of(R"({"type": "dissemination"})", settings).messages, 600 * 10) << preset.name;
  }
}

TEST(Presets, ManyRailsMeetTheLimitOfPcie) {
  const auto gigabytes_per_second = [](const Settings& more) {
    const Settings rails{{"machine.rails", "8"}, {"mpi.striping", "even"}};
    return *result_of(R"({"type": "stream", "size": "64MiB", "window": 4})",
                      on_own_preset("infiniband-ndr") + rails + more)
                .bandwidth_megabytes_per_second /
           1000;
  };
  EXPECT_NEAR(gigabytes_per_second({}), 126, 3);  // two slots of PCIe 5.0 x16
  EXPECT_NEAR(gigabytes_per_second({{"machine.rails", "2"}}), 2 * 50, 3);
  EXPECT_NEAR(gigabytes_per_second({{"machine.rails", "2"}, {"machine.rail_speeds", "[4, 4]"}}), 126, 3);
  EXPECT_NEAR(gigabytes_per_second({{"machine.link.rate", "800Gb/s"}, {"machine.rails", "2"}}), 2 * 100, 6);
}

TEST(Presets, ARunNamesTheBorrowedValuesThatItRestsOn) {
  using testing::HasSubstr;
  const auto notes = [](const char* preset, const Settings& more) {
    return fmt::to_string(
        fmt::join(result_of(R"({"type": "ping-pong"})", on_own_preset(preset) + more).notes, "\n"));
  };
  EXPECT_EQ(notes("infiniband-edr", {}), "");
  EXPECT_THAT(notes("infiniband-ndr", {}), HasSubstr("machine.loggp (borrowed from infiniband-edr)"));
  EXPECT_THAT(notes("efa", {}), HasSubstr("machine.loggp (assumed)"));
  EXPECT_EQ(notes("efa", {{"machine.loggp", loggp_json}}),
            "machine.loggp replaces the latency and the bandwidth of the preset efa");
  EXPECT_EQ(notes("infiniband-edr", {{"machine.loggp.L", "1us"}}), "");
}

}  // namespace
}  // namespace hopcast
