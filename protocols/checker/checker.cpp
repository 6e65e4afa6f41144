#include "protocols/checker/checker.hpp"

#include <fmt/format.h>

#include "sim/units/error.hpp"

namespace hopcast {
namespace {

using enum Collective;

/// What MPI says that a rank's output holds in the end.
Contents expected_output(const Layout& layout, int rank, Bytes size, int group) {
  const CollectiveSpec& spec = layout.spec();
  const int ranks = layout.ranks();
  const Blocks blocks = layout.blocks();
  switch (spec.operation) {
    case bcast:
      return {{size, Bytes(), group, {{spec.root, spec.root + 1}}}};
    case reduce:
    case allreduce:
    case scan:
      return {{size, Bytes(), group, {{0, spec.operation == scan ? rank + 1 : ranks}}}};
    case reduce_scatter:
    case reduce_scatter_block:
      return {{size, blocks.offset(rank), group, {{0, ranks}}}};
    case scatter:
    case scatterv:
      return {{size, blocks.offset(rank), group, {{spec.root, spec.root + 1}}}};
    default:
      break;
  }
  Contents contents;
  for (int source = 0; source < ranks; ++source) {
    Piece piece{blocks.size(source), Bytes(), group, {{source, source + 1}}};
    if (receives_own_blocks(spec.operation)) {
      piece.size = spec.pair_size(source, rank, ranks);
      piece.origin = spec.sizes.empty() ? spec.size * rank : Bytes();
      for (int before = 0; before < rank && !spec.sizes.empty(); ++before) {
        piece.origin += spec.pair_size(source, before, ranks);
      }
    }
    contents.push_back(piece);
  }
  return contents;
}

void check_buffer(DataFlow& flow, RankId rank, std::string_view name, const Slice& buffer,
                  const Contents& expected) {
  zip(flow.memory(rank).read(buffer), expected, [&](Bytes offset, const Piece& held, const Piece& wanted) {
    if (wanted.size > Bytes() &&
        (held.ranks != wanted.ranks || held.origin != wanted.origin || held.group != wanted.group)) {
      throw WrongResult(fmt::format("rank {} ends with {} at byte {} of its {}, in place of {}", rank,
                                    held.describe(), offset.count(), name, wanted.describe()));
    }
  });
}

Contents own_input(const Slice& buffer, int rank, int group) {
  return {{buffer.size, Bytes(), group, {{rank, rank + 1}}}};
}

void check_rank(DataFlow& flow, const Instance& instance, int rank, int group) {
  const Call call = instance.layout->call(rank, instance.slot);
  const Group& members = *instance.members;
  flow.check_idle(members[rank]);
  for (const Slice& buffer : {call.in, call.out}) {
    if (const Contents beyond =
            flow.memory(members[rank]).read(buffer.sub(buffer.size, Bytes::max() - buffer.size));
        beyond.size() > 1 || !beyond[0].ranks.empty()) {
      throw WrongResult(fmt::format("rank {} writes past the end of a buffer", members[rank]));
    }
  }
  check_buffer(flow, members[rank], "input", call.in, own_input(call.in, rank, group));
  if (call.out.size > Bytes()) {
    check_buffer(flow, members[rank], "output", call.out,
                 expected_output(*instance.layout, rank, call.out.size, group));
  }
  for (int other = 0; call.operation == barrier && other < members.size(); ++other) {
    if (!flow.has_heard(members[rank], members[other])) {
      throw WrongResult(fmt::format("rank {} can leave the barrier before rank {} has entered it",
                                    members[rank], members[other]));
    }
  }
}

}  // namespace

Outcome verify(World& world, const Program& program, std::span<const Instance> instances) {
  const CollectiveSpec& spec = instances.front().layout->spec();
  const bool all_get_all_blocks =
      is_sized_by_block(spec.operation) && !has_root(spec.operation) && !is_reduction(spec.operation);
  const int most_ranks = all_get_all_blocks ? 1024 : 16384;
  const auto too_large = [most_ranks](const Instance& instance) {
    return instance.members->size() > most_ranks;
  };
  if (std::ranges::any_of(instances, too_large) ||
      (spec.operation == barrier && world.ranks() > most_ranks)) {
    throw InputError(
        fmt::format("the checker takes at most {} ranks for {}", most_ranks, name_of(spec.operation)));
  }
  DataFlow flow(world.ranks(), {spec.element, spec.commutative, spec.operation == barrier});
  for (int group = 0; const Instance& instance : instances) {
    for (int rank = 0; rank < instance.members->size(); ++rank) {
      const Call call = instance.layout->call(rank, instance.slot);
      const Slice source = spec.operation == bcast && rank == call.root ? call.out : call.in;
      flow.memory((*instance.members)[rank]).write(source, own_input(source, rank, group));
    }
    ++group;
  }
  world.observe(flow);
  Outcome outcome = world.run(program);
  for (int group = 0; const Instance& instance : instances) {
    for (int rank = 0; rank < instance.members->size(); ++rank) {
      check_rank(flow, instance, rank, group);
    }
    ++group;
  }
  return outcome;
}

}  // namespace hopcast
