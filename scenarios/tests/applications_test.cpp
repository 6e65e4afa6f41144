#include "scenarios/tests/support.hpp"

namespace hopcast {
namespace {

Settings on_ranks(int ranks) { return {{"machine.nodes", std::to_string(ranks)}}; }

double time_in_step(const Result& result, const std::string& step) {
  const std::vector<std::string> names = column(result.by_step, "step");
  return std::stod(column(result.by_step, "time_us").at(std::ranges::find(names, step) - names.begin()));
}

TEST(Stencil, SendsEachFaceOnceInOneToFourDimensions) {
  // Each of 3^d ranks has 10^d cells, and 2d faces of 10^(d - 1). With corners its halo is 12^d - 10^d.
  std::string cells = "30";
  for (int axes = 1, ranks = 3, inner = 10, outer = 12; axes <= 4;
       ++axes, ranks *= 3, inner *= 10, outer *= 12, cells += ", 30") {
    const std::string stencil = fmt::format(R"({{"type": "stencil", "cells": [{}]}})", cells);
    const Result faces = result_of(stencil, on_ranks(ranks));
    EXPECT_EQ(faces.messages, ranks * 2 * axes);
    EXPECT_EQ(faces.bytes, word * (ranks * 2 * axes * inner / 10));
    EXPECT_EQ(result_of(stencil, on_ranks(ranks) + Settings{{"workload.corners", "true"}}).bytes,
              word * (ranks * (outer - inner)));
  }
}

TEST(Stencil, DividesUnevenlyAndHasEnds) {
  // 11 x 7 cells on 3 x 2 ranks have two cuts of 7 cells and one of 11. The first rank has 4 x 4.
  const Result result = result_of(
      R"({"type": "stencil", "cells": [11, 7], "periodic": false, "time_per_cell": "1s"})", on_ranks(6));
  EXPECT_EQ(result.bytes, word * (2 * (2 * 7 + 11)));
  EXPECT_NEAR(result.time_us, 16e6, 10);
  EXPECT_NEAR(time_in_step(result, "compute"), 77e6 / 6, 1e-3);
}

TEST(Stencil, ScalesStronglyOrWeakly) {
  const std::string stencil =
      R"({"type": "stencil", "cells": [64, 64, 64], "time_per_cell": "1us", "iterations": 3})";
  EXPECT_DOUBLE_EQ(time_in_step(result_of(stencil, on_ranks(64)), "compute"), 3 * 16 * 16 * 16);
  EXPECT_DOUBLE_EQ(
      time_in_step(result_of(stencil, on_ranks(64) + Settings{{"workload.weak_from", "8"}}), "compute"),
      3 * 32 * 32 * 32);
}

TEST(Stencil, OverlapHidesTheExchangeBehindTheInnerCells) {
  const std::string stencil = R"({"type": "stencil", "cells": [400], "time_per_cell": "1us"})";
  const Settings far = on_ranks(4) + Settings{{"machine.loggp", R"({"L": "50us", "o": 0, "g": 0, "G": 0})"}};
  const Result in_turn = result_of(stencil, far);
  EXPECT_EQ(in_turn.time_us, 150);
  EXPECT_DOUBLE_EQ(in_turn.communication_share.value(), 1.0 / 3);
  EXPECT_EQ(result_of(stencil, far + Settings{{"workload.overlap", "true"}}).time_us, 100);
}

TEST(Fft, SlabsMoveTheArrayOnceAndPencilsTwice) {
  const std::string fft = R"({"type": "fft", "cells": [32, 32, 32]})";
  const Settings direct = on_ranks(16) + Settings{{"mpi.algorithms.alltoall", "pairwise"}};
  const Bytes array(16 * 32 * 32 * 32);
  const Result slabs = result_of(fft, direct + Settings{{"workload.decomposition", "slabs"}});
  EXPECT_EQ(slabs.messages, 16 * 15);
  EXPECT_EQ(slabs.bytes, array * 15 / 16);
  const Result pencils = result_of(fft, direct);
  EXPECT_EQ(pencils.messages, 2 * 16 * 3);
  EXPECT_EQ(pencils.bytes, array * 2 * 3 / 4);
  EXPECT_NO_THROW(result_of(R"({"type": "fft", "cells": [64, 64, 2]})", on_ranks(16)));
  // 5 N log2 N flops at 5 Gflop/s.
  EXPECT_NEAR(time_in_step(pencils, "compute"), 32768.0 * 15 / 16 / 1e3, 1e-3);
  EXPECT_THAT(refusal([&] { result_of(fft, on_ranks(64) + Settings{{"workload.decomposition", "slabs"}}); }),
              HasSubstr("too few"));
}

TEST(Wavefront, FillsItsPipelineOnce) {
  // Hoisie, Lubeck and Wasserman (2000): the blocks of a sweep take (Px - 1) + (Py - 1) more stages.
  const Result result = result_of(
      R"({"type": "wavefront", "cells": [40, 30, 50], "grid": [4, 3], "sweeps": 2, "time_per_cell": "1us"})",
      on_ranks(12) + Settings{{"machine.loggp", R"({"L": 0, "o": 0, "g": 0, "G": 0})"}});
  EXPECT_EQ(result.time_us, (2 * 5 + 3 + 2) * 1000);
  EXPECT_EQ(result.bytes, word * (2 * 50 * (3 * 30 + 2 * 40)));
}

std::string program_of(const std::string& steps, const std::string& more = "") {
  return fmt::format(R"({{"type": "program", "steps": [{}]{}}})", steps, more);
}

TEST(Programs, RunCollectivesAlongTheGridsAxes) {
  for (const auto& [along, size] : {std::pair("x", 2), {"y", 3}, {"z", 4}, {"xz", 8}}) {
    const std::string step = fmt::format(
        R"({{"type": "collective", "operation": "alltoall", "algorithm": "pairwise", "along": "{}"}})",
        along);
    EXPECT_EQ(result_of(program_of(step, R"(, "grid": [2, 3, 4])"), on_ranks(24)).messages, 24 * (size - 1))
        << along;
  }
  EXPECT_THAT(refusal([] {
                result_of(program_of(R"({"type": "collective", "operation": "barrier", "along": "x"})"));
              }),
              HasSubstr("the axes of workload.grid"));
}

TEST(Programs, ExchangeWithTheirNeighbours) {
  const std::string step = R"({"type": "neighbour-alltoall", "size": 100})";
  EXPECT_EQ(result_of(program_of(step, R"(, "grid": [3, 4])"), on_ranks(12)).bytes, Bytes(12 * 4 * 100));
  EXPECT_EQ(result_of(program_of(step, R"(, "grid": [3, 4], "periodic": false)"), on_ranks(12)).messages,
            2 * (2 * 4 + 3 * 3));
  EXPECT_EQ(
      time_of(program_of(R"({"type": "neighbour-allgather", "to": "r+1", "from": "r-1"})"), on_ranks(5)),
      eager_time(word));
}

TEST(Programs, WaitForSingleRequestsAndNameTheirSteps) {
  // The first message is there at once, and the second after 300 us.
  const std::string steps = R"(
    {"type": "send", "ranks": 1, "to": 0}, {"type": "compute", "ranks": 1, "time": "300us"}, {"type": "send", "ranks": 1, "to": 0},
    {"type": "irecv", "ranks": 0, "from": 1, "request": "first"}, {"type": "irecv", "ranks": 0, "from": 1, "request": "second"},
    {"type": "wait", "ranks": 0, "for": "first"}, {"type": "compute", "ranks": 0, "time": "200us", "name": "unpack"},
    {"type": "wait", "ranks": 0, "name": "late"})";
  const Result result = result_of(program_of(steps));
  EXPECT_NEAR(result.time_us, 300, 3);
  EXPECT_NEAR(time_in_step(result, "unpack"), 200 / 2.0, 1e-6);
  EXPECT_NEAR(time_in_step(result, "late"), 100 / 2.0, 1);
  EXPECT_THAT(refusal([] { result_of(program_of(R"({"type": "wait", "for": "x"})")); }),
              HasSubstr("no step has that request"));
}

TEST(Programs, SweepANamedValue) {
  ScenarioSet set = scenario_of(program_of(
      R"({"type": "compute", "time": "$Work"}, {"type": "loop", "times": 2, "steps": {"type": "compute", "time": "$work"}})",
      R"(, "parameters": {"work": "5us"})"));
  EXPECT_EQ(run(set).at(0).time_us, 15);
  set.sweep("workload.parameters.work", "1us:4us:x2");
  EXPECT_EQ(run(ScenarioSet::parse(set.resolved())).at(2).time_us, 12);
  EXPECT_THAT(refusal([&] { set.sweep("workload.parameters.wrok", "1us"); }),
              HasSubstr(R"(nothing in the workload says "$wrok")"));
  set.set("workload.parameters.other", "1");
  EXPECT_THAT(refusal([&] { run(set); }), HasSubstr("$other"));
}

}  // namespace
}  // namespace hopcast
