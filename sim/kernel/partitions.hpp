#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <vector>

#include "sim/kernel/hub.hpp"
#include "sim/kernel/node_block.hpp"

namespace hopcast {

/// Runs a divided simulation, window by window (a conservative scheme, like Nicol's YAWNS).
///
/// A window is at most half the lookahead. While the nodes run one window, the hub runs the window before,
/// whose calls are all known. What it schedules for a node then falls in the window after, or later. So in
/// each step all partitions are independent, and the number of threads cannot change a result.
class Partitions {
 public:
  /// `lookahead` must be at least 2 ps.
  Partitions(Pool& pool, int nodes, int blocks, Time lookahead, bool is_large);

  Hub& hub() { return hub_; }
  std::deque<NodeBlock>& blocks() { return blocks_; }
  NodeBlock& block_of(int node) { return blocks_[node >> block_bits_]; }

  /// Runs until no event is left. It calls `report` with the time between steps, every few thousand events.
  /// If events throw, it rethrows the error of the lowest partition.
  void run(int threads, const std::function<void(Time)>& report);

 private:
  std::int64_t next_window();
  /// Lists the partitions that have work in a step, and returns about how many events that is.
  std::size_t prepare(std::int64_t window);
  void run_partition(int index, std::int64_t window);

  Pool& pool_;
  int window_bits_;
  int block_bits_;
  std::deque<NodeBlock> blocks_;
  std::vector<int> busy_;  // 0 is the hub, and block b is b + 1
  std::vector<std::exception_ptr> errors_;
  Hub hub_;
};

}  // namespace hopcast
