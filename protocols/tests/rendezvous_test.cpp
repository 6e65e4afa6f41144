#include "protocols/tests/support.hpp"

namespace hopcast {
namespace {

constexpr Bytes kibibyte = kibibytes(1);
constexpr Time soon_after = microseconds(10);

constexpr Time read_after_rts = 3 * o + 2 * L + streaming(large);
/// The sender handles the RTR, and posts the write. The FIN takes a gap of the NIC's time.
constexpr Time write_after_rtr = 3 * o + L + streaming(large) + g;

Outcome pair(const Program& rank_0, const Program& rank_1, const MpiSettings& settings) {
  return run_ranks({rank_0, rank_1}, loggp_machine(2), settings);
}

MpiSettings with(RendezvousKind rendezvous, ProgressKind progress = ProgressKind::polling) {
  return {.rendezvous = rendezvous, .progress = progress};
}

Task busy_receiver(Communicator& comm) {
  const Request request = comm.irecv(output(large), 0);
  co_await comm.compute(long_while);
  co_await comm.wait(request);
}

Task busy_sender(Communicator& comm) {
  const Request request = comm.isend(input(large), 1);
  co_await comm.compute(long_while);
  co_await comm.wait(request);
}

TEST(WriteRendezvous, SendsRtsCtsDataAndFin) {
  const Outcome outcome = pair(sender(large), receiver(large), with(RendezvousKind::write));
  const Time handshake = 2 * eager_time({});
  EXPECT_EQ(outcome.finished[1], handshake + o + L + streaming(large) + g + o);
  EXPECT_EQ(outcome.finished[0], handshake + o + L + streaming(large) + L + o);
  EXPECT_EQ(outcome.control_messages, 3);
  EXPECT_EQ(pair(sender(large), receiver(large), {}).control_messages, 2);
  EXPECT_EQ(pair(sender(kibibyte), receiver(large), {}).control_messages, 0);
}

TEST(WriteRendezvous, WaitsForASenderThatComputesWhileAReadDoesNot) {
  EXPECT_EQ(pair(busy_sender, receiver(large), with(RendezvousKind::write)).finished[1],
            o + long_while + 3 * o + L + streaming(large) + g);
  EXPECT_EQ(pair(busy_sender, receiver(large), {}).finished[1], read_time(large));
}

TEST(Speculation, AnEarlyReceiverHasItsDataWritten) {
  const MpiSettings mpi = with(RendezvousKind::speculative);
  const Outcome outcome = pair(sender(large, soon_after), receiver(large), mpi);
  EXPECT_EQ(outcome.finished[1], soon_after + write_after_rtr);
  EXPECT_EQ(outcome.control_messages, 2);  // RTR and FIN
  EXPECT_EQ(outcome.wasted_rtrs, 0);
  EXPECT_EQ(pair(sender(large, soon_after), busy_receiver, mpi).finished[1], o + long_while + o);
}

TEST(Speculation, ALateReceiverReads) {
  const Outcome outcome = pair(sender(large), receiver(large, soon_after), with(RendezvousKind::speculative));
  EXPECT_EQ(outcome.finished[1], soon_after + read_after_rts);
  EXPECT_EQ(outcome.control_messages, 2);  // RTS and FIN
}

TEST(Speculation, WhereRtsAndRtrCrossTheRtsWins) {
  const Outcome outcome = pair(sender(large), receiver(large), with(RendezvousKind::speculative));
  EXPECT_EQ(outcome.finished[1], read_time(large));
  EXPECT_EQ(outcome.control_messages, 3);
  EXPECT_EQ(outcome.wasted_rtrs, 1);
}

TEST(Speculation, AWrongGuessCostsTheSenderAnOverhead) {
  const MpiSettings mpi = with(RendezvousKind::speculative);
  const Outcome outcome = pair(sender(kibibyte, soon_after), receiver(large), mpi);
  EXPECT_EQ(outcome.finished[1], soon_after + o + eager_time(kibibyte));
  EXPECT_EQ(outcome.wasted_rtrs, 1);
  EXPECT_EQ(pair(sender(kibibyte, soon_after), receiver(kibibyte), mpi).control_messages, 0);
}

TEST(Speculation, AStaleRtrMeetsNoLaterSend) {
  // The first RTR is left over by an eager message, or by an RTS that crossed it.
  for (const auto& [first, delay] : {std::pair(kibibyte, soon_after), std::pair(large, Time())}) {
    const Program two_sends = [size = first, pause = delay](Communicator& comm) -> Task {
      co_await comm.compute(pause);
      co_await comm.send(input(size), 1);
      co_await comm.send(input(large), 1);
    };
    const Program two_receives = [](Communicator& comm) -> Task {
      co_await comm.recv(output(large), 0);
      co_await comm.compute(long_while - comm.now());
      co_await comm.recv(output(large), 0);
    };
    const Outcome outcome = pair(two_sends, two_receives, with(RendezvousKind::speculative));
    EXPECT_EQ(outcome.finished[1], long_while + read_after_rts);
    EXPECT_EQ(outcome.wasted_rtrs, 1);
  }
}

TEST(Speculation, OffersNothingForAWildcardOrFromBehindOne) {
  // An eager message takes the first receive, so only the second can have its data written.
  const auto second_is_written = [](int source, Tag first_tag, Tag second_tag) {
    const Program sends = [=](Communicator& comm) -> Task {
      co_await comm.compute(soon_after);
      co_await comm.send(input(kibibyte), 1, first_tag == any_tag ? 0 : first_tag);
      co_await comm.compute(long_while - comm.now());
      co_await comm.send(input(large), 1, second_tag);
    };
    const Program receives = [=](Communicator& comm) -> Task {
      const std::array requests{comm.irecv(output(kibibyte), source, first_tag),
                                comm.irecv(output(large), 0, second_tag)};
      co_await comm.wait_all(requests);
    };
    return pair(sends, receives, with(RendezvousKind::speculative)).finished[1] <
           long_while + read_time(large);
  };
  EXPECT_TRUE(second_is_written(0, 0, 0));
  EXPECT_TRUE(second_is_written(any_source, 1, 0));
  EXPECT_FALSE(second_is_written(any_source, 0, 0));
  EXPECT_FALSE(second_is_written(0, any_tag, 0));

  const Program from_any = [](Communicator& comm) -> Task { co_await comm.recv(output(large), any_source); };
  EXPECT_EQ(pair(sender(large, soon_after), from_any, with(RendezvousKind::speculative)).finished[1],
            soon_after + read_time(large));
}

TEST(Speculation, AdaptiveStopsAndStartsAgain) {
  constexpr int wrong_guesses = 20;
  constexpr int rounds = 30;
  std::vector<Time> long_rounds;
  const Program program = [&](Communicator& comm) -> Task {
    for (int round = 0; round < rounds; ++round) {
      const Time start = long_while * round + (comm.rank() == 0 ? soon_after : Time());
      co_await comm.compute(start - comm.now());
      if (comm.rank() == 0) {
        co_await comm.send(input(round < wrong_guesses ? kibibyte : large), 1);
      } else if (const Status status = co_await comm.recv(output(large), 0); status.size == large) {
        long_rounds.push_back(comm.now() - start - soon_after);
      }
    }
  };
  // It stops once its window of 8 is full, and resumes when 6 of 8 would have helped.
  EXPECT_EQ(pair(program, program, with(RendezvousKind::adaptive)).wasted_rtrs, 8);
  std::vector expected(6, read_time(large));
  expected.resize(rounds - wrong_guesses, write_after_rtr);
  EXPECT_EQ(long_rounds, expected);
  EXPECT_EQ(pair(program, program, with(RendezvousKind::speculative)).wasted_rtrs, wrong_guesses);
}

TEST(Progress, APollingRankAnswersOnlyInItsWait) {
  EXPECT_EQ(pair(sender(large, soon_after), busy_receiver, {}).finished[1], long_while + read_after_rts);
}

TEST(Progress, APollInThePostStartsTheReadOfAnEarlySender) {
  const Program late_and_busy = [](Communicator& comm) -> Task {
    co_await comm.compute(soon_after);
    co_await busy_receiver(comm);
  };
  EXPECT_EQ(pair(sender(large), late_and_busy, {}).finished[1], soon_after + long_while + read_after_rts);
  EXPECT_EQ(pair(sender(large), late_and_busy, {.poll_on_post = true}).finished[1],
            soon_after + 2 * o + long_while + o);
}

TEST(Progress, AThreadWakesAndTakesItsShareOfTheCore) {
  MpiSettings mpi = with(RendezvousKind::read, ProgressKind::thread);
  mpi.thread = {.wake_up = microseconds(3), .share = 0.25};
  // It wakes for the RTS and for the read's end, and has 3o of work.
  const Time without_thread = soon_after + 2 * o + 4 * L + streaming(large) + 2 * microseconds(3);
  EXPECT_THAT(pair(sender(large, soon_after), busy_receiver, mpi).finished,
              ElementsAre(without_thread + 4 * 3 * o, long_while + 3 * o));
  mpi.thread.own_core = true;
  EXPECT_THAT(pair(sender(large, soon_after), busy_receiver, mpi).finished,
              ElementsAre(without_thread + 3 * o, long_while));
}

TEST(Progress, AThreadCostsARankThatWaitsNothing) {
  EXPECT_EQ(
      pair(sender(large), receiver(large), with(RendezvousKind::read, ProgressKind::thread)).finished[1],
      read_time(large));
}

TEST(Progress, OffloadRunsEitherRendezvousBehindBothComputations) {
  for (const RendezvousKind kind : {RendezvousKind::read, RendezvousKind::write}) {
    EXPECT_THAT(pair(busy_sender, busy_receiver, with(kind, ProgressKind::offload)).finished,
                ElementsAre(o + long_while, long_while));
  }
}

}  // namespace
}  // namespace hopcast
