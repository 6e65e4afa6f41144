// explain, --timeline, and validate on a trace.

#include <nlohmann/json.hpp>

#include <map>

#include "scenarios/tests/otf2_writer.hpp"
#include "tools/report/table.hpp"
#include "tools/tests/support.hpp"

namespace hopcast {
namespace {

class ExplainCommandsTest : public testing::Test {
 protected:
  std::string scenario(const std::string& workload) const {
    return folder.write("a.json", fmt::format(R"({{"workload": {},
      "machine": {{"loggp": {{"L": "900ns", "o": "200ns", "g": "100ns", "G": "1ns/B"}}}}}})",
                                              workload));
  }

  /// Each event with the name of its track.
  std::vector<std::pair<std::string, Json>> timeline(std::vector<std::string> arguments) const {
    arguments.insert(arguments.end(), {"--timeline", folder.path("timeline.json")});
    const Exit exit = hopcast_with(arguments);
    EXPECT_EQ(exit.status, 0) << exit.err;
    const Json all = Json::parse(std::ifstream(folder.path("timeline.json")))["traceEvents"];
    std::map<int, std::string> tracks;
    for (const Json& event : all) {
      if (event["name"] == "thread_name") {
        tracks[event["tid"]] = event["args"]["name"];
      }
    }
    std::vector<std::pair<std::string, Json>> events;
    for (const Json& event : all) {
      if (event["ph"] != "M") {
        events.emplace_back(tracks.at(event["tid"]), event);
      }
    }
    return events;
  }

  /// Rank 0 computes for 10 us, and sends 1 KiB that rank 1 waits for.
  void write_trace(const std::string& name, Time receiving) const {
    Otf2Writer trace(folder.path(name), 2);
    trace.call(0, "MPI_Send", microseconds(10), microseconds(11),
               {Otf2Writer::event(OTF2_EvtWriter_MpiSend, 1, 0, 7, 1024)});
    trace.call(1, "MPI_Recv", Time(), receiving, {Otf2Writer::event(OTF2_EvtWriter_MpiRecv, 0, 0, 7, 1024)});
    trace.close({microseconds(11), receiving});
  }

  ScratchFolder folder;
};

TEST_F(ExplainCommandsTest, ExplainGivesThePathAndTheSensitivities) {
  const std::string file = scenario(R"({"type": "dissemination", "size": 1001})");
  const Json found = Json::parse(hopcast_with({"explain", file, "--format", "json"}).out)["results"][0];
  EXPECT_NEAR(found["critical_path"]["overhead_us"], 0.4, 1e-9);
  EXPECT_NEAR(found["critical_path"]["latency_us"], 0.9, 1e-9);
  EXPECT_NEAR(found["critical_path"]["bandwidth_us"], 1, 1e-9);
  EXPECT_NEAR(found["sensitivity"]["G"]["slope"], 1000, 1e-3);
  EXPECT_THAT(hopcast_with({"explain", file}).out, HasSubstr("23.00 ns more latency costs at most 1%"));
}

TEST_F(ExplainCommandsTest, ATimelineHasThePhasesOnTheNicsAndAnArrowForEachMessage) {
  std::vector<std::string> phases;
  std::vector<std::string> arrows;
  for (const auto& [track, event] : timeline({"run", scenario(R"({"type": "incast", "size": "1MiB"})")})) {
    if (track.starts_with("NIC")) {
      phases.push_back(event["name"]);
    } else if (event["ph"] != "X") {
      arrows.push_back(fmt::format("{} {}", event["ph"].get<std::string>(), track));
    }
    if (event["name"] == "RTS") {
      EXPECT_EQ(event["ts"], 0.2);
      EXPECT_EQ(event["dur"], 0.9);
    }
  }
  EXPECT_THAT(phases, ElementsAre("RTS", "read request", "RDMA read", "FIN"));
  EXPECT_THAT(arrows, ElementsAre("s rank 1 messages", "f rank 0 messages"));
}

TEST_F(ExplainCommandsTest, ATimelineIsLimitedToRanksAndASpan) {
  const auto events =
      timeline({"explain", scenario(R"({"type": "ring-shift", "steps": 20})"), "--set", "machine.nodes=4",
                "--timeline-ranks", "2", "--timeline-from", "5us", "--timeline-to", "8us"});
  EXPECT_FALSE(events.empty());
  for (const auto& [track, event] : events) {
    EXPECT_THAT(track, testing::AnyOf(HasSubstr("rank 2"), HasSubstr("NIC")));
    if (!track.ends_with("messages")) {  // a message is kept whole
      EXPECT_GE(event["ts"].get<double>() + event["dur"].get<double>(), 5);
      EXPECT_LE(event["ts"], 8);
    }
  }
}

TEST_F(ExplainCommandsTest, AnEmptyTimelineIsNoted) {
  EXPECT_THAT(hopcast_with({"run", scenario(R"({"type": "ping-pong"})"), "--timeline", folder.path("t.json"),
                            "--timeline-from", "1s"})
                  .err,
              HasSubstr("timeline is empty"));
}

TEST_F(ExplainCommandsTest, ATraceInPlaceOfAScenarioGetsAHint) {
  write_trace("own", microseconds(20));
  EXPECT_THAT(hopcast_with({"run", folder.path("own")}).err, HasSubstr("is a trace and no scenario"));
  EXPECT_THAT(hopcast_with({"validate", folder.path("own")}).err, HasSubstr("a scenario that replays it"));
  EXPECT_THAT(hopcast_with({"run", scenario(R"({"type": "trace", "file": "own/traces"})")}).err,
              HasSubstr("the folder above it"));
}

TEST_F(ExplainCommandsTest, ValidateSetsCommunicationApart) {
  write_trace("own", microseconds(20));
  write_trace("other", microseconds(12));
  const std::string file = scenario(R"({"type": "trace", "file": "own"})");
  const Json report = Json::parse(hopcast_with({"validate", file, "--format", "json"}).out);
  // The send takes o. The receive ends 2o + L + 1023 G after it begins.
  EXPECT_NEAR(report["summary"]["total"]["error"], 12.323 / 20 - 1, 1e-9);
  EXPECT_NEAR(report["summary"]["communication"]["error"], (0.2 + 12.323) / (1 + 20) - 1, 1e-9);
  EXPECT_NEAR(report["ranks"][0]["communication_error"], 0.2 / 1 - 1, 1e-9);
  EXPECT_EQ(report["calls"][0]["call"], "MPI_Recv");
  EXPECT_EQ(hopcast_with({"validate", file, "--max-error", "10%"}).status, 1);
  EXPECT_EQ(hopcast_with({"validate", file, "--max-error", "10%", "--measured", folder.path("other")}).status,
            0);
}

TEST_F(ExplainCommandsTest, ValidateNeedsMeasuredTimes) {
  const Exit exit = hopcast_with({"validate", scenario(R"({"type": "ping-pong"})")});
  EXPECT_EQ(exit.status, 2);
  EXPECT_THAT(exit.err, HasSubstr("no measured times"));
}

}  // namespace
}  // namespace hopcast
