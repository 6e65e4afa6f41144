#pragma once

// Collectives with one wide-area latency, after MagPIe (Kielmann, Hofman, Bal, Plaat and Bhoedjang, 1999).

#include "protocols/collectives/algorithms/part_blocks.hpp"

namespace hopcast {

/// A rank's view of the sites, or of the runs, with one coordinator for each: its first rank, or the root.
struct Sites : Levels {
  Sites(const Communicator& comm, const Call& call, Division division = Division::sites)
      : Levels(comm, division), root(has_root(call.operation) ? call.root : 0) {}

  int count() const { return leaders.size(); }
  /// The site that many places on, around the ring.
  int ahead(int places) const { return leaders.ahead(places); }
  int coordinator(int site) const { return site == part_of(root) ? root : all.rank_at(site, 0); }
  /// The rank of this site's coordinator within the site.
  int own_coordinator() const { return all.places[coordinator(place.part)].slot; }
  bool coordinates() const { return place.slot == own_coordinator(); }

  /// A step within the own site, rooted at its coordinator. It is node-aware unless the user chooses.
  Task inside(Call step) const;

  int root;
};

/// A segment of a collective, or the whole of one.
struct CallSegment {
  /// The call, restricted to this segment.
  Call call;
  std::int64_t index = 0;
  /// The segment's offset and length in the vector, or in each block.
  Bytes start;
  Bytes length;
  /// Successive segments are relayed by each site in turn.
  bool is_relayed = false;

  Tag tag() const { return static_cast<Tag>(first_own_tag + index); }
  /// Scratch space that overlaps no other segment's.
  Slice scratch(int buffer, Bytes size) const {
    return call.scratch(buffer, size).sub(index == 0 ? Bytes() : start * size.in_whole(length), size);
  }
};

/// What a rank does within its site, across the wide area, and within its site again. The first and the last
/// may be null.
///
/// Across the wide area it posts its sends before its receives, so that no send waits for another site.
struct Stages {
  using Stage = Task (*)(Communicator, CallSegment);

  Stage before;
  Stage across;
  Stage after;
};

/// The stages of an operation that only moves data: neither a reduction nor a barrier.
Stages moving_stages(Collective operation);
Stages reducing_stages(Collective operation);

/// The last stage of several operations: each coordinator broadcasts `out` to its site.
Task bcast_inside(Communicator comm, CallSegment segment);

}  // namespace hopcast
