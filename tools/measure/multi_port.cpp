// The multi-port collectives of Qian and Afsahi (2006), by MPI's sends in place of RDMA writes.

#include <algorithm>

#include "tools/measure/collectives.hpp"

namespace hopcast::measure {
namespace {

int ahead(const Team& team, int distance) { return (team.rank + team.size() + distance) % team.size(); }

/// Each rank sends to every other, `ports` at a time. With `personal`, each gets a block of its own.
void direct_exchange(const Team& team, int ports, const Buffers& buffers, bool personal) {
  const int count = buffers.count;
  const auto block_for = [&](int rank) { return block(buffers.in, personal ? rank : 0, count); };
  std::copy_n(block_for(team.rank), count, block(buffers.out, team.rank, count));
  Batch batch(team);
  for (int first = 1; first < team.size(); first += ports) {
    const int end = std::min(first + ports, team.size());
    for (int distance = first; distance < end; ++distance) {
      batch.receive(block(buffers.out, ahead(team, -distance), count), count, ahead(team, -distance));
    }
    for (int distance = first; distance < end; ++distance) {
      batch.send(block_for(ahead(team, distance)), count, ahead(team, distance));
    }
    batch.wait();
  }
}

void direct_gather(const Team& team, const Buffers& buffers) {
  Batch batch(team);
  if (team.rank == 0) {
    std::copy_n(buffers.in, buffers.count, buffers.out);
    for (int peer = 1; peer < team.size(); ++peer) {
      batch.receive(block(buffers.out, peer, buffers.count), buffers.count, peer);
    }
  } else {
    batch.send(buffers.in, buffers.count, 0);
  }
  batch.wait();
}

void direct_scatter(const Team& team, int ports, const Buffers& buffers) {
  Batch batch(team);
  if (team.rank == 0) {
    std::copy_n(buffers.in, buffers.count, buffers.out);
    for (int peer = 1; peer < team.size(); ++peer) {
      batch.send(block(buffers.in, peer, buffers.count), buffers.count, peer);
      if (peer % ports == 0) {
        batch.wait();
      }
    }
  } else {
    batch.receive(buffers.out, buffers.count, 0);
  }
  batch.wait();
}

void bruck_allgather(const Team& team, int ports, const Buffers& buffers) {
  const int count = buffers.count;
  const int ranks = team.size();
  std::copy_n(buffers.in, count, buffers.out);
  Batch batch(team);
  for (int held = 1; held < ranks; held *= ports + 1) {
    for (int distance = held; distance <= ports * held && distance < ranks; distance += held) {
      const int length = std::min(held, ranks - distance) * count;
      batch.send(buffers.out, length, ahead(team, -distance));
      batch.receive(block(buffers.out, distance, count), length, ahead(team, distance));
    }
    batch.wait();
  }
  std::rotate(buffers.out, block(buffers.out, ranks - team.rank, count), block(buffers.out, ranks, count));
}

}  // namespace

std::vector<Collective> multi_port_collectives(const Team& team, int ports) {
  constexpr auto blocks = Collective::Data::blocks;
  return {
      {"gather", "direct", blocks, [&team](const Buffers& b) { direct_gather(team, b); }},
      {"scatter", "direct", blocks, [&team, ports](const Buffers& b) { direct_scatter(team, ports, b); }},
      {"allgather", "direct", blocks,
       [&team, ports](const Buffers& b) { direct_exchange(team, ports, b, false); }},
      {"allgather", "bruck", blocks, [&team, ports](const Buffers& b) { bruck_allgather(team, ports, b); }},
      {"alltoall", "direct", blocks,
       [&team, ports](const Buffers& b) { direct_exchange(team, ports, b, true); }},
  };
}

}  // namespace hopcast::measure
