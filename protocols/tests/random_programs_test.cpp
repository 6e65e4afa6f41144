// Random correct programs, under every protocol and every kind of progress.

#include "protocols/tests/support.hpp"
#include "sim/tests/property.hpp"

namespace hopcast {
namespace {

constexpr Bytes eager_limit = kibibytes(4);
constexpr Bytes longest = kibibytes(80);

/// Its size is its own, so a receive's status says which message it got.
struct Planned {
  int source;
  int destination;
  Tag tag;
  Bytes size;
  bool is_synchronous;
  bool send_blocks;
  Time before_send;

  int wanted_source;
  Tag wanted_tag;
  Bytes buffer;
  bool receive_blocks;
  Time before_receive;

  /// It goes on a second communicator, where every receive takes whatever comes first.
  bool races;

  Time sent_at;
  Time received_by;
  Bytes received;
};

/// Each rank takes its part of the plan in order, so the program cannot deadlock. Only one rank sends with a
/// given tag, so outside a race MPI's rules leave each receive one message, whatever its wildcard.
std::vector<Planned> random_plan(RandomStream& random, int ranks) {
  const auto one_in = [&random](int count) { return random.below(count) == 0; };
  const auto pause = [&] {
    return one_in(2) ? Time() : nanoseconds(random.below(one_in(2) ? 3000 : 40'000));
  };
  const int wildcard_odds = one_in(2) ? 3 : 1000;
  std::vector<Planned> plan(1 + random.below(40));
  for (int index = 0; Planned & each : plan) {
    each.source = random.below(ranks);
    each.destination = (each.source + 1 + random.below(ranks - 1)) % ranks;
    each.tag = 2 * each.source + (one_in(4) ? 1 : 0);
    each.size = kibibytes(one_in(3) ? random.below(4) : 4 + random.below(70)) + Bytes(++index);
    each.races = one_in(6);
    each.is_synchronous = one_in(5);
    each.send_blocks = !each.races && one_in(2);
    each.before_send = pause();
    each.wanted_source = each.races || one_in(wildcard_odds) ? any_source : each.source;
    each.wanted_tag =
        each.races || (each.wanted_source != any_source && one_in(wildcard_odds)) ? any_tag : each.tag;
    each.buffer = each.races || one_in(2) ? longest : each.size;
    each.receive_blocks = one_in(3);
    each.before_receive = pause();
  }
  return plan;
}

Task follow(std::vector<Planned>& plan, const Communicator& comm, const Context& second) {
  std::vector<Request> requests(plan.size());
  for (std::size_t index = 0; index < plan.size(); ++index) {
    Planned& each = plan[index];
    const Communicator own = each.races ? comm.in(second) : comm;
    const bool sends = each.source == comm.rank();
    if (!sends && each.destination != comm.rank()) {
      continue;
    }
    const Time pause = sends ? each.before_send : each.before_receive;
    co_await comm.compute(pause, static_cast<int>(index % 2));
    if (sends) {
      each.sent_at = comm.now();
      requests[index] = own.isend(input(each.size), each.destination, each.tag, {each.is_synchronous});
    } else {
      requests[index] = own.irecv(output(each.buffer), each.wanted_source, each.wanted_tag);
    }
    if (sends ? each.send_blocks : each.receive_blocks) {
      co_await comm.wait(requests[index]);
      each.received_by = sends ? each.received_by : comm.now();
    }
  }
  co_await comm.wait_all(requests);
  for (std::size_t index = 0; index < plan.size(); ++index) {
    if (plan[index].destination == comm.rank()) {
      plan[index].received = requests[index].status().size;
    }
  }
}

/// A sender may write only where a receive had offered its buffer before the send.
class WriteWatcher final : public DataObserver {
 public:
  void sent(const Operation& /*send*/, const Message& message) override { order_[&message] = ++clock_; }
  void posted(const Operation& receive) override { order_[&receive] = ++clock_; }
  void matched(const Message& message, const Operation& receive) override {
    RC_ASSERT(!message.written ||
              (order_[&receive] < order_[&message] && receive.envelope.source == message.envelope.source &&
               receive.envelope.tag == message.envelope.tag));
    writes += message.written ? 1 : 0;
  }
  void awaited(const Operation& /*operation*/) override {}
  void moved(RankId /*source*/, const Slice& /*from*/, RankId /*destination*/, const Slice& /*to*/) override {
  }
  void reduced(RankId /*rank*/, const Slice& /*left*/, const Slice& /*right*/,
               const Slice& /*result*/) override {}

  int writes = 0;

 private:
  std::map<const void*, int> order_;
  int clock_ = 0;
};

void check_matches(const std::vector<Planned>& plan) {
  std::map<std::pair<int, int>, std::vector<Bytes>> sent;
  std::map<std::pair<int, int>, std::vector<Bytes>> received;
  for (const Planned& each : plan) {
    const auto got = std::ranges::find(plan, each.received, &Planned::size);
    RC_ASSERT(got != plan.end() && got->races == each.races && (each.races || &*got == &each));
    RC_ASSERT(!each.receive_blocks || each.received_by > got->sent_at + streaming(got->size) / 2);
    if (each.races) {
      sent[{each.source, each.destination}].push_back(each.size);
      received[{got->source, each.destination}].push_back(got->size);
    }
  }
  RC_ASSERT(sent == received);  // each once, and in order between two ranks
}

Machine random_machine(RandomStream& random) {
  Machine machine = loggp_machine(2 + random.below(2));
  machine.rails = 1 + random.below(2);
  if (random.below(3) == 0) {
    machine.ranks_per_node = 2;
    machine.node.shared_memory = {machine.loggp, machine.loggp};
  }
  return machine;
}

/// Gives the number of speculative writes.
int run_random_program(RendezvousKind rendezvous, ProgressKind progress) {
  RandomStream random(pick(0, 1 << 30));
  const Machine machine = random_machine(random);
  const MpiSettings mpi{.eager_limit = eager_limit,
                        .rendezvous = rendezvous,
                        .adaptation = {.window = 2},
                        .fragment = kibibytes(16),
                        .progress = progress,
                        .poll_on_post = random.below(4) > 0,
                        .striping = static_cast<StripingKind>(random.below(striping_names.size()))};
  std::vector<Planned> plan = random_plan(random, machine.ranks());
  WriteWatcher watcher;
  World world(machine, mpi, {}, {.links = true});
  world.observe(watcher);
  const Context& second = world.create_context(Group::range(0, machine.ranks()));
  const Outcome outcome = world.run([&](Communicator& comm) { return follow(plan, comm, second); });
  check_matches(plan);

  // The data crosses two links once, whichever side moved it.
  Bytes unexplained;
  for (const LinkUse& link : outcome.links) {
    unexplained += link.bytes;
  }
  for (const Planned& each : plan) {
    const bool is_local = each.source / machine.ranks_per_node == each.destination / machine.ranks_per_node;
    unexplained -= is_local ? Bytes() : each.size * 2;
  }
  RC_ASSERT(unexplained == Bytes());
  return watcher.writes;
}

int check_under_any_progress(RendezvousKind rendezvous) {
  int writes = 0;
  for (const ProgressKind progress : {ProgressKind::polling, ProgressKind::thread, ProgressKind::offload}) {
    check_property([&] { writes += run_random_program(rendezvous, progress); });
  }
  return writes;
}

TEST(RandomPrograms, Read) { EXPECT_EQ(check_under_any_progress(RendezvousKind::read), 0); }
TEST(RandomPrograms, Write) { EXPECT_EQ(check_under_any_progress(RendezvousKind::write), 0); }
TEST(RandomPrograms, Copy) { EXPECT_EQ(check_under_any_progress(RendezvousKind::copy), 0); }
TEST(RandomPrograms, Speculative) { EXPECT_GT(check_under_any_progress(RendezvousKind::speculative), 200); }
TEST(RandomPrograms, Adaptive) { EXPECT_GT(check_under_any_progress(RendezvousKind::adaptive), 200); }

}  // namespace
}  // namespace hopcast
