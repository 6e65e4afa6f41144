#include "protocols/runtime/deadlock.hpp"
#include "protocols/tests/support.hpp"
#include "sim/tests/property.hpp"

namespace hopcast {
namespace {

constexpr Bytes small(1000);

TEST(Eager, TakesLogGPsTimeUpToTheLimit) {
  for (const Bytes size : {Bytes(0), Bytes(1), small, kibibytes(64)}) {
    EXPECT_THAT(run_ranks({sender(size), receiver(size)}).finished, ElementsAre(o, eager_time(size)));
  }
}

TEST(Eager, TheReceiverPaysAtTheMatch) {
  EXPECT_THAT(run_ranks({sender(small), receiver(small, late)}).finished, ElementsAre(o, late + o));
}

TEST(Probe, WaitsForTheEnvelopeAndLeavesTheMessage) {
  const Program probing = [](Communicator& comm) -> Task {
    co_await comm.probe(any_source, any_tag);
    co_await comm.probe(0);
    co_await comm.compute(late);
    co_await comm.recv(output(small), 0);
  };
  EXPECT_THAT(run_ranks({sender(small), probing}).finished, ElementsAre(o, eager_time(small) + late));
}

TEST(Probe, LooksPastManyOtherMessages) {
  static constexpr Tag others = 40;
  const Program sending = [](Communicator& comm) -> Task {
    for (Tag tag = 0; tag < others; ++tag) {
      co_await comm.send({}, 1, tag);
    }
    co_await comm.compute(2 * late);
    co_await comm.send({}, 1, others);
  };
  const Program probing = [](Communicator& comm) -> Task {
    co_await comm.compute(late);
    co_await comm.probe(0, others - 1);
    co_await comm.probe(0, others - 1);
    EXPECT_EQ(comm.now(), late);
    co_await comm.probe(0, others);
    EXPECT_EQ(comm.now(), 2 * late + (others + 1) * o + L);
    for (Tag tag = 0; tag <= others; ++tag) {
      co_await comm.recv({}, 0, tag);
    }
  };
  EXPECT_EQ(run_ranks({sending, probing}).messages, others + 1);
}

TEST(Eager, OverheadsDifferBySideAndGrowWithSize) {
  Machine machine = loggp_machine(2);
  machine.loggp.ranges[0].receive_overhead = 3 * o;
  machine.loggp.ranges[0].overhead_per_byte = Rate::from_picoseconds_per_byte(1000);
  const Time copy = nanoseconds(small.count());
  EXPECT_THAT(run_ranks({sender(small), receiver(small)}, machine).finished,
              ElementsAre(o + copy, o + copy + L + streaming(small) + 3 * o + copy));
}

TEST(Rendezvous, DeliversAfterThreeLatenciesAndFreesTheSenderByFin) {
  for (const Bytes size : {kibibytes(64) + Bytes(1), gibibytes(16)}) {
    const Outcome outcome = run_ranks({sender(size), receiver(size)});
    EXPECT_THAT(outcome.finished, ElementsAre(read_time(size) + L + o, read_time(size)));
    EXPECT_EQ(outcome.messages, 1);
    EXPECT_EQ(outcome.bytes, size);
  }
}

TEST(Rendezvous, WaitsForALateReceiver) {
  EXPECT_EQ(run_ranks({sender(large), receiver(large, late)}).finished[1],
            late + 3 * o + 2 * L + streaming(large));
}

TEST(Rendezvous, NeedsNoCoreAtTheSender) {
  const Program busy_sender = [](Communicator& comm) -> Task {
    const Request request = comm.isend(input(large), 1);
    co_await comm.compute(late);
    co_await comm.wait(request);
  };
  EXPECT_THAT(run_ranks({busy_sender, receiver(large)}).finished,
              ElementsAre(o + late + o, read_time(large)));
}

TEST(Rendezvous, APollingReceiverSeesTheRequestOnlyWhenItWaits) {
  const Program busy_receiver = [](Communicator& comm) -> Task {
    const Request request = comm.irecv(output(large), 0);
    co_await comm.compute(late);
    co_await comm.compute(late);
    co_await comm.wait(request);
  };
  EXPECT_EQ(run_ranks({sender(large), busy_receiver}).finished[1],
            2 * late + 3 * o + 2 * L + streaming(large));
}

TEST(Rendezvous, OneTestBetweenComputationsStartsTheRead) {
  const Program testing_receiver = [](Communicator& comm) -> Task {
    const Request request = comm.irecv(output(large), 0);
    co_await comm.compute(late);
    EXPECT_FALSE(comm.test(request));
    co_await comm.compute(late);
    co_await comm.wait(request);
  };
  EXPECT_EQ(run_ranks({sender(large), testing_receiver}).finished[1], 2 * late + 3 * o);
}

TEST(SynchronousSend, CompletesAfterTheMatch) {
  EXPECT_EQ(run_ranks({sender(small, {}, {.synchronous = true}), receiver(small, late)}).finished[0],
            late + o + (o + L + o));
}

TEST(Matching, TagsSelectAndWildcardsReport) {
  std::vector<std::pair<int, Tag>> got;
  const Program three_tags = [](Communicator& comm) -> Task {
    for (Tag tag = 1; tag <= 3; ++tag) {
      co_await comm.send(input(small), 1, tag);
    }
  };
  const Program picky = [&](Communicator& comm) -> Task {
    for (const Tag tag : std::vector<Tag>{3, any_tag, any_tag}) {
      const Status status = co_await comm.recv(output(large), any_source, tag);
      EXPECT_EQ(status.size, small);
      got.emplace_back(status.source, status.tag);
    }
  };
  run_ranks({three_tags, picky});
  EXPECT_THAT(got, ElementsAre(std::pair(0, 3), std::pair(0, 1), std::pair(0, 2)));
}

TEST(Matching, CommunicatorsKeepTheirMessagesAndRanksApart) {
  World world(loggp_machine(3), {});
  const Context& reversed = world.create_context(Group::of({2, 0}));
  std::vector<std::pair<int, Bytes>> got;
  world.run([&](Communicator& comm) -> Task {
    if (comm.rank() == 2) {
      co_await comm.send(input(Bytes(1)), 0);
      co_await comm.in(reversed).send(input(Bytes(2)), 1);
    } else if (comm.rank() == 0) {
      const Status first = co_await comm.in(reversed).recv(output(small), any_source, any_tag);
      const Status second = co_await comm.recv(output(small), any_source, any_tag);
      got = {{first.source, first.size}, {second.source, second.size}};
    }
  });
  EXPECT_THAT(got, ElementsAre(std::pair(0, Bytes(2)), std::pair(2, Bytes(1))));
}

TEST(Matching, MessagesNeverOvertake) {
  check_property([] {
    // Long eager messages are slow here, and rails are independent, so later messages do arrive first.
    Machine machine = loggp_machine(4);
    machine.rails = 2;
    machine.loggp.ranges.push_back(machine.loggp.ranges[0]);
    machine.loggp.ranges[0].up_to = Bytes(100);
    machine.loggp.ranges[1].latency = 20 * L;
    const Tag count = pick(1, 12);
    bool in_order = true;
    run_program(machine, [&](Communicator& comm) -> Task {
      std::vector<Request> sends;
      for (Tag tag = 0; tag < count; ++tag) {
        for (int peer = 0; peer < comm.size(); ++peer) {
          sends.push_back(comm.isend(input(Bytes(1 << pick(0, 18))), peer, tag, {.rail = pick(0, 1)}));
        }
        co_await comm.compute(pick(0, 2) * L);
      }
      std::vector<Tag> expected(comm.size());
      for (std::size_t i = 0; i < sends.size(); ++i) {
        const Status status = co_await comm.recv(output(large), any_source, any_tag);
        in_order = in_order && status.tag == expected[status.source]++;
      }
      co_await comm.wait_all(sends);
    });
    RC_ASSERT(in_order);
  });
}

TEST(Requests, WaitAnyYieldsTheFirstToComplete) {
  std::vector<std::pair<std::size_t, Time>> got;
  const Program either = [&](Communicator& comm) -> Task {
    std::array requests{comm.irecv(output(small), 0), comm.irecv(output(small), 2)};
    EXPECT_FALSE(comm.test(requests[0]));
    for (int i = 0; i < 2; ++i) {
      const std::size_t index = co_await comm.wait_any(requests);
      got.emplace_back(index, comm.now());
      requests.at(index) = Request();
    }
  };
  run_ranks({sender(small, late), either, sender(small)});
  EXPECT_THAT(got, ElementsAre(std::pair(1, eager_time(small)), std::pair(0, late + eager_time(small))));
}

TEST(Requests, AFreedSendStillArrives) {
  const Program careless = [](Communicator& comm) -> Task {
    static_cast<void>(comm.isend(input(large), 1));
    co_return;
  };
  EXPECT_EQ(run_ranks({careless, receiver(large)}).finished[1], read_time(large));
}

TEST(Errors, ADeadlockSaysWhoWaitsForWhom) {
  const Program wrong_tag = [](Communicator& comm) -> Task { co_await comm.recv(output(large), 0, 7); };
  EXPECT_THAT(refusal<Deadlock>([&] { run_ranks({sender(large), wrong_tag}); }),
              AllOf(HasSubstr("rank 0 waits to send 1048576 B to rank 1 with tag 0"),
                    HasSubstr("rank 1 waits to receive 1048576 B from rank 0 with tag 7")));
}

TEST(Errors, BrokenRulesAreRefused) {
  const Program idle = [](Communicator& /*comm*/) -> Task { co_return; };
  EXPECT_THAT(refusal([] { run_ranks({sender(small), receiver(Bytes(999))}); }), HasSubstr("at most 999 B"));
  EXPECT_THAT(refusal([&] { run_ranks({sender(small), idle}); }),
              HasSubstr("rank 0 has sent 1000 B to rank 1"));
  EXPECT_THAT(refusal([] { run_ranks({sender(small)}); }), HasSubstr("uses rank 1"));
}

}  // namespace
}  // namespace hopcast
