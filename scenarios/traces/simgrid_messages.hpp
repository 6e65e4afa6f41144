#pragma once

#include <map>
#include <set>

#include "scenarios/traces/simgrid_line.hpp"

namespace hopcast {

/// A send or a receive, as a line of SimGrid's has it.
struct SimgridTransfer {
  // Values of `peer` that are no rank.
  static constexpr int any_peer = -1;
  static constexpr int no_peer = -2;
  /// SimGrid writes MPI_ANY_SOURCE and MPI_PROC_NULL alike in an irecv, and no source in a Start.
  static constexpr int any_or_no_peer = -3;
  // Values of `tag` that are no tag. A sendRecv has an unrecorded one.
  static constexpr int wildcard_tag = -1;
  static constexpr int unrecorded_tag = -2;

  bool receives = false;
  int peer = 0;
  int tag = 0;
  std::int64_t size = 0;
  /// TraceStep's flags.
  std::uint8_t flags = 0;
};

/// Takes the rest of the line if `action`, in lower case, sends or receives. Otherwise returns nothing.
std::vector<SimgridTransfer> read_simgrid_transfers(std::string_view action, SimgridLine& words, int rank);

/// Infers the sources and tags that a trace leaves out, from the rule that each message is received once.
class SimgridEnvelopes {
 public:
  /// Call for every transfer, in the order of its rank's lines, and then call `infer`.
  void count(int rank, const SimgridTransfer& transfer);
  void infer();

  /// Whether a receive from `any_or_no_peer` gets a message. Throws InputError if the trace cannot tell.
  bool is_wildcard(int rank, int tag) const;
  /// Whether this transfer may be the other end of a sendRecv, so that its tag must be ignored.
  bool meets_sendrecv(int rank, const SimgridTransfer& transfer) const;

 private:
  /// One end of a message with a tag.
  struct End {
    /// How many ends without a tag come before it, between the same two ranks and on the same side.
    std::uint32_t untagged_before;
    bool blocks;
  };
  struct Ends {
    std::vector<End> sends, receives;
  };
  struct Channel {
    std::map<int, Ends> by_tag;
    std::uint32_t untagged_sends = 0, untagged_receives = 0;
  };
  struct Balance {
    /// The messages less the receives that surely get one.
    std::int64_t spare = 0;
    /// The receives from `any_or_no_peer`.
    std::int64_t doubtful = 0;
    bool has_any_source = false;
  };
  /// The messages to one rank.
  struct Inbox {
    std::map<int, Channel> by_source;
    std::map<int, Balance> by_tag;
    /// By tag, whether the doubtful receives get messages. A tag is absent if only some of its receives do.
    std::map<int, bool> wildcards;
    /// Each source and tag that meets a sendRecv. The source `any_peer` stands for all.
    std::set<std::pair<int, int>> merged;
  };

  static void infer_sources(Inbox& inbox);
  static void infer_tags(Inbox& inbox);
  static bool pair_off(const Ends& ends);

  std::map<int, Inbox> inboxes_;
};

}  // namespace hopcast
