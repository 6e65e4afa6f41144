// The wide-area reductions. Only partial results cross: one for each site, or for each run of ranks where
// rank order matters.

#include "protocols/collectives/wide_area/stages.hpp"

namespace hopcast {
namespace {

// The scratch buffers.
constexpr int partial = 0;
constexpr int site_inbox = 1;
constexpr int reordered = 2;
constexpr int combined = 3;

Sites contributors(const Communicator& comm, const Call& call) {
  return {comm, call,
          call.commutative || call.operation == Collective::barrier ? Division::sites : Division::runs};
}

std::vector<int> coordinators(const Sites& parts) {
  std::vector<int> ranks(parts.count());
  for (int part = 0; part < parts.count(); ++part) {
    ranks[part] = parts.coordinator(part);
  }
  return ranks;
}

/// Combines in order what two or more ranks contribute. If this rank is among them, that is `own`.
Task collect(Communicator comm, CallSegment segment, std::vector<int> ranks, Slice own, Slice result) {
  const auto count = static_cast<int>(ranks.size());
  const auto slice_of = [&](int index) {
    return ranks[index] == comm.rank() ? own
                                       : segment.scratch(site_inbox, segment.call.in.size * count)
                                             .block(index, count)
                                             .sub(Bytes(), own.size);
  };
  std::vector<Request> receives(count);
  for (int index = 0; index < count; ++index) {
    receives[index] =
        ranks[index] == comm.rank() ? Request() : comm.irecv(slice_of(index), ranks[index], segment.tag());
  }
  co_await comm.wait(receives[0]);
  for (int index = 1; index < count; ++index) {
    const Slice so_far = index == 1 ? slice_of(0) : result;
    co_await comm.wait(receives[index]);
    co_await comm.reduce(so_far, slice_of(index), result);
  }
}

/// Sends each site's coordinator its part of this rank's data, the next site's first.
std::vector<Request> send_to_sites(const Communicator& comm, const CallSegment& segment, const Sites& sites,
                                   const auto& part_for) {
  std::vector<Request> sends;
  for (int places = 1; places <= sites.count(); ++places) {
    if (const int site = sites.ahead(places); sites.coordinator(site) != comm.rank()) {
      sends.push_back(comm.isend(part_for(site), sites.coordinator(site), segment.tag()));
    }
  }
  return sends;
}

Task barrier_inside(Communicator comm, CallSegment segment) {
  return Sites(comm, segment.call).inside(segment.call.step(Collective::barrier, {}, {}));
}

Task reduce_inside(Communicator comm, CallSegment segment) {
  return contributors(comm, segment.call)
      .inside(segment.call.step(Collective::reduce, segment.call.in,
                                segment.scratch(partial, segment.call.in.size)));
}

Task reduce_across(Communicator comm, CallSegment segment) {
  const Sites parts = contributors(comm, segment.call);
  if (!parts.coordinates()) {
    co_return;
  }
  const Slice own = segment.scratch(partial, segment.call.in.size);
  std::vector<int> ranks = coordinators(parts);
  int collector = parts.root;
  if (segment.is_relayed && segment.call.commutative) {
    std::erase(ranks, parts.root);
    collector = ranks[segment.index % std::ssize(ranks)];
  }
  if (comm.rank() == parts.root) {
    ranks = collector == parts.root ? ranks : std::vector{parts.root, collector};
    co_await collect(comm, segment, ranks, own, segment.call.out);
  } else if (comm.rank() == collector) {
    co_await collect(comm, segment, ranks, own, segment.scratch(combined, own.size));
    co_await comm.send(segment.scratch(combined, own.size), parts.root, segment.tag());
  } else {
    co_await comm.send(own, collector, segment.tag());
  }
}

Task allreduce_by_one_site(Communicator comm, CallSegment segment) {
  const Sites parts = contributors(comm, segment.call);
  const Sites sites(comm, segment.call);
  const Slice own = segment.scratch(partial, segment.call.in.size);
  const int collector = sites.coordinator(static_cast<int>(segment.index % sites.count()));
  std::vector<Request> requests;
  if (comm.rank() == collector) {
    co_await collect(comm, segment, coordinators(parts), own, segment.call.out);
    requests = send_to_sites(comm, segment, sites, [&](int /*site*/) { return segment.call.out; });
  } else if (parts.coordinates()) {
    requests.push_back(comm.isend(own, collector, segment.tag()));
    requests.push_back(sites.coordinates() ? comm.irecv(segment.call.out, collector, segment.tag())
                                           : Request());
  }
  co_await comm.wait_all(requests);
}

Task allreduce_by_every_site(Communicator comm, CallSegment segment) {
  const Sites parts = contributors(comm, segment.call);
  const Sites sites(comm, segment.call);
  if (!parts.coordinates()) {
    co_return;
  }
  const Slice own = segment.scratch(partial, segment.call.in.size);
  const std::vector<Request> sends = send_to_sites(comm, segment, sites, [&](int /*site*/) { return own; });
  if (sites.coordinates()) {
    co_await collect(comm, segment, coordinators(parts), own, segment.call.out);
  }
  co_await comm.wait_all(sends);
}

Task allreduce_across(Communicator comm, CallSegment segment) {
  return segment.is_relayed ? allreduce_by_one_site(comm, segment) : allreduce_by_every_site(comm, segment);
}

Task reduce_scatter_across(Communicator comm, CallSegment segment) {
  const Sites parts = contributors(comm, segment.call);
  const Sites sites(comm, segment.call);
  if (!parts.coordinates()) {
    co_return;
  }
  const PartBlocks blocks(sites, segment.call.blocks);
  const Slice own = segment.scratch(sites.all.consecutive ? partial : reordered, segment.call.in.size);
  co_await blocks.reorder(segment.scratch(partial, own.size), own, Into::part_order);
  const std::vector<Request> sends =
      send_to_sites(comm, segment, sites, [&](int site) { return blocks.of(own, site); });
  if (sites.coordinates()) {
    co_await collect(comm, segment, coordinators(parts), blocks.own(own),
                     segment.scratch(combined, blocks.within().total()));
  }
  co_await comm.wait_all(sends);
}

Task scatter_shares(Communicator comm, CallSegment segment) {
  const Sites sites(comm, segment.call);
  const PartBlocks blocks(sites, segment.call.blocks);
  const Collective form = segment.call.blocks.are_equal() ? Collective::scatter : Collective::scatterv;
  co_await sites.inside(segment.call.step(form, segment.scratch(combined, blocks.within().total()),
                                          segment.call.out, blocks.within()));
}

Task scan_inside(Communicator comm, CallSegment segment) {
  return Sites(comm, segment.call, Division::runs)
      .inside(segment.call.step(Collective::scan, segment.call.in, segment.call.out));
}

int last_rank(const Sites& parts, int part) { return parts.all.rank_at(part, parts.all.size_of(part) - 1); }

/// A site's coordinator adds up the totals of the runs, and gives each of its own runs the sum before it.
Task hand_out_prefixes(Communicator comm, CallSegment segment, Sites runs, int count) {
  const auto total = [&](int run) {
    return segment.scratch(site_inbox, segment.call.in.size * count).block(run, count);
  };
  const Hierarchy& sites = comm.hierarchy(Division::sites);
  std::vector<Request> requests(count);
  for (int run = 0; run < count; ++run) {
    const int source = last_rank(runs, run);
    requests[run] = source == comm.rank() ? Request() : comm.irecv(total(run), source, segment.tag());
  }
  for (int run = 0; run < count; ++run) {
    co_await comm.wait(requests[run]);
    const Slice latest = last_rank(runs, run) == comm.rank() ? segment.call.out : total(run);
    if (run > 0) {
      co_await comm.reduce(total(run - 1), latest, total(run));
    } else if (last_rank(runs, run) == comm.rank()) {
      co_await comm.copy(latest, total(run));
    }
    const int next = runs.coordinator(run + 1);
    if (next == comm.rank()) {
      co_await comm.copy(total(run), segment.scratch(combined, segment.call.in.size));
    } else if (sites.places[next].part == sites.places[comm.rank()].part) {
      requests[run] = comm.isend(total(run), next, segment.tag());
    }
  }
  co_await comm.wait_all(requests);
}

Task scan_across(Communicator comm, CallSegment segment) {
  const Sites runs(comm, segment.call, Division::runs);
  const Sites sites(comm, segment.call);
  const auto last_run = [&](int site) { return runs.part_of(last_rank(sites, site)); };
  std::vector<Request> requests;
  for (int site = 0; site < sites.count() && comm.rank() == last_rank(runs, runs.place.part); ++site) {
    if (last_run(site) > runs.place.part && sites.coordinator(site) != comm.rank()) {
      requests.push_back(comm.isend(segment.call.out, sites.coordinator(site), segment.tag()));
    }
  }
  if (sites.coordinates()) {
    co_await hand_out_prefixes(comm, segment, runs, last_run(sites.place.part));
  } else if (runs.coordinates()) {
    requests.push_back(comm.irecv(segment.scratch(combined, segment.call.in.size),
                                  sites.leader_of(comm.rank()), segment.tag()));
  }
  co_await comm.wait_all(requests);
}

Task add_prefix(Communicator comm, CallSegment segment) {
  if (const Sites runs(comm, segment.call, Division::runs); runs.place.part > 0) {
    const Slice prefix = segment.scratch(combined, segment.call.in.size);
    co_await runs.inside(segment.call.step(Collective::bcast, {}, prefix));
    co_await comm.reduce(prefix, segment.call.out, segment.call.out);
  }
}

}  // namespace

Stages reducing_stages(Collective operation) {
  switch (operation) {
    case Collective::barrier:
      return {barrier_inside, allreduce_across, bcast_inside};
    case Collective::reduce:
      return {reduce_inside, reduce_across, nullptr};
    case Collective::allreduce:
      return {reduce_inside, allreduce_across, bcast_inside};
    case Collective::scan:
      return {scan_inside, scan_across, add_prefix};
    default:
      return {reduce_inside, reduce_scatter_across, scatter_shares};
  }
}

}  // namespace hopcast
