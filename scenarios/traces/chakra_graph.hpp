#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <set>

#include "protocols/collectives/call.hpp"

namespace hopcast {

/// One rank's Chakra trace: its work, and the order that this must keep.
struct ChakraGraph {
  /// The most streams, on the CPU and the GPU together.
  static constexpr int most_streams = 128;

  enum class Kind : std::uint8_t {
    timed,    ///< Computation that takes its recorded time
    counted,  ///< Computation of which only the flops and the bytes are known
    send,
    receive,
    collective,
  };
  /// A trace may have tens of millions.
  struct Node {
    /// A time in microseconds; or the flops; or the index of a Call.
    union {
      std::uint32_t microseconds = 0;
      float flops;
      std::uint32_t call;
    };
    float bytes = 0;
    /// Where its successors end in `successors`.
    std::uint32_t successors_end = 0;
    std::uint8_t stream = 0;
    Kind kind = Kind::timed;
    bool is_on_cpu = false;
  };
  struct Call {
    /// The size of the input.
    Bytes size;
    /// A collective's index in `groups`, or a message's other rank.
    int group_or_peer = 0;
    std::uint32_t tag = 0;
    Collective operation = Collective::barrier;
  };

  std::deque<Node> nodes;
  std::vector<std::uint32_t> successors;
  std::deque<Call> calls;
  int streams = 0;
  bool counts_flops = false;
  /// The names of the groups that its collectives use, and the members of those that it describes.
  std::vector<std::string> groups;
  std::map<std::string, std::vector<int>> described_groups;
  /// The first call that lacks what a replay needs; all such take their recorded time.
  std::string unreplayable;
  std::set<std::string> notes;

  std::span<const std::uint32_t> successors_of(std::size_t node) const {
    const std::uint32_t first = node == 0 ? 0 : nodes[node - 1].successors_end;
    return std::span(successors).subspan(first, nodes[node].successors_end - first);
  }
  /// For each node, how many it waits for.
  std::vector<std::uint32_t> predecessor_counts() const;
};

/// Reads the file as a stream, whether it is gzipped or not. Throws InputError, naming the file and the node.
ChakraGraph read_chakra_graph(const std::filesystem::path& file);

}  // namespace hopcast
