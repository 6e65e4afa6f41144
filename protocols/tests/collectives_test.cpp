#include <bit>

#include "protocols/collectives/algorithms.hpp"
#include "protocols/tests/support.hpp"

namespace hopcast {
namespace {

Outcome run(const char* operation, const char* name, int ranks, Call call, const MpiSettings& settings = {}) {
  const Algorithm& algorithm = *find_algorithm(operation, name);
  return run_program(
      loggp_machine(ranks), [&](Communicator& comm) { return run_collective(algorithm, comm, call); },
      settings);
}

constexpr Bytes size(512);

TEST(Bcast, BinomialTakesOneMessageTimeALevelFromAnyRoot) {
  for (const int root : {0, 5, 15}) {
    const Outcome outcome = run("bcast", "binomial", 16, {size, root});
    EXPECT_EQ(outcome.slowest(), 4 * eager_time(size));
    EXPECT_EQ(outcome.finished[root], 4 * o);
  }
}

TEST(Allreduce, RecursiveDoublingTakesLogRounds) {
  EXPECT_EQ(run("allreduce", "recursive-doubling", 16, {size}).slowest(), 4 * eager_time(size));
}

TEST(Allreduce, RingTakesTwoTurnsOfOneBlock) {
  EXPECT_EQ(run("allreduce", "ring", 6, {6 * size}).slowest(), 2 * 5 * eager_time(size));
}

TEST(Alltoall, PairwiseTakesAStepAPeer) {
  EXPECT_EQ(run("alltoall", "pairwise", 7, {size}).slowest(), 6 * eager_time(size));
}

TEST(Alltoall, LinearOverlapsItsLatencies) {
  // Short messages are bound by the core, which sends 31 and receives 31; longer ones by the NIC.
  EXPECT_EQ(run("alltoall", "linear", 32, {Bytes(8)}).slowest(), 62 * o);
  const Bytes block = kibibytes(16);
  EXPECT_EQ(run("alltoall", "linear", 32, {block}).slowest(),
            30 * (g + streaming(block)) + eager_time(block));
}

TEST(Collectives, SendTheirMessagesAtEveryRankCountEvenByRendezvous) {
  const MpiSettings rendezvous{.eager_limit = Bytes()};
  const Bytes odd(1001);
  for (int ranks = 1; ranks <= 19; ++ranks) {
    const auto core = static_cast<int>(std::bit_floor(static_cast<unsigned>(ranks)));
    const int exchanges = core * std::countr_zero(static_cast<unsigned>(core)) + 2 * (ranks - core);
    EXPECT_EQ(run("bcast", "binomial", ranks, {odd, ranks / 2}, rendezvous).bytes, (ranks - 1) * odd);
    EXPECT_EQ(run("allreduce", "recursive-doubling", ranks, {odd}, rendezvous).messages, exchanges);
    EXPECT_EQ(run("allreduce", "ring", ranks, {odd}, rendezvous).bytes, 2 * (ranks - 1) * odd);
    EXPECT_EQ(run("alltoall", "linear", ranks, {odd}, rendezvous).messages, ranks * (ranks - 1));
    EXPECT_EQ(run("alltoall", "pairwise", ranks, {odd}, rendezvous).messages, ranks * (ranks - 1));
  }
}

TEST(Collectives, DoNotMatchTheProgramsWildcards) {
  Bytes got;
  run_program(loggp_machine(2), [&](Communicator& comm) -> Task {
    const Request own = comm.irecv(output(size), any_source, any_tag);
    co_await run_collective(*find_algorithm("allreduce", "ring"), comm, {size});
    co_await comm.send(input(Bytes(3)), comm.ahead(1));
    got += (co_await comm.wait(own)).size;
  });
  EXPECT_EQ(got, Bytes(6));
}

}  // namespace
}  // namespace hopcast
