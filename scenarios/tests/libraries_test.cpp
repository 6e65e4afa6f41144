// What each library runs, and that a closed one chooses well.

#include "scenarios/format/scenario.hpp"
#include "scenarios/machine/mpi_parameters.hpp"
#include "scenarios/results/simulation.hpp"
#include "scenarios/tests/support.hpp"
#include "sim/process/parallel.hpp"

namespace hopcast {
namespace {

Settings under_library(const std::string& library, int nodes, int ranks_per_node) {
  return {{"machine", "null"},
          {"machine.preset", "infiniband-edr"},
          {"machine.nodes", std::to_string(nodes)},
          {"machine.ranks_per_node", std::to_string(ranks_per_node)},
          {"mpi.library", library}};
}

TEST(Libraries, EveryChoiceDeliversTheRightData) {
  for (const Choice& library : library_choices()) {
    for (const char* operation :
         {"bcast", "reduce", "allreduce", "gather", "scatter", "allgather", "alltoall"}) {
      for (const auto& [size, nonblocking] :
           {std::pair("8B", "false"), {"160KiB", "false"}, {"160KiB", "true"}}) {
        const Settings settings =
            under_library(library.name, 3, 2) +
            Settings{{"workload.nonblocking", nonblocking}, {"machine.node.gpu", "h100"}};
        EXPECT_NO_THROW(
            verify(scenario_of(collective_json(operation, "default", size), settings).scenario(0)))
            << library.name << " " << operation << " " << size << " " << nonblocking;
      }
    }
  }
}

TEST(Libraries, OpenMpi5UsesHanOnlyWhereRanksShareSeveralNodes) {
  const std::string allreduce = collective_json("allreduce", "default", "1MiB");
  EXPECT_EQ(result_of(allreduce, under_library("openmpi-5", 4, 4)).algorithm, "han");
  EXPECT_EQ(result_of(allreduce, under_library("openmpi-5", 16, 1)).algorithm, "rabenseifner");
  EXPECT_EQ(result_of(allreduce, under_library("openmpi-5", 1, 16)).algorithm, "rabenseifner");
}

TEST(Libraries, HanWorksOnBothLevelsAtOnce) {
  const auto bcast = [](const char* segment) {
    return time_of(collective_json("bcast", "han", "4MiB"),
                   under_library("openmpi-5", 2, 2) + Settings{{"workload.segment", segment}});
  };
  EXPECT_LT(bcast("1MiB"), bcast("0").scaled(0.95));
}

TEST(Libraries, OpenMpisNonblockingCollectivesAreLibnbcs) {
  const Settings settings = under_library("openmpi-4.1", 8, 1) + Settings{{"workload.nonblocking", "true"}};
  // nbc_iallreduce.c: up and down a tree. nbc_iallgather.c: to every peer.
  EXPECT_EQ(result_of(collective_json("allreduce", "default"), settings).messages, 2 * 7);
  EXPECT_EQ(result_of(collective_json("allgather", "default"), settings).messages, 8 * 7);
}

TEST(Libraries, OpenMpiFoldsAnExtraRankByHalves) {
  const auto messages = [](const char* library) {
    return result_of(collective_json("allreduce", "", "1KiB"),
                     under_library(library, 5, 1) + Settings{{"workload.algorithm", "null"},
                                                             {"mpi.algorithms.allreduce", "rabenseifner"}})
        .messages;
  };
  // Four ranks halve and double twice. The fifth costs a whole vector in and out, or three halves in.
  EXPECT_EQ(messages("mpich"), 16 + 2);
  EXPECT_EQ(messages("openmpi-4.1"), 16 + 4);
}

TEST(Libraries, OpenMpisInOrderTreeEndsAtTheLastRank) {
  const auto scenario = [](const char* root) {
    return scenario_of(R"({"type": "collective", "operation": "reduce", "size": "1KiB"})",
                       under_library("openmpi-4.1", 7, 1) +
                           Settings{{"mpi.algorithms.reduce", "in-order-binary-tree"},
                                    {"workload.operator", "non-commutative"},
                                    {"workload.root", root}})
        .scenario(0);
  };
  // coll_base_reduce.c: any other root gets the result by one more message.
  EXPECT_EQ(verify(scenario("6"))->messages, 6);
  EXPECT_EQ(verify(scenario("0"))->messages, 7);
}

TEST(Libraries, OpenMpiSendsNothingForACollectiveOfNoBytes) {
  for (const char* operation : {"bcast", "allreduce", "gather", "scatter", "alltoall"}) {
    const Result result =
        result_of(collective_json(operation, "default", "0"), under_library("openmpi-4.1", 4, 1));
    EXPECT_EQ(result.messages, 0) << operation;
    EXPECT_EQ(result.time_us, 0) << operation;
  }
  EXPECT_EQ(result_of(collective_json("bcast", "binomial", "0"), under_library("openmpi-4.1", 4, 1)).messages,
            3);
}

TEST(Libraries, OpenMpisBruckHandlesEachBlockAThirdTime) {
  const auto under = [](const char* library) {
    return time_of(R"({"type": "collective", "operation": "alltoall", "size": 1})",
                   {{"machine.nodes", "8"},
                    {"machine.node.block_overhead", "1us"},
                    {"mpi.algorithms.alltoall", "bruck"},
                    {"mpi.library", library}});
  };
  EXPECT_EQ(under("openmpi-4.1") - under("mpich"), microseconds(3 * 4));  // three rounds of four blocks
}

TEST(Libraries, HanKeepsTheLeadersTwoStepsApart) {
  const Settings rabenseifner{{"mpi.algorithms.reduce", "rabenseifner"},
                              {"mpi.algorithms.bcast", "scatter-allgather"},
                              {"workload.segment", "1KiB"}};
  EXPECT_NO_THROW(verify(scenario_of(collective_json("allreduce", "han", "5KiB"),
                                     under_library("openmpi-5", 4, 2) + rabenseifner)
                             .scenario(0)));
}

TEST(Libraries, AnUnknownOneIsNearTheBestOfItsAlgorithmsAtEachScale) {
  for (const Collective operation : {Collective::allreduce, Collective::alltoall, Collective::bcast}) {
    const std::vector<Rule>& repertoire =
        library_named("unknown")->repertoire.at(static_cast<std::size_t>(operation));
    for (const auto& [nodes, ranks_per_node, size] :
         {std::tuple(2, 4, "8B"), {24, 4, "8B"}, {12, 1, "4KiB"}, {6, 4, "512B"}}) {
      const Settings settings = under_library("unknown", nodes, ranks_per_node);
      const Time chosen = time_of(collective_json(name_of(operation), "default", size), settings);
      for (const Rule& rule : repertoire) {
        EXPECT_LT(chosen,
                  time_of(collective_json(name_of(operation), rule.algorithm, size), settings).scaled(1.15))
            << name_of(operation) << " " << rule.algorithm << " on " << nodes << " x " << ranks_per_node;
      }
    }
  }
}

TEST(Libraries, ARingsLatencyCountsThoughFewNodesHideIt) {
  // Its 2 x 2,303 steps take over 2 ms, where few nodes need under 1 ms for the whole vector.
  EXPECT_NE(
      result_of(collective_json("allreduce", "default", "1MiB"), under_library("unknown", 64, 36)).algorithm,
      "ring");
}

TEST(Libraries, AnUnknownOneChoosesForThePlacement) {
  const Settings cyclic = under_library("unknown", 8, 16) + Settings{{"machine.placement", "cyclic"}};
  EXPECT_LT(time_of(collective_json("allreduce", "default", "256KiB"), cyclic),
            time_of(collective_json("allreduce", "node-aware", "256KiB"), cyclic).scaled(1.1));
}

TEST(Libraries, OnlyATentativeRuleGivesWay) {
  const auto chosen = [](const char* rules) {
    return result_of(R"({"type": "collective", "operation": "allreduce", "size": "64B"})",
                     under_library("unknown", 16, 1) + Settings{{"mpi.rules.allreduce", rules}})
        .algorithm;
  };
  EXPECT_EQ(chosen(R"([{"algorithm": "ring"}])"), "ring");
  EXPECT_EQ(chosen(R"([{"algorithm": "ring", "tentative": true}])"), "recursive-doubling");
}

TEST(Libraries, TrialsGiveTheSameChoiceOnAnyNumberOfThreads) {
  const Scenario scenario = scenario_of(collective_json("allreduce", "default"),
                                        under_library("unknown", 128, 4) + Settings{{"noise.skew", "1us"}})
                                .scenario(0);
  const auto on_threads = [&scenario](int threads) {
    const ThreadsScope scope({threads, true});
    return simulate(scenario).time_us;
  };
  EXPECT_EQ(on_threads(1), on_threads(3));
}

TEST(SharedBuffer, ABcastWritesOnceHoweverManyRead) {
  const Settings node{
      {"machine.nodes", "1"},
      {"machine.ranks_per_node", "5"},
      {"machine.node.shared_memory.loggp", R"({"L": "50ns", "o": "10ns", "g": 0, "G": 0, "O": "0.1ns/B"})"}};
  // The write, four flags of which the last arrives, and a read that begins with a cache miss.
  EXPECT_EQ(time_of(collective_json("bcast", "shared-buffer", "10000B"), node),
            nanoseconds(1000 + 4 * 10 + 50 + 10 + 10 + 1000));
}

TEST(LinearAlltoall, PostsLazilyInTheTimeOfPostingAllAtOnce) {
  // Any cost of matching keeps it from being lazy.
  for (const char* size : {"8B", "4KiB"}) {
    for (const char* skew : {"0", "20us"}) {
      const Settings settings{{"machine.nodes", "70"}, {"noise.skew", skew}};
      const std::string alltoall = collective_json("alltoall", "linear", size);
      EXPECT_NEAR(
          time_of(alltoall, settings) / time_of(alltoall, settings + Settings{{"mpi.match_time", "1ps"}}), 1,
          0.002);
    }
  }
  // Within a node, late senders' locks must not hold up the reads from the others.
  const Settings crowded = under_library("mpich", 1, 70) + Settings{{"noise.skew", "200us"}};
  const std::string by_rendezvous = collective_json("alltoall", "linear", "12KiB");
  EXPECT_NEAR(
      time_of(by_rendezvous, crowded) / time_of(by_rendezvous, crowded + Settings{{"mpi.match_time", "1ps"}}),
      1, 0.03);
  EXPECT_NO_THROW(
      verify(scenario_of(collective_json("alltoall", "linear"), {{"machine.nodes", "70"}}).scenario(0)));
}

}  // namespace
}  // namespace hopcast
