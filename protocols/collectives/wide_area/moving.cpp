// The wide-area operations that only move data. Between sites, blocks lie site by site.

#include "protocols/collectives/wide_area/stages.hpp"
#include "protocols/runtime/limits.hpp"

namespace hopcast {
namespace {

// The scratch buffers.
constexpr int by_site = 0;
constexpr int arrived = 1;
constexpr int transposed = 2;
constexpr int exchanged = 3;

// Relayed segments follow Kielmann, Bal and Gorlatch (2000).
Task bcast_across(Communicator comm, CallSegment segment) {
  const Sites sites(comm, segment.call);
  if (!sites.coordinates()) {
    co_return;
  }
  const int turn = static_cast<int>(segment.index % (sites.count() - 1)) + 1;
  const int sender =
      segment.is_relayed ? sites.coordinator((sites.part_of(sites.root) + turn) % sites.count()) : sites.root;
  const auto source_of = [&](int rank) { return rank == sender ? sites.root : sender; };
  if (comm.rank() != sites.root) {
    co_await comm.recv(segment.call.out, source_of(comm.rank()), segment.tag());
  }
  std::vector<Request> sends;
  for (int places = 1; places < sites.count(); ++places) {
    if (const int peer = sites.coordinator(sites.ahead(places));
        peer != sites.root && source_of(peer) == comm.rank()) {
      sends.push_back(comm.isend(segment.call.out, peer, segment.tag()));
    }
  }
  co_await comm.wait_all(sends);
}

/// Where a coordinator has all the blocks: in the user's own buffer, if that has them in the same order.
Slice all_blocks(const Sites& sites, const CallSegment& segment, const Slice& users) {
  const bool has_all = !has_root(segment.call.operation) ||
                       sites.all.rank_at(sites.place.part, sites.place.slot) == sites.root;
  return sites.all.consecutive && has_all ? users : segment.scratch(by_site, segment.call.blocks.total());
}

Collective form_like(const Call& call, Collective step) {
  return has_variable_counts(call.operation) ? with_counts(step) : step;
}

Task gather_inside(Communicator comm, CallSegment segment) {
  const Sites sites(comm, segment.call);
  const PartBlocks blocks(sites, segment.call.blocks);
  co_await sites.inside(segment.call.step(form_like(segment.call, Collective::gather), segment.call.in,
                                          blocks.own(all_blocks(sites, segment, segment.call.out)),
                                          blocks.within()));
}

Task gather_across(Communicator comm, CallSegment segment) {
  const Sites sites(comm, segment.call);
  if (!sites.coordinates()) {
    co_return;
  }
  const PartBlocks blocks(sites, segment.call.blocks);
  const Slice all = all_blocks(sites, segment, segment.call.out);
  const auto collects = [&](int rank) { return rank == sites.root || !has_root(segment.call.operation); };
  std::vector<Request> requests;
  for (int places = 1; places < sites.count(); ++places) {
    if (const int peer = sites.coordinator(sites.ahead(places)); collects(peer)) {
      requests.push_back(comm.isend(blocks.own(all), peer, segment.tag()));
    }
  }
  for (int places = 1; places < sites.count() && collects(comm.rank()); ++places) {
    const int site = sites.ahead(-places);
    requests.push_back(comm.irecv(blocks.of(all, site), sites.coordinator(site), segment.tag()));
  }
  co_await comm.wait_all(requests);
  if (collects(comm.rank())) {
    co_await blocks.reorder(all, segment.call.out, Into::rank_order);
  }
}

Task scatter_across(Communicator comm, CallSegment segment) {
  const Sites sites(comm, segment.call);
  if (!sites.coordinates()) {
    co_return;
  }
  const PartBlocks blocks(sites, segment.call.blocks);
  const Slice all = all_blocks(sites, segment, segment.call.in);
  if (comm.rank() != sites.root) {
    co_await comm.recv(blocks.own(all), sites.root, segment.tag());
    co_return;
  }
  co_await blocks.reorder(segment.call.in, all, Into::part_order);
  std::vector<Request> sends(sites.count());
  for (int places = 1; places < sites.count(); ++places) {
    const int site = sites.ahead(places);
    sends[site] = comm.isend(blocks.of(all, site), sites.coordinator(site), segment.tag());
  }
  co_await comm.wait_all(sends);
}

Task scatter_inside(Communicator comm, CallSegment segment) {
  const Sites sites(comm, segment.call);
  const PartBlocks blocks(sites, segment.call.blocks);
  co_await sites.inside(segment.call.step(form_like(segment.call, Collective::scatter),
                                          blocks.own(all_blocks(sites, segment, segment.call.in)),
                                          segment.call.out, blocks.within()));
}

/// In an alltoall each rank sends a site's blocks to one rank there: the one in the same slot, counted
/// around. These are the ranks whose blocks a slot of the own site thus has; itself first.
std::vector<int> sources_of(const Sites& sites, int slot) {
  std::vector<int> sources;
  for (int places = 0; places < sites.count(); ++places) {
    const int site = sites.ahead(-places);
    for (int theirs = slot; theirs < sites.all.size_of(site); theirs += sites.part.size()) {
      sources.push_back(sites.all.rank_at(site, theirs));
    }
  }
  return sources;
}

/// A row for each source, with a block for each rank of the own site.
Slice rows_of(const Sites& sites, const CallSegment& segment, std::size_t sources, int buffer) {
  return segment.scratch(
      buffer, segment.call.blocks.size(0) * sites.part.size() * static_cast<std::int64_t>(sources));
}

Task alltoall_across(Communicator comm, CallSegment segment) {
  const Sites sites(comm, segment.call);
  const PartBlocks blocks(sites, segment.call.blocks);
  const Slice all = sites.all.consecutive ? segment.call.in : segment.scratch(by_site, segment.call.in.size);
  const std::vector<int> sources = sources_of(sites, sites.place.slot);
  const auto count = static_cast<int>(sources.size());
  const Slice rows = rows_of(sites, segment, sources.size(), arrived);
  check_in_flight(std::int64_t{comm.size()} * sites.count());
  co_await blocks.reorder(segment.call.in, all, Into::part_order);
  std::vector<Request> requests;
  requests.reserve(sites.count() + count);
  for (int places = 1; places < sites.count(); ++places) {
    const int site = sites.ahead(places);
    requests.push_back(comm.isend(blocks.of(all, site),
                                  sites.all.rank_at(site, sites.place.slot % sites.all.size_of(site)),
                                  segment.tag()));
  }
  for (int row = 1; row < count; ++row) {
    requests.push_back(comm.irecv(rows.block(row, count), sources[row], segment.tag()));
  }
  co_await comm.copy(blocks.own(all), rows.block(0, count));
  co_await comm.wait_all(requests);
}

/// The slots' sources, slot by slot, in `sources`. Returns where each slot's start, and then the end.
std::vector<std::int64_t> list_sources(const Sites& sites, std::vector<int>& sources) {
  std::vector<std::int64_t> starts{0};
  for (int slot = 0; slot < sites.part.size(); ++slot) {
    std::ranges::copy(sources_of(sites, slot), std::back_inserter(sources));
    starts.push_back(std::ssize(sources));
  }
  return starts;
}

Task alltoall_inside(Communicator comm, CallSegment segment) {
  const Sites sites(comm, segment.call);
  const Bytes block = segment.call.blocks.size(0);
  const int slots = sites.part.size();
  const std::size_t own = sources_of(sites, sites.place.slot).size();
  const Slice rows = rows_of(sites, segment, own, arrived);
  const Slice columns = rows_of(sites, segment, own, transposed);
  const auto count = static_cast<std::int64_t>(own);
  co_await comm.copy_pieces(rows.size, [&](const auto& move) {
    for (std::int64_t index = 0; index < count * slots; ++index) {
      move(rows.sub(block * index, block),
           columns.sub(block * (index % slots * count + index / slots), block));
    }
  });

  Call step = segment.call.step(sites.form_of(Collective::alltoall), columns,
                                segment.scratch(exchanged, segment.call.out.size),
                                Blocks::equal(block * count, slots));
  std::vector<std::int64_t> starts;
  if (!sites.all.balanced) {
    check_in_flight(std::int64_t{comm.size()} * slots);  // each rank has this table
    std::vector<int> sources;
    starts = list_sources(sites, sources);
    step.received = Blocks::listed(starts, block);
  }
  co_await sites.inside(step);

  co_await comm.copy_pieces(step.out.size, [&](const auto& move) {
    std::vector<int> sources;
    list_sources(sites, sources);
    for (int place = 0; const int source : sources) {
      move(segment.call.blocks.of(step.out, place++), segment.call.blocks.of(segment.call.out, source));
    }
  });
}

/// No rank knows another's counts, so none can take blocks for others.
Task alltoallv_across(Communicator comm, CallSegment segment) {
  const Call& call = segment.call;
  check_in_flight(std::int64_t{comm.size()} * comm.size());
  std::vector<Request> requests;
  for (int distance = 1; distance < comm.size(); ++distance) {
    if (const Slice block = call.blocks.of(call.in, comm.ahead(distance)); block.size > Bytes()) {
      requests.push_back(comm.isend(block, comm.ahead(distance)));
    }
  }
  for (int distance = 1; distance < comm.size(); ++distance) {
    if (const Slice block = call.received.of(call.out, comm.ahead(-distance)); block.size > Bytes()) {
      requests.push_back(comm.irecv(block, comm.ahead(-distance)));
    }
  }
  co_await comm.copy(call.blocks.of(call.in, comm.rank()), call.received.of(call.out, comm.rank()));
  co_await comm.wait_all(requests);
}

}  // namespace

Stages moving_stages(Collective operation) {
  switch (operation) {
    case Collective::bcast:
      return {nullptr, bcast_across, bcast_inside};
    case Collective::gather:
    case Collective::gatherv:
      return {gather_inside, gather_across, nullptr};
    case Collective::scatter:
    case Collective::scatterv:
      return {nullptr, scatter_across, scatter_inside};
    case Collective::allgather:
    case Collective::allgatherv:
      return {gather_inside, gather_across, bcast_inside};
    case Collective::alltoall:
      return {nullptr, alltoall_across, alltoall_inside};
    default:
      return {nullptr, alltoallv_across, nullptr};
  }
}

}  // namespace hopcast
