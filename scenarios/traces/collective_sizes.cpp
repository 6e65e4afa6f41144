#include "scenarios/traces/collective_sizes.hpp"

#include <cmath>

namespace hopcast {
namespace {

using enum Collective;

bool is_among_all(Collective operation) {
  return operation == allreduce || operation == reduce_scatter_block || operation == allgather ||
         operation == alltoall;
}

/// Each rank's block in an allgatherv. A reduce-scatter is the same with the directions swapped.
std::vector<Bytes> blocks_sent_to_all(const std::vector<Amounts>& members) {
  const auto ranks = std::ssize(members);
  // In place, what a rank receives depends on its own block.
  const bool is_whole = std::ranges::all_of(members, [&](const Amounts& each) {
    return each.sent % ranks == 0 && each.received == members[0].received;
  });
  const std::int64_t copies = is_whole ? ranks : std::max<std::int64_t>(ranks - 1, 1);
  std::vector<Bytes> blocks(ranks);
  std::ranges::transform(members, blocks.begin(),
                         [copies](const Amounts& each) { return Bytes(each.sent / copies); });
  return blocks;
}

}  // namespace

bool may_be_in_place(Collective operation, Amounts amounts, int ranks) {
  return is_among_all(operation) && ranks > 1 && amounts.sent > 0 && amounts.sent % ranks == 0 &&
         amounts.sent % (ranks - 1) == 0;
}

std::optional<Bytes> own_size(Collective operation, Amounts amounts, int ranks, bool is_root, bool is_exact) {
  const std::int64_t others = std::max(ranks - 1, 1);
  if (operation == barrier || (operation == alltoallv && is_exact)) {
    return Bytes();
  }
  if (is_among_all(operation)) {
    return Bytes(amounts.sent / (amounts.sent % ranks == 0 ? ranks : others));
  }
  if (operation == bcast || operation == scatter) {
    std::swap(amounts.sent, amounts.received);
  } else if (operation != reduce && operation != gather) {
    return std::nullopt;
  }
  return Bytes(is_root && amounts.sent == 0 ? amounts.received / others : amounts.sent);
}

void set_sizes(CollectiveSpec& spec, std::vector<Amounts> members) {
  const auto ranks = std::ssize(members);
  if (spec.operation == scatterv || spec.operation == reduce_scatter) {
    std::ranges::for_each(members, [](Amounts& each) { std::swap(each.sent, each.received); });
  }
  if (spec.operation == scan) {  // the first rank receives its own vector, or nothing
    spec.size = Bytes(members[0].received > 0 ? members[0].received
                                              : members[0].sent / std::max<std::int64_t>(ranks - 1, 1));
  } else if (spec.operation == alltoallv) {  // each rank's total is spread as all ranks' receipts are
    double total = 0;
    std::ranges::for_each(members,
                          [&total](const Amounts& each) { total += static_cast<double>(each.received); });
    spec.pairs = [members = std::move(members), total = std::max(total, 1.0)](int source, int destination) {
      return Bytes(std::llround(static_cast<double>(members[source].sent) *
                                static_cast<double>(members[destination].received) / total));
    };
  } else if (has_root(spec.operation)) {
    std::ranges::transform(members, std::back_inserter(spec.sizes),
                           [](const Amounts& each) { return Bytes(each.sent); });
  } else {
    spec.sizes = blocks_sent_to_all(members);
  }
}

}  // namespace hopcast
