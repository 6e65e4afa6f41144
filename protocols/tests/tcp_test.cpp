// Back-pressure, and what Open MPI does over TCP.

#include "protocols/one_sided/window.hpp"
#include "protocols/tests/support.hpp"

namespace hopcast {
namespace {

Machine tcp_pair() {
  Machine machine = loggp_machine(2);
  machine.transport = Transport::tcp;
  return machine;
}

TEST(BackPressure, AnRdmaSenderIsAtMost256MessagesAhead) {
  constexpr Bytes size = kibibytes(8);
  const Program stream = [&](Communicator& comm) -> Task {
    for (int message = 0; message < 1024; ++message) {
      const Request request = comm.rank() == 0 ? comm.isend(input(size), 1) : comm.irecv(output(size), 0);
      co_await comm.wait(request);
    }
  };
  const Outcome free = run_program(loggp_machine(2), stream);
  const Outcome held = run_program(loggp_machine(2), stream, {.send_buffer = mebibytes(2)});
  EXPECT_EQ(free.finished[0], 1024 * o);
  // The acknowledgement of message 768 frees the buffers of the last 64, of which one is posted already.
  EXPECT_EQ(held.finished[0], o + 768 * (streaming(size) + g) - g + 2 * L + 63 * o);
  EXPECT_EQ(held.finished[1], free.finished[1]);
}

TEST(BackPressure, AnEagerMessageLongerThanTheBuffersEndsWhenItIsAcknowledged) {
  const MpiSettings mpi{.eager_limit = large, .send_buffer = kibibytes(64)};
  EXPECT_EQ(run_ranks({sender(large), receiver(large)}, loggp_machine(2), mpi).finished[0],
            o + 2 * L + streaming(large));
}

TEST(BackPressure, ASocketHoldsAWindow) {
  Machine machine = tcp_pair();
  machine.tcp_window = kibibytes(256);
  const auto sent = [&](Bytes size) {
    return run_ranks({sender(size), receiver(size)}, machine, {.eager_limit = large}).finished[0];
  };
  EXPECT_EQ(sent(kibibytes(256)), o);
  EXPECT_EQ(sent(large), o + G * kibibytes(768).count() + 2 * L);
}

/// The time of one exchange between two ranks of a job, in units of one message's time on the wire.
double exchange_length(ExchangeOrder order, int ranks) {
  Machine machine = loggp_machine(ranks);
  machine.transport = Transport::tcp;
  const Program exchange = [](Communicator& comm) -> Task {
    if (comm.rank() < 2) {
      co_await comm.sendrecv(input(large), 1 - comm.rank(), output(large), 1 - comm.rank());
    }
  };
  return run_program(machine, exchange, {.exchanges = order}).slowest() / streaming(large);
}

TEST(TcpExchange, AmongMoreThanTwoRanksOneMessageWaitsForTheOther) {
  EXPECT_NEAR(exchange_length(ExchangeOrder::together, 3), 1, 0.1);
  EXPECT_NEAR(exchange_length(ExchangeOrder::in_turn, 2), 1, 0.1);
  EXPECT_NEAR(exchange_length(ExchangeOrder::in_turn, 3), 2, 0.15);
}

TEST(OpenMpiRails, EagerMessagesTakeTheSlowerOfTwoAndLongOnesAreSplit) {
  Machine machine = tcp_pair();
  machine.rails = 2;
  machine.rail_speeds = {0.005, 0.01};
  const MpiSettings mpi{.eager_limit = Bytes(65480),
                        .striping = StripingKind::weighted,
                        .striping_threshold = Bytes(65537),
                        .rail_rule = RailRule::open_mpi};
  const auto against_fast_rail = [&](Bytes size) {
    return run_ranks({sender(size), receiver(size)}, machine, mpi).slowest() / (100 * streaming(size));
  };
  EXPECT_NEAR(against_fast_rail(Bytes(65480)), 2, 0.01);
  EXPECT_NEAR(against_fast_rail(Bytes(65536)), 1, 0.01);
  EXPECT_NEAR(against_fast_rail(Bytes(65537)), 2.0 / 3, 0.01);
}

/// The time in which rank 0 locks rank 1, issues the operations and unlocks.
Time batched_epoch(int count, RmaOperation operation, bool no_check) {
  const Program origin = [=](Communicator& comm) -> Task {
    Window window(comm);
    co_await window.lock(1, LockKind::exclusive, no_check);
    for (int issued = 0; issued < count; ++issued) {
      window.issue(operation, 1);
    }
    co_await window.unlock(1);
  };
  const Program target = [](Communicator& /*comm*/) -> Task { co_return; };
  return run_ranks({origin, target}, tcp_pair(), {.one_sided = OneSidedKind::batched}).finished[0];
}

TEST(Batches, ShortPutsShareTheMessageThatEndsTheirEpoch) {
  const Time trip = eager_time(Bytes(32 + 64 * (32 + 8))) + eager_time(Bytes());
  EXPECT_EQ(batched_epoch(64, {RmaKind::put, Bytes(8)}, true), trip);
  EXPECT_EQ(batched_epoch(64, {RmaKind::put, Bytes(8)}, false), 2 * eager_time(Bytes()) + trip);
}

TEST(Batches, EachGetHasItsOwnReply) {
  // The target sends 64 replies and the acknowledgement, o apart.
  EXPECT_EQ(batched_epoch(64, {RmaKind::get, Bytes(1)}, true),
            eager_time(Bytes(32 + 64 * 32)) + 64 * o + eager_time(Bytes()));
}

TEST(Batches, FullOnesLeaveOneAfterAnother) {
  // Two puts of 4,000 B fill a batch, so the wire carries ten in a row.
  const Time batch = streaming(Bytes(32 + 2 * (32 + 4000)));
  EXPECT_EQ(batched_epoch(20, {RmaKind::put, Bytes(4000)}, true),
            o + 10 * batch + 9 * g + L + o + eager_time(Bytes()));
}

TEST(Batches, ALongPutHasAHandshake) {
  // A header, then the RTS; the target also takes the batch with the unlock before it sends the CTS.
  const Time least = o + 2 * eager_time(Bytes()) + eager_time(kibibytes(128)) + eager_time(Bytes());
  const Time time = batched_epoch(1, {RmaKind::put, kibibytes(128)}, true);
  EXPECT_GE(time, least);
  EXPECT_LE(time, least + o + g);
}

}  // namespace
}  // namespace hopcast
