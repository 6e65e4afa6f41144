#include <bit>

#include "protocols/collectives/collective.hpp"
#include "protocols/tests/support.hpp"

namespace hopcast {
namespace {

using enum Collective;

constexpr Bytes size(512);
constexpr int ranks = 16;
constexpr int rounds = 4;

Outcome run(Collective operation, const char* name, Bytes bytes, TuningDefaults tuning = {},
            const Machine& machine = loggp_machine(ranks), int root = 0) {
  const Layout layout({.operation = operation,
                       .size = bytes,
                       .root = root,
                       .wish = {&find_algorithm(operation, name), false, tuning}},
                      machine.ranks());
  return run_program(machine, [&](Communicator& comm) { return run_collective(comm, layout); });
}

/// One message after another, of `first`, twice that, and so on.
Time doubling(Bytes first) {
  Time sum;
  for (int round = 0; round < rounds; ++round) {
    sum += eager_time(first * (1 << round));
  }
  return sum;
}

struct ClosedForm {
  Collective operation;
  const char* algorithm;
  Bytes size;
  int messages;
  Bytes bytes;
  Time time;
};

TEST(Collectives, EqualTheirClosedForms) {
  const Time signal = eager_time(Bytes());
  const Time one = eager_time(size);
  const int pairs = ranks * (ranks - 1);
  const int exchanges = ranks * rounds;
  const Bytes vector = size * ranks;
  const Time from_one_core = (ranks - 2) * o + one;  // at this size o is more than g + (s - 1)G
                                                     // clang-format off
  for (const ClosedForm& form : std::vector<ClosedForm>{
      {barrier, "dissemination", {}, exchanges, {}, rounds * signal},
      {barrier, "recursive-doubling", {}, exchanges, {}, rounds * signal},
      {barrier, "tree", {}, 2 * 15, {}, 2 * rounds * signal},
      {barrier, "double-ring", {}, 2 * ranks, {}, 2 * ranks * signal},
      {bcast, "binomial", size, 15, 15 * size, rounds * one},
      {bcast, "linear", size, 15, 15 * size, from_one_core},
      {bcast, "pipeline", size, 15, 15 * size, 15 * one},
      {bcast, "scatter-allgather", vector, 15 + exchanges, (rounds * ranks / 2 + pairs) * size, 2 * doubling(size)},
      {reduce, "binomial", size, 15, 15 * size, rounds * one},
      {reduce, "pipeline", size, 15, 15 * size, 15 * one},
      {reduce, "linear", size, 15, 15 * size, {}},
      {reduce, "rabenseifner", vector, exchanges + 15, (pairs + rounds * ranks / 2) * size, 2 * doubling(size)},
      {allreduce, "recursive-doubling", size, exchanges, exchanges * size, rounds * one},
      {allreduce, "ring", vector, 2 * pairs, 2 * pairs * size, 2 * 15 * one},
      {allreduce, "rabenseifner", vector, 2 * exchanges, 2 * pairs * size, 2 * doubling(size)},
      {allreduce, "reduce-bcast", size, 2 * 15, 2 * 15 * size, 2 * rounds * one},
      {allreduce, "double-binary-tree", size, 4 * 15, 2 * 15 * size, {}},
      {scan, "linear", size, 15, 15 * size, 15 * one},
      {scan, "recursive-doubling", size, exchanges, exchanges * size, rounds * one},
      {reduce_scatter, "recursive-halving", vector, exchanges, pairs * size, doubling(size)},
      {reduce_scatter, "noncommutative", vector, exchanges, pairs * size, doubling(size)},
      {reduce_scatter, "butterfly", vector, exchanges + 12, (pairs + 12) * size, doubling(size) + one},  // 4 are their own mirror
      {reduce_scatter, "ring", vector, pairs, pairs * size, 15 * one},
      {reduce_scatter_block, "pairwise", size, pairs, pairs * size, 15 * one},
      {gather, "binomial", size, 15, rounds * ranks / 2 * size, doubling(size)},
      {gather, "linear-nonblocking", size, 15, 15 * size, from_one_core},
      {scatter, "binomial", size, 15, rounds * ranks / 2 * size, doubling(size)},
      {scatter, "linear", size, 15, 15 * size, from_one_core},
      {allgather, "ring", size, pairs, pairs * size, 15 * one},
      {allgather, "recursive-doubling", size, exchanges, pairs * size, doubling(size)},
      {allgather, "bruck", size, exchanges, pairs * size, doubling(size)},
      {allgather, "neighbour-exchange", size, ranks * 8, pairs * size, one + 7 * eager_time(2 * size)},
      {alltoall, "pairwise", size, pairs, pairs * size, 15 * one},
      {alltoall, "linear", size, pairs, pairs * size, 2 * 15 * o},
      {alltoall, "bruck", size, exchanges, exchanges * 8 * size, rounds * eager_time(8 * size)}}) {
    // clang-format on
    SCOPED_TRACE(fmt::format("{} {}", name_of(form.operation), form.algorithm));
    const Outcome outcome = run(form.operation, form.algorithm, form.size);
    EXPECT_EQ(outcome.messages, form.messages);
    EXPECT_EQ(outcome.bytes, form.bytes);
    EXPECT_TRUE(form.time == Time() || outcome.slowest() == form.time)
        << to_string(outcome.slowest()) << " is not " << to_string(form.time);
  }
}

TEST(Collectives, TheRootChangesNoTime) {
  const Outcome outcome = run(bcast, "binomial", size, {}, loggp_machine(ranks), 5);
  EXPECT_EQ(outcome.slowest(), rounds * eager_time(size));
  EXPECT_EQ(outcome.finished[5], rounds * o);
}

TEST(Collectives, RanksBeyondAPowerOfTwoAreFoldedIn) {
  const Outcome outcome = run(allreduce, "recursive-doubling", size, {}, loggp_machine(31));
  EXPECT_EQ(outcome.messages, ranks * rounds + 2 * 15);
}

TEST(Collectives, APipelineAddsOneSegmentTimeForEachFurtherSegment) {
  const Bytes segment = kibibytes(8);
  const Outcome outcome = run(bcast, "pipeline", 100 * segment, {.segment = segment});
  EXPECT_EQ(outcome.messages, 15 * 100);
  EXPECT_EQ(outcome.slowest(), 15 * eager_time(segment) + 99 * (g + streaming(segment)));
}

TEST(Collectives, AKnomialTreeServesItsChildrenOneOverheadApart) {
  // Two levels, in each of which the last of three children is two overheads behind the first.
  EXPECT_EQ(run(bcast, "knomial", size, {.radix = 4}).slowest(), 2 * (2 * o + eager_time(size)));
}

TEST(Collectives, ADoubleBinaryTreeSendsAboutTheVectorFromEachRank) {
  const Bytes vector = gibibytes(1);
  const TuningDefaults long_segments{.segment = mebibytes(2)};  // eager ones would run ahead of the pipeline
  for (const int count : {16, 17}) {
    EXPECT_NEAR(run(bcast, "double-binary-tree", vector, long_segments, loggp_machine(count)).slowest() /
                    streaming(vector),
                1, 0.2);  // a plain binary tree takes 2
    EXPECT_NEAR(run(allreduce, "double-binary-tree", vector, long_segments, loggp_machine(count)).slowest() /
                    streaming(vector),
                2, 0.4);
  }
}

TEST(Collectives, ALinearAlltoallOfLongBlocksIsBoundByTheNic) {
  const Bytes block = kibibytes(16);
  EXPECT_EQ(run(alltoall, "linear", block).slowest(), 14 * (g + streaming(block)) + eager_time(block));
}

TEST(Collectives, KPortsTakeAStepForEachKPeers) {
  Machine machine = loggp_machine(9);
  machine.rails = 2;
  // Two writes are posted, and the second is acknowledged a round trip later.
  const auto step = [](Bytes bytes) { return 2 * o + streaming(bytes) + 2 * L; };
  EXPECT_EQ(run(alltoall, "direct", size, {}, machine).slowest(), 4 * step(size));
  EXPECT_EQ(run(allgather, "direct", size, {}, machine).slowest(), 4 * step(size));
  EXPECT_EQ(run(scatter, "direct", size, {}, machine).slowest(), 4 * step(size));
  EXPECT_EQ(run(allgather, "standard-exchange", size, {}, machine).slowest(), step(size) + step(3 * size));
  EXPECT_EQ(run(allgather, "bruck", size, {.ports = 2}, machine).slowest(), step(size) + step(3 * size));
  EXPECT_EQ(run(alltoall, "bruck", size, {.ports = 2}, machine).slowest(), 2 * step(3 * size));
  EXPECT_EQ(run(scatter, "knomial", size, {}, machine).finished[0], step(3 * size) + step(size));
  EXPECT_EQ(run(gather, "knomial", size, {}, machine).bytes, (6 + 2 * 3) * size);
}

TEST(Collectives, HardwareTakesTwoCrossingsAtAnyRankCount) {
  for (const int count : {2, 100}) {
    Machine machine = loggp_machine(count);
    machine.multicast = true;
    EXPECT_EQ(run(barrier, "hardware", {}, {}, machine).slowest(), 2 * o + 2 * L);
    EXPECT_EQ(run(bcast, "hardware", mebibytes(1), {}, machine).slowest(),
              2 * o + 2 * L + streaming(mebibytes(1)));
  }
}

TEST(Collectives, NodeAwareAllreduceCrossesTheNetworkOnlyAmongLeaders) {
  Machine machine = loggp_machine(4);
  machine.ranks_per_node = 4;
  machine.node.shared_memory = {machine.loggp};
  machine.node.shared_memory->loggp.ranges[0] = {.latency = L / 10};
  const Outcome outcome = run(allreduce, "node-aware", size, {}, machine);
  EXPECT_EQ(outcome.slowest(), 2 * (L / 10) + 2 * eager_time(size) + 2 * (L / 10));
  EXPECT_EQ(outcome.messages, 4 * 3 + 4 * 2 + 4 * 3);
}

TEST(Collectives, DoNotMatchTheProgramsWildcards) {
  const Layout layout({allreduce, size}, 2);
  Bytes got;
  run_program(loggp_machine(2), [&](Communicator& comm) -> Task {
    const Request own = comm.irecv(output(size), any_source, any_tag);
    co_await run_collective(comm, layout);
    co_await comm.send(input(Bytes(3)), comm.ahead(1));
    got += (co_await comm.wait(own)).size;
  });
  EXPECT_EQ(got, Bytes(6));
}

TEST(Collectives, ANonblockingOnePostsItsFirstRoundAndThenWaitsForAPoll) {
  const Layout layout({allreduce, size}, ranks);
  const Time late = microseconds(500);
  const Outcome outcome = run_program(loggp_machine(ranks), [&](Communicator& comm) -> Task {
    Request request;
    co_await start_collective(comm, layout, request);
    co_await comm.compute(late);
    co_await comm.compute(late);
    co_await comm.wait(request);
  });
  EXPECT_EQ(outcome.slowest(), o + 2 * late + o + (rounds - 1) * eager_time(size));
}

}  // namespace
}  // namespace hopcast
