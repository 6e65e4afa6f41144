#include "protocols/checker/checker.hpp"

#include <bit>
#include <cmath>

#include "protocols/tests/proof.hpp"
#include "protocols/tests/support.hpp"
#include "topologies/shapes/shapes.hpp"

namespace hopcast {
namespace {

constexpr int most_ranks = is_sanitized ? 10 : 33;

/// Ranks of a machine with nodes of three: the first few in order, or any few in any order.
Group pick_group(int ranks, bool shuffled, RandomStream& random) {
  std::vector<int> members = random.permutation(ranks + 4);
  members.resize(ranks);
  return shuffled ? Group::of(members) : Group::range(0, ranks);
}

/// Of 1, 2, 3 and more nodes.
void divide_into_sites(Machine& machine) {
  for (int first = 0, nodes = 1; first < machine.nodes; first += nodes++) {
    Site& site = machine.sites.emplace_back(Site{machine, std::to_string(nodes), first});
    site.nodes = std::min(nodes, machine.nodes - first);
  }
  machine.wide_links.assign(machine.sites.size() * machine.sites.size(),
                            {microseconds(100), Rate::from_bytes_per_second(1e5)});
}

Machine machine_for(const Algorithm& algorithm, int ranks) {
  Machine machine = loggp_machine((ranks + 4) / 3 + 1);
  machine.ranks_per_node = 3;
  machine.rails = 2;
  machine.multicast = true;
  if (algorithm.name == "shared-buffer") {
    machine.node.shared_memory = {machine.loggp};
  }
  if (algorithm.name.ends_with("wide-area")) {
    divide_into_sites(machine);
  } else if (algorithm.needs.consult != nullptr) {
    machine.fabric = std::make_shared<Fabric>(make_fat_tree({.radix = 6}, machine.nodes), machine.rails);
    machine.link.mtu = Bytes(32);
    machine.in_network = {
        .radix = 2, .payload = Bytes(16), .outstanding = 2, .streaming = Streaming{Bytes(200)}};
  }
  return machine;
}

/// Returns what ran.
AlgorithmUse check(CollectiveSpec spec, const Group& members, bool rendezvous, bool nearest_first = false) {
  const Machine machine = machine_for(*spec.wish.algorithm, members.size());
  MpiSettings settings{.striping_threshold = Bytes(8)};
  settings.set_eager_limits(rendezvous ? Bytes(-1) : Bytes::max());
  settings.collectives.library = std::make_shared<Library>(Library{.nearest_first = nearest_first});
  if (nearest_first) {  // the library's variant runs only if the workload names none
    settings.collectives.algorithms.at(static_cast<std::size_t>(spec.operation)) =
        std::exchange(spec.wish.algorithm, nullptr)->name;
  }
  World world(machine, settings);
  return prove(world, spec, members);
}

/// Derived from each precondition's words, and not from its function.
std::optional<bool> must_run(const Algorithm& algorithm, const CollectiveSpec& spec, int ranks,
                             bool shuffled) {
  const std::string_view needs = algorithm.needs.text;
  const bool equal = spec.sizes.empty() && (spec.operation != Collective::reduce_scatter ||
                                            spec.size.count() / spec.element.count() % ranks == 0);
  if (algorithm.traits.is_nccls) {  // see nccl_checker_test.cpp
    return false;
  }
  if (needs.starts_with("several ")) {  // the first site has one node
    return shuffled ? std::nullopt : std::optional(ranks > 3 && (equal || !needs.ends_with("equal blocks")));
  }
  if (needs.starts_with("ranks that share a node")) {
    return shuffled ? std::nullopt
                    : std::optional(ranks > 1 &&
                                    (spec.commutative || !needs.ends_with("and a commutative operator")));
  }
  if (needs.starts_with("a power of two")) {
    return std::has_single_bit(static_cast<unsigned>(ranks)) && (equal || !needs.ends_with("equal blocks"));
  }
  if (needs.starts_with("a power of ports")) {
    const int base = spec.wish.tuning.ports.value_or(2) + 1;
    return std::pow(base, std::round(std::log(ranks) / std::log(base))) == ranks;
  }
  return (needs != "a commutative operator" || spec.commutative) && (needs != "two ranks" || ranks == 2) &&
         (needs != "an even number of ranks" || ranks % 2 == 0);
}

CollectiveSpec vary(const Algorithm& algorithm, int elements, int root, RandomStream& random) {
  const Bytes element(is_reduction(algorithm.operation) && elements > 1 ? 4 : 1);
  CollectiveSpec spec{algorithm.operation, element * elements, {}, root, element, random.below(2) == 0};
  spec.wish.algorithm = &algorithm;
  spec.commutative =
      spec.commutative || algorithm.needs.consult != nullptr;  // switches have MPI's operators alone
  if (random.below(2) == 0) {
    spec.wish.tuning = {element * (5 + random.below(20)), 2 + random.below(4), 1 + random.below(5)};
    if (random.below(2) == 0) {
      spec.wish.tuning.ports = 1 + random.below(3);
      spec.wish.tuning.radix = *spec.wish.tuning.ports + 1;
    }
  }
  for (int count = random.below(6); has_variable_counts(algorithm.operation) && count > 0; --count) {
    spec.sizes.push_back(element * random.below(elements + 1));
  }
  return spec;
}

void check_once(const Algorithm& algorithm, int ranks, int root, int elements, int style,
                RandomStream& random) {
  const bool shuffled = style % 2 == 1;
  const CollectiveSpec spec = vary(algorithm, elements, root, random);
  SCOPED_TRACE(fmt::format("{} ranks, root {}, {} elements, style {}, commutative {}", ranks, root, elements,
                           style, spec.commutative));
  const AlgorithmUse use = check(spec, pick_group(ranks, shuffled, random), style >= 2, random.below(2) == 0);
  const bool ran = use.algorithm == algorithm.name;
  EXPECT_EQ(ran, must_run(algorithm, spec, ranks, shuffled).value_or(ran));
  EXPECT_EQ(use.fallback, ran ? "" : fmt::format("{} needs {}", algorithm.name, algorithm.needs.text));
  EXPECT_TRUE(ran || algorithm.needs.fallback == "default" || use.algorithm == algorithm.needs.fallback ||
              algorithm.needs.fallback == "wide-area");
}

class EveryAlgorithm : public testing::TestWithParam<std::size_t> {};
INSTANTIATE_TEST_SUITE_P(, EveryAlgorithm, testing::Range<std::size_t>(0, algorithms().size()),
                         [](const auto& each) {
                           std::string name =
                               fmt::format("{}_{}", name_of(algorithms()[each.param].operation),
                                           algorithms()[each.param].name);
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

TEST_P(EveryAlgorithm, IsCorrectAtEveryRankCountAndRoot) {
  const Algorithm& algorithm = algorithms()[GetParam()];
  RandomStream random(GetParam());
  for (int ranks = 1; ranks <= most_ranks && !HasFailure(); ++ranks) {
    for (int root = 0; root < (has_root(algorithm.operation) ? ranks : 1); ++root) {
      for (const int elements : {0, 1, 37, 2 * ranks}) {  // 37 is prime
        // In order and shuffled, eager and by rendezvous.
        for (int style = 0; style < 4; ++style) {
          check_once(algorithm, ranks, root, algorithm.operation == Collective::barrier ? 0 : elements, style,
                     random);
        }
      }
    }
  }
}

TEST(Checker, ProvesOverlappingGroupsThatRunAtOnce) {
  const std::vector<Group> groups{Group::of({5, 0, 3, 1}), Group::of({1, 2, 3, 4, 0}), Group::range(0, 6)};
  std::vector<Layout> layouts;
  std::vector<Instance> instances;
  layouts.reserve(groups.size());
  for (const Group& group : groups) {
    layouts.emplace_back(CollectiveSpec{.operation = Collective::allreduce,
                                        .size = mebibytes(1),
                                        .wish = {&find_algorithm(Collective::allreduce, "node-aware")}},
                         group.size());
    instances.push_back({&layouts.back(), &group, static_cast<int>(instances.size())});
  }
  Machine machine = loggp_machine(3);
  machine.ranks_per_node = 2;
  World world(machine, {});
  const Program program = [&](Communicator& comm) -> Task {
    std::array<Request, 3> requests;
    for (const Instance& instance : instances) {
      if (instance.members->rank_of(comm.rank())) {
        co_await start_collective(comm.subgroup(*instance.members), *instance.layout,
                                  requests.at(instance.slot), instance.slot);
      }
    }
    co_await comm.wait_all(requests);
  };
  EXPECT_EQ(verify(world, program, instances).algorithms.at(0).algorithm, "node-aware");
}

/// What the checker says of an algorithm on three ranks.
std::string verdict(Collective operation, Task (*run)(Communicator, Call), bool commutative = true) {
  const Algorithm flawed{operation, "flawed", run};
  const Bytes size(operation == Collective::barrier ? 0 : 8);
  return refusal<WrongResult>([&] {
    check({.operation = operation, .size = size, .commutative = commutative, .wish = {&flawed}},
          Group::range(0, 3), false);
  });
}

/// Rank 0 takes the blocks of ranks 1 and 2, and puts them at these places; -1 drops one.
template <int First, int Second>
Task gather_into(Communicator comm, Call call) {
  if (comm.rank() > 0) {
    co_await comm.send(call.in, 0);
    co_return;
  }
  co_await comm.copy(call.in, call.blocks.of(call.out, 0));
  const Slice second = Second < 0 ? call.scratch(0, call.in.size) : call.blocks.of(call.out, Second);
  co_await comm.recv(call.blocks.of(call.out, First), 1);
  co_await comm.recv(second, 2);
}

/// Rank 0 adds these ranks' vectors to its own.
template <int... Ranks>
Task reduce_from(Communicator comm, Call call) {
  if (comm.rank() > 0) {
    co_await comm.send(call.in, 0);
    co_return;
  }
  co_await comm.copy(call.in, call.out);
  co_await comm.recv(call.scratch(1, call.in.size), 1);
  co_await comm.recv(call.scratch(2, call.in.size), 2);
  const std::array order{Ranks...};
  for (const int rank : order) {
    co_await comm.reduce(call.out, call.scratch(rank, call.in.size), call.out);
  }
}

TEST(Checker, CatchesADroppedADoubledAndAMisplacedBlock) {
  EXPECT_EQ(verdict(Collective::gather, gather_into<1, 2>), "(nothing was thrown)");
  EXPECT_EQ(verdict(Collective::gather, gather_into<1, -1>),
            "rank 0 ends with nothing at byte 16 of its output, in place of byte 0 of rank 2");
  EXPECT_THAT(verdict(Collective::gather, gather_into<2, 1>),
              HasSubstr("byte 0 of rank 2 at byte 8 of its output, in place of byte 0 of rank 1"));
  EXPECT_THAT(verdict(Collective::reduce, reduce_from<2>), HasSubstr("ends with byte 0 of ranks 0, 2 at"));
  EXPECT_THAT(verdict(Collective::reduce, reduce_from<1, 2, 2>),
              HasSubstr("ends with byte 0 of ranks 0 to 2, 2 at"));
}

TEST(Checker, CatchesAWritePastTheEnd) {
  const auto overruns = [](Communicator comm, Call call) -> Task {
    co_await find_algorithm(Collective::bcast, "binomial").run(comm, call);
    co_await comm.copy(call.out, call.out.sub(call.out.size, call.out.size));
  };
  EXPECT_THAT(verdict(Collective::bcast, overruns), HasSubstr("writes past the end"));
}

TEST(Checker, MindsOrderOnlyIfTheOperatorDoes) {
  EXPECT_EQ(verdict(Collective::reduce, reduce_from<2, 1>), "(nothing was thrown)");
  EXPECT_THAT(verdict(Collective::reduce, reduce_from<2, 1>, false), HasSubstr("ranks 0, 2, 1"));
}

TEST(Checker, CatchesARaceThatTimingWouldHide) {
  const auto forwards_too_soon = [](Communicator comm, Call call) -> Task {
    const Request received = comm.rank() > 0 ? comm.irecv(call.out, comm.rank() - 1) : Request();
    co_await comm.compute(seconds(comm.rank()));
    if (comm.rank() < 2) {
      co_await comm.send(call.out, comm.rank() + 1);
    }
    co_await comm.wait(received);
  };
  EXPECT_THAT(verdict(Collective::bcast, forwards_too_soon),
              HasSubstr("rank 1 reads a buffer before it has waited"));
}

TEST(Checker, CatchesABarrierWithARoundTooFew) {
  const auto one_round = [](Communicator comm, Call /*call*/) -> Task {
    co_await comm.sendrecv({}, comm.ahead(1), {}, comm.ahead(-1));
  };
  EXPECT_EQ(verdict(Collective::barrier, one_round),
            "rank 0 can leave the barrier before rank 1 has entered it");
}

}  // namespace
}  // namespace hopcast
