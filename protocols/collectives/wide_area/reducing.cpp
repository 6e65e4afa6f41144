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
Task collect(Communicator comm, CallSegment leg, std::vector<int> ranks, Slice own, Slice result) {
  const auto count = static_cast<int>(ranks.size());
  const auto slice_of = [&](int index) {
    return ranks[index] == comm.rank()
               ? own
               : leg.scratch(site_inbox, leg.call.in.size * count).block(index, count).sub(Bytes(), own.size);
  };
  std::vector<Request> receives(count);
  for (int index = 0; index < count; ++index) {
    receives[index] =
        ranks[index] == comm.rank() ? Request() : comm.irecv(slice_of(index), ranks[index], leg.tag());
  }
  co_await comm.wait(receives[0]);
  for (int index = 1; index < count; ++index) {
    const Slice so_far = index == 1 ? slice_of(0) : result;
    co_await comm.wait(receives[index]);
    co_await comm.reduce(so_far, slice_of(index), result);
  }
}

/// Sends each site's coordinator its part of this rank's data, the next site's first.
std::vector<Request> send_to_sites(const Communicator& comm, const CallSegment& leg, const Sites& sites,
                                   const auto& part_for) {
  std::vector<Request> sends;
  for (int places = 1; places <= sites.count(); ++places) {
    if (const int site = sites.ahead(places); sites.coordinator(site) != comm.rank()) {
      sends.push_back(comm.isend(part_for(site), sites.coordinator(site), leg.tag()));
    }
  }
  return sends;
}

Task barrier_inside(Communicator comm, CallSegment leg) {
  return Sites(comm, leg.call).inside(leg.call.step(Collective::barrier, {}, {}));
}

Task reduce_inside(Communicator comm, CallSegment leg) {
  return contributors(comm, leg.call)
      .inside(leg.call.step(Collective::reduce, leg.call.in, leg.scratch(partial, leg.call.in.size)));
}

Task reduce_across(Communicator comm, CallSegment leg) {
  const Sites parts = contributors(comm, leg.call);
  if (!parts.coordinates()) {
    co_return;
  }
  const Slice own = leg.scratch(partial, leg.call.in.size);
  std::vector<int> ranks = coordinators(parts);
  int collector = parts.root;
  if (leg.is_relayed && leg.call.commutative) {
    std::erase(ranks, parts.root);
    collector = ranks[leg.index % std::ssize(ranks)];
  }
  if (comm.rank() == parts.root) {
    ranks = collector == parts.root ? ranks : std::vector{parts.root, collector};
    co_await collect(comm, leg, ranks, own, leg.call.out);
  } else if (comm.rank() == collector) {
    co_await collect(comm, leg, ranks, own, leg.scratch(combined, own.size));
    co_await comm.send(leg.scratch(combined, own.size), parts.root, leg.tag());
  } else {
    co_await comm.send(own, collector, leg.tag());
  }
}

Task allreduce_by_one_site(Communicator comm, CallSegment leg) {
  const Sites parts = contributors(comm, leg.call);
  const Sites sites(comm, leg.call);
  const Slice own = leg.scratch(partial, leg.call.in.size);
  const int collector = sites.coordinator(static_cast<int>(leg.index % sites.count()));
  std::vector<Request> requests;
  if (comm.rank() == collector) {
    co_await collect(comm, leg, coordinators(parts), own, leg.call.out);
    requests = send_to_sites(comm, leg, sites, [&](int /*site*/) { return leg.call.out; });
  } else if (parts.coordinates()) {
    requests.push_back(comm.isend(own, collector, leg.tag()));
    requests.push_back(sites.coordinates() ? comm.irecv(leg.call.out, collector, leg.tag()) : Request());
  }
  co_await comm.wait_all(requests);
}

Task allreduce_by_every_site(Communicator comm, CallSegment leg) {
  const Sites parts = contributors(comm, leg.call);
  const Sites sites(comm, leg.call);
  if (!parts.coordinates()) {
    co_return;
  }
  const Slice own = leg.scratch(partial, leg.call.in.size);
  const std::vector<Request> sends = send_to_sites(comm, leg, sites, [&](int /*site*/) { return own; });
  if (sites.coordinates()) {
    co_await collect(comm, leg, coordinators(parts), own, leg.call.out);
  }
  co_await comm.wait_all(sends);
}

Task allreduce_across(Communicator comm, CallSegment leg) {
  return leg.is_relayed ? allreduce_by_one_site(comm, leg) : allreduce_by_every_site(comm, leg);
}

Task reduce_scatter_across(Communicator comm, CallSegment leg) {
  const Sites parts = contributors(comm, leg.call);
  const Sites sites(comm, leg.call);
  if (!parts.coordinates()) {
    co_return;
  }
  const PartBlocks blocks(sites, leg.call.blocks);
  const Slice own = leg.scratch(sites.all.consecutive ? partial : reordered, leg.call.in.size);
  co_await blocks.reorder(leg.scratch(partial, own.size), own, Into::part_order);
  const std::vector<Request> sends =
      send_to_sites(comm, leg, sites, [&](int site) { return blocks.of(own, site); });
  if (sites.coordinates()) {
    co_await collect(comm, leg, coordinators(parts), blocks.own(own),
                     leg.scratch(combined, blocks.within().total()));
  }
  co_await comm.wait_all(sends);
}

Task scatter_shares(Communicator comm, CallSegment leg) {
  const Sites sites(comm, leg.call);
  const PartBlocks blocks(sites, leg.call.blocks);
  const Collective form = leg.call.blocks.are_equal() ? Collective::scatter : Collective::scatterv;
  co_await sites.inside(
      leg.call.step(form, leg.scratch(combined, blocks.within().total()), leg.call.out, blocks.within()));
}

Task scan_inside(Communicator comm, CallSegment leg) {
  return Sites(comm, leg.call, Division::runs)
      .inside(leg.call.step(Collective::scan, leg.call.in, leg.call.out));
}

int last_rank(const Sites& parts, int part) { return parts.all.rank_at(part, parts.all.size_of(part) - 1); }

/// A site's coordinator adds up the totals of the runs, and gives each of its own runs the sum before it.
Task hand_out_prefixes(Communicator comm, CallSegment leg, Sites runs, int count) {
  const auto total = [&](int run) {
    return leg.scratch(site_inbox, leg.call.in.size * count).block(run, count);
  };
  const Hierarchy& sites = comm.hierarchy(Division::sites);
  std::vector<Request> requests(count);
  for (int run = 0; run < count; ++run) {
    const int source = last_rank(runs, run);
    requests[run] = source == comm.rank() ? Request() : comm.irecv(total(run), source, leg.tag());
  }
  for (int run = 0; run < count; ++run) {
    co_await comm.wait(requests[run]);
    const Slice latest = last_rank(runs, run) == comm.rank() ? leg.call.out : total(run);
    if (run > 0) {
      co_await comm.reduce(total(run - 1), latest, total(run));
    } else if (last_rank(runs, run) == comm.rank()) {
      co_await comm.copy(latest, total(run));
    }
    const int next = runs.coordinator(run + 1);
    if (next == comm.rank()) {
      co_await comm.copy(total(run), leg.scratch(combined, leg.call.in.size));
    } else if (sites.places[next].part == sites.places[comm.rank()].part) {
      requests[run] = comm.isend(total(run), next, leg.tag());
    }
  }
  co_await comm.wait_all(requests);
}

Task scan_across(Communicator comm, CallSegment leg) {
  const Sites runs(comm, leg.call, Division::runs);
  const Sites sites(comm, leg.call);
  const auto last_run = [&](int site) { return runs.part_of(last_rank(sites, site)); };
  std::vector<Request> requests;
  for (int site = 0; site < sites.count() && comm.rank() == last_rank(runs, runs.place.part); ++site) {
    if (last_run(site) > runs.place.part && sites.coordinator(site) != comm.rank()) {
      requests.push_back(comm.isend(leg.call.out, sites.coordinator(site), leg.tag()));
    }
  }
  if (sites.coordinates()) {
    co_await hand_out_prefixes(comm, leg, runs, last_run(sites.place.part));
  } else if (runs.coordinates()) {
    requests.push_back(
        comm.irecv(leg.scratch(combined, leg.call.in.size), sites.leader_of(comm.rank()), leg.tag()));
  }
  co_await comm.wait_all(requests);
}

Task add_prefix(Communicator comm, CallSegment leg) {
  if (const Sites runs(comm, leg.call, Division::runs); runs.place.part > 0) {
    const Slice prefix = leg.scratch(combined, leg.call.in.size);
    co_await runs.inside(leg.call.step(Collective::bcast, {}, prefix));
    co_await comm.reduce(prefix, leg.call.out, leg.call.out);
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
