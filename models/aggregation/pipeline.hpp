#pragma once

#include "models/machine/hardware.hpp"

namespace hopcast {

/// One collective's way up a tree and down again. The data goes in fragments: a stage passes one on when it
/// has it from all its inputs, and the root turns it back.
///
/// It leaves out the switches' buffers: an input that is early waits in the switch, and holds nothing up.
class AggregationPipeline {
 public:
  /// The bytes that a member sends and receives. A branch carries the sum below it, but at most the total.
  struct Load {
    Bytes up;
    Bytes down;
  };
  struct Terms {
    Bytes total;
    int fragments = 1;
    /// The fragments are one stream. Otherwise each is an operation, and a message of its own.
    bool streams = false;
    /// The root locks the group's streaming trees before it answers.
    bool locks = false;
  };

  /// A stream's number of fragments: enough that storing each at every stage adds only about 3%.
  static int stream_fragments(Bytes total, const RailTree& tree, const Cluster& cluster);

  AggregationPipeline(Hardware& hardware, const TreeGroup& group, const RailTree& tree,
                      std::span<const Load> loads, Terms terms);
  AggregationPipeline(const AggregationPipeline&) = delete;
  AggregationPipeline& operator=(const AggregationPipeline&) = delete;
  ~AggregationPipeline() = default;

  const RailTree& tree() const { return tree_; }
  int fragments() const { return terms_.fragments; }
  Load fragment(int member, int index) const;

  /// Gives that many more of a member's fragments to its NIC.
  void post(int member, int count);
  int received(int member) const { return down_[member].delivered; }
  /// Runs `done` once the member has received `count` fragments. It must have fewer now.
  void await(int member, int count, Action done) { waits_[member] = {count, done}; }

 private:
  /// One direction of a branch. Counts are of fragments.
  struct Channel {
    Route route;
    Bytes size;
    int branch = 0;
    bool is_up = false;
    int given = 0;
    int sent = 0;
    int delivered = 0;
    bool is_sending = false;
  };
  struct Stage {
    std::vector<int> inputs;
    /// For each fragment, how many inputs have brought it.
    std::vector<int> arrivals;
    int combined = 0;
    Time free_at;
  };
  using Step = void (AggregationPipeline::*)(Channel&, int);
  struct Batch {
    Step step;
    Channel* channel;
    int count;
  };

  Bytes size_of(const Channel& channel, int first, int end) const;
  FlowCosts costs_of(const Channel& channel, Bytes size, bool last) const;
  Time stage_latency() const { return terms_.streams ? model_.streaming->latency : model_.latency; }
  Action later(Step step, Channel& channel, int count);
  void take(Batch& batch);

  void give(Channel& channel, int count);
  void departed(Channel& channel);
  void deliver(Channel& channel, int count);
  void combine(int stage, int first, int end);
  void answer(Channel& root, int count);
  void spread(Channel& channel, int count);

  Hardware& hardware_;
  const TreeGroup& group_;
  const RailTree& tree_;
  const InNetwork& model_;
  Terms terms_;
  std::vector<Channel> up_;
  std::vector<Channel> down_;
  std::vector<Stage> stages_;
  std::vector<std::pair<int, Action>> waits_;
};

}  // namespace hopcast
