#include "protocols/one_sided/window.hpp"
#include "protocols/runtime/deadlock.hpp"
#include "protocols/tests/support.hpp"
#include "sim/tests/property.hpp"

namespace hopcast {
namespace {

using enum RmaKind;
using Script = std::function<Task(Window&)>;
using Counts = std::array<std::int64_t, 4>;

constexpr Bytes word(8);
constexpr std::array<int, 1> rank_0{0};
constexpr std::array<int, 1> rank_1{1};

const MpiSettings immediate_rdma;
const MpiSettings immediate_messages{.one_sided_transport = OneSidedTransport::messages};
const MpiSettings deferred_rdma{.one_sided = OneSidedKind::deferred};
const MpiSettings deferred_messages{.one_sided = OneSidedKind::deferred,
                                    .one_sided_transport = OneSidedTransport::messages};
const std::array designs{immediate_rdma, immediate_messages, deferred_rdma, deferred_messages};

Task idle(Window& /*window*/) { co_return; }

Program after(Time computation, const Script& script) {
  return [=](Communicator& comm) -> Task {
    Window window(comm);
    co_await comm.compute(computation);
    co_await script(window);
  };
}

Outcome run_pair(const Script& origin, const Script& target, const MpiSettings& mpi = {}) {
  return run_ranks({after({}, origin), after({}, target)}, loggp_machine(2), mpi);
}

/// Under each of `designs`.
Counts control_messages(const Script& origin, const Script& target = idle) {
  Counts counts{};
  std::ranges::transform(designs, counts.begin(), [&](const MpiSettings& mpi) {
    return run_pair(origin, target, mpi).control_messages;
  });
  return counts;
}

void issue_all(Window& window, const std::vector<RmaKind>& operations, Bytes size = word) {
  for (const RmaKind kind : operations) {
    window.issue({kind, size}, 1);
  }
}

Script fenced(const std::vector<RmaKind>& operations, FenceAssertions first = {},
              FenceAssertions second = {}) {
  return [=](Window& window) -> Task {
    co_await window.fence(first);
    issue_all(window, operations);
    co_await window.fence(second);
  };
}

Script accessing(const std::vector<RmaKind>& operations, bool no_check = false) {
  return [=](Window& window) -> Task {
    co_await window.start(rank_1, no_check);
    issue_all(window, operations);
    co_await window.complete();
  };
}

Script exposing(bool no_check = false) {
  return [=](Window& window) {
    window.post(rank_0, no_check);
    return window.wait();
  };
}

Script locked(const std::vector<RmaKind>& operations, LockKind kind = LockKind::exclusive, Bytes size = word,
              bool no_check = false) {
  return [=](Window& window) -> Task {
    co_await window.lock(1, kind, no_check);
    issue_all(window, operations, size);
    co_await window.unlock(1);
  };
}

TEST(Fence, SendsTwoBarriersOrOneReduceScatter) {
  // Between two ranks either collective has two messages. An immediate put by message is acknowledged.
  EXPECT_EQ(control_messages(fenced({put, put, put}), fenced({})), (Counts{4, 4 + 3, 2, 2}));
  // An RDMA read cannot carry the mark of the last operation.
  EXPECT_EQ(control_messages(fenced({get}), fenced({})), (Counts{4, 4, 2 + 1, 2}));
}

TEST(Fence, AssertionsSpareMessages) {
  const Script reopened = fenced({}, {}, {.no_precede = true});
  EXPECT_EQ(control_messages(reopened, reopened), (Counts{4, 4, 0, 0}));
  const Script closed = fenced({}, {.no_succeed = true}, {.no_succeed = true});
  EXPECT_EQ(control_messages(closed, closed), (Counts{0, 0, 0, 0}));
}

TEST(Pscw, SendsAPostAndACompleteThatDeferredOperationsCarry) {
  EXPECT_EQ(control_messages(accessing({put, put}), exposing()), (Counts{2, 2, 1, 1}));
  EXPECT_EQ(control_messages(accessing({}), exposing()), (Counts{2, 2, 2, 2}));
  const Time round_trip = 2 * eager_time({}) + streaming(word);
  EXPECT_EQ(run_pair(accessing({put}), exposing(), deferred_messages).finished[1], round_trip);
  EXPECT_EQ(run_pair(accessing({put}), exposing(), immediate_messages).finished[1], round_trip + o);
}

TEST(Pscw, NoCheckSparesThePost) {
  Counts counts{};
  std::ranges::transform(designs, counts.begin(), [](const MpiSettings& mpi) {
    return run_ranks({after(long_while, accessing({put}, true)), after({}, exposing(true))}, loggp_machine(2),
                     mpi)
        .control_messages;
  });
  EXPECT_EQ(counts, (Counts{1, 1, 0, 0}));
}

TEST(Lock, SendsWhatEachDesignCallsFor) {
  // Immediate: request, grant, unlock and its answer. Deferred: one operation goes with the request.
  EXPECT_EQ(control_messages(locked({put})), (Counts{4, 4 + 1, 1, 1}));
  EXPECT_EQ(control_messages(locked({get})), (Counts{4, 4, 0, 0}));
  EXPECT_EQ(control_messages(locked({})), (Counts{4, 4, 0, 0}));
  // Request and grant. A shared lock adds an acknowledgement, unless a get's reply serves.
  EXPECT_EQ(control_messages(locked({put}, LockKind::exclusive, large)), (Counts{4, 4 + 1, 2, 2}));
  EXPECT_EQ(control_messages(locked({put, put})), (Counts{4, 4 + 2, 2, 2}));
  EXPECT_EQ(control_messages(locked({put, put}, LockKind::shared)), (Counts{4, 4 + 2, 2, 3}));
  EXPECT_EQ(control_messages(locked({get, put}, LockKind::shared)), (Counts{4, 4 + 1, 3, 2}));
  EXPECT_EQ(control_messages(locked({put, put}, LockKind::shared, word, true)), (Counts{0, 2, 0, 1}));
}

TEST(Lock, AShortPutTakesOneRoundTripDeferredAndThreeImmediate) {
  const auto time = [](const MpiSettings& mpi) {
    return run_pair(locked({put}), idle, mpi).finished[0] - streaming(word);
  };
  const Time by_libraries = 2 * eager_time({});
  const Time by_nic = 2 * o + 2 * L;
  EXPECT_EQ(time(deferred_messages), by_libraries);
  EXPECT_EQ(time(deferred_rdma), by_libraries);
  EXPECT_EQ(time(immediate_messages), 3 * by_libraries);
  EXPECT_EQ(time(immediate_rdma), 3 * by_nic);
}

TEST(Lock, OnlyMessagesNeedTheTargetsProgress) {
  const auto time = [](RmaKind kind, Bytes size, const MpiSettings& mpi) {
    return run_ranks({after({}, locked({kind}, LockKind::exclusive, size)), after(long_while, idle)},
                     loggp_machine(2), mpi)
        .finished[0];
  };
  for (const RmaKind kind : {put, get}) {
    EXPECT_EQ(time(kind, large, immediate_rdma), 6 * o + 6 * L + streaming(large));
  }
  EXPECT_LT(time(accumulate, word, immediate_rdma), long_while);
  EXPECT_GT(time(accumulate, word * 2, immediate_rdma), long_while);
  EXPECT_EQ(time(put, word, deferred_messages), long_while + o + eager_time({}));

  MpiSettings helped = deferred_messages;
  helped.progress = ProgressKind::thread;
  helped.thread = {.wake_up = microseconds(3), .own_core = true};
  EXPECT_EQ(time(put, word, helped), 2 * eager_time({}) + streaming(word) + microseconds(3));
}

TEST(Lock, AReleaseGrantsTheOldestRequestAndEverySharedOneWithIt) {
  std::vector<int> order;
  run_program(loggp_machine(5), [&](Communicator& comm) -> Task {
    Window window(comm);
    co_await comm.compute(microseconds(10) * comm.rank());
    co_await window.lock(0, comm.rank() % 2 == 0 ? LockKind::exclusive : LockKind::shared);
    order.push_back(comm.rank());
    co_await comm.compute(long_while);
    co_await window.unlock(0);
  });
  EXPECT_THAT(order, ElementsAre(0, 1, 3, 2, 4));
}

TEST(OneSided, WithinANodeTheOriginCopies) {
  Machine machine = loggp_machine(1);
  machine.ranks_per_node = 2;
  machine.node.shared_memory = {machine.loggp, machine.loggp};
  const std::vector programs{after({}, locked({put}, LockKind::shared, large, true)),
                             after(long_while, idle)};
  EXPECT_EQ(run_ranks(programs, machine).finished[0], o + streaming(large));
}

TEST(OneSided, AMisusedEpochIsAnError) {
  const auto error = [](const Script& origin, const Script& target = idle) {
    return refusal([&] { run_pair(origin, target); });
  };
  const auto then = [](const Script& first, const Script& second) -> Script {
    return [=](Window& window) -> Task {
      co_await first(window);
      co_await second(window);
    };
  };
  const Script one_put = [](Window& window) {
    window.put(word, 1);
    return idle(window);
  };
  const Script lock = [](Window& window) { return window.lock(1, LockKind::shared); };
  const Script fence = [](Window& window) { return window.fence(); };
  const Script last_fence = [](Window& window) { return window.fence({.no_succeed = true}); };
  const Script first_fence = [](Window& window) { return window.fence({.no_precede = true}); };

  EXPECT_THAT(error(one_put), HasSubstr("rank 0 calls put on rank 1 outside an epoch"));
  EXPECT_THAT(error(then(last_fence, one_put), last_fence), HasSubstr("outside an epoch"));
  EXPECT_THAT(error(then(locked({}), one_put)), HasSubstr("outside an epoch"));
  EXPECT_THAT(error(then(fence, one_put), fence), HasSubstr("ends with operations that no fence has closed"));
  EXPECT_THAT(error(then(then(fence, one_put), first_fence), fence), HasSubstr("it has operations to end"));
  EXPECT_THAT(error(fence, last_fence), HasSubstr("makes other assertions"));
  EXPECT_THAT(error(fenced({put}), then(then(fence, locked({})), fence)), HasSubstr("between two fences"));
  const Script post = [](Window& window) {
    window.post(rank_1);
    return idle(window);
  };
  EXPECT_THAT(error(then(then(fence, post), one_put), fence), HasSubstr("outside an epoch"));
  EXPECT_THAT(error(locked({compare_and_swap}, LockKind::shared, large)), HasSubstr("more than one element"));
  EXPECT_THAT(error(lock), HasSubstr("ends with a lock that no unlock has closed"));
  EXPECT_THAT(error(then(lock, lock)), HasSubstr("it has locked already"));
  EXPECT_THAT(error(then(lock, fence)), HasSubstr("calls fence with a lock"));
  EXPECT_THAT(error(then(lock, accessing({}))), HasSubstr("calls start with a lock"));
  EXPECT_THAT(error(lock, exposing()), HasSubstr("while a rank has a lock on its window"));
  EXPECT_THAT(error([](Window& window) { return window.unlock(1); }), HasSubstr("without a lock"));
  EXPECT_THAT(error([](Window& window) { return window.flush(1); }), HasSubstr("without a lock"));
  EXPECT_THAT(error(&Window::complete), HasSubstr("without a start"));
  EXPECT_THAT(error(&Window::wait), HasSubstr("without a post"));
  EXPECT_THAT(error(accessing({}, true), exposing()), HasSubstr("calls start with no_check"));
  EXPECT_THAT(error(locked({put}, LockKind::shared, word, true), locked({})), HasSubstr("no_check promises"));
}

TEST(OneSided, ADeadlockNamesTheCall) {
  EXPECT_THAT(refusal<Deadlock>([] { run_pair(accessing({put}), idle); }),
              HasSubstr("rank 0 waits in start for rank 1"));
}

/// Runs a program on a random machine, with a random design.
void run_somehow(RandomStream& random, int ranks, const Program& program) {
  Machine machine = loggp_machine(ranks);
  if (ranks % 2 == 0 && random.below(2) == 0) {
    machine.nodes /= 2;
    machine.ranks_per_node = 2;
    machine.node.shared_memory = {machine.loggp, machine.loggp};
  }
  MpiSettings mpi = designs.at(random.below(designs.size()));
  mpi.progress = static_cast<ProgressKind>(random.below(3));
  run_program(machine, program, mpi);
}

RmaOperation random_operation(RandomStream& random) {
  return {static_cast<RmaKind>(random.below(4)), random.below(2) == 0 ? word : Bytes(random.below(300'000))};
}

struct Hold {
  int target;
  LockKind kind;
  Time from;
  Time until;
};

Task lock_at_random(Communicator& comm, RandomStream& random, std::vector<Hold>& holds) {
  Window window(comm);
  for (int epoch = 0; epoch < 6; ++epoch) {
    Hold hold{random.below(2), static_cast<LockKind>(random.below(2))};
    co_await comm.compute(nanoseconds(random.below(5000)));
    co_await window.lock(hold.target, hold.kind);
    window.issue(random_operation(random), hold.target);
    if (random.below(4) > 0) {
      co_await window.flush(hold.target);  // so even a deferred lock is held now
      hold.from = comm.now();
      co_await comm.compute(nanoseconds(1 + random.below(20'000)));
      hold.until = comm.now();
      holds.push_back(hold);
    }
    co_await window.unlock(hold.target);
  }
}

TEST(Lock, ExclusiveEpochsNeverOverlap) {
  int shared_overlaps = 0;
  check_property([&] {
    RandomStream random(pick(0, 1 << 30));
    std::vector<Hold> holds;
    run_somehow(random, pick(2, 6), [&](Communicator& comm) { return lock_at_random(comm, random, holds); });
    for (const Hold& a : holds) {
      for (const Hold& b : holds) {
        if (&a != &b && a.target == b.target && a.from < b.until && b.from < a.until) {
          RC_ASSERT(a.kind == LockKind::shared && b.kind == LockKind::shared);
          ++shared_overlaps;
        }
      }
    }
  });
  EXPECT_GT(shared_overlaps, 0);
}

struct Exposure {
  /// The earliest that its data can have come.
  Time due;
  Time ended;
};

Task exchange_at_random(Communicator& comm, RandomStream& random, bool fences,
                        std::vector<std::vector<Exposure>>& rounds) {
  Window window(comm);
  const std::array neighbours{comm.ahead(1), comm.ahead(-1)};
  for (std::vector<Exposure>& round : rounds) {
    if (!fences) {
      window.post(neighbours);
      co_await window.start(neighbours);
    } else if (!window.is_fenced()) {
      co_await window.fence();
    }
    for (int left = random.below(4); left > 0; --left) {
      co_await comm.compute(nanoseconds(random.below(20'000)));
      const int target = neighbours.at(random.below(2));
      const RmaOperation operation = random_operation(random);
      window.issue(operation, target);
      round[target].due = std::max(round[target].due, comm.now() + streaming(operation.sent()) * 9 / 10);
    }
    if (fences) {
      co_await window.fence();
    } else {
      co_await window.complete();
      co_await window.wait();
    }
    round[comm.rank()].ended = comm.now();
  }
}

TEST(OneSided, NoTargetLeavesAnEpochBeforeItsDataHasCome) {
  check_property([] {
    RandomStream random(pick(0, 1 << 30));
    const int ranks = pick(2, 7);
    const bool fences = random.below(2) == 0;
    std::vector rounds(4, std::vector<Exposure>(ranks));
    run_somehow(random, ranks,
                [&](Communicator& comm) { return exchange_at_random(comm, random, fences, rounds); });
    for (const std::vector<Exposure>& round : rounds) {
      RC_ASSERT(std::ranges::all_of(round, [](const Exposure& each) { return each.ended >= each.due; }));
    }
  });
}

}  // namespace
}  // namespace hopcast
