#pragma once

#include <coroutine>

#include "protocols/nccl/connection.hpp"

namespace hopcast {

using NcclConnections = std::vector<NcclConnection*>;

/// One of NCCL's primitives: it combines what it receives with its `source`, and both keeps that as its
/// `result` and sends it on. Any of the four may be absent.
///
/// One step may stand for many chunks in a row, so that the cost of a simulation does not grow with the size.
/// It then takes all their time, in one of two ways. Where a rank waits for each chunk before it sends the
/// next, as around a ring, the step pays each latency as often. In a pipeline it `runs_ahead`: its first
/// chunk moves on while the others still arrive, so it waits only for the step before it. A pipeline's first
/// and last steps are single chunks, and do not run ahead.
struct NcclStep {
  std::span<NcclConnection* const> from;
  std::optional<Slice> source;
  std::optional<Slice> result;
  std::span<NcclConnection* const> to;
  Bytes size;
  std::int64_t chunks = 1;
  bool runs_ahead = false;
  /// Each connection has its own part of the data, as in a scatter or a gather.
  bool is_split = false;
  /// For data in several pieces: `source` and `result` are the first, and each next lies `stride` further,
  /// around the buffer `within`.
  int pieces = 1;
  Bytes stride;
  Slice within;
  /// The checker follows its data.
  bool is_checked = true;
};

/// The threads that run a lane's steps on one GPU, one step after another.
class ThreadBlock {
 public:
  /// It has `share` of the threads of each channel's block.
  ThreadBlock(const NcclLane& lane, RankId rank, double share = 1);
  ThreadBlock(const ThreadBlock&) = delete;
  ThreadBlock& operator=(const ThreadBlock&) = delete;
  ~ThreadBlock() = default;

  /// Awaits the start of a step. It waits for its data, for room to send, and for the step before.
  auto run(const NcclStep& step) {
    struct Start {
      ThreadBlock& block;

      bool await_ready() const { return block.try_to_start(); }
      void await_suspend(std::coroutine_handle<> task) const { block.task_ = task; }
      void await_resume() const {}
    };
    step_ = step;
    return Start{*this};
  }
  /// Awaits the end of the steps so far.
  auto finish() const { return lane_.devices->until(free_at_, Cause::bandwidth); }
  /// When the latest step has written its first chunk.
  Time first_written() const { return first_written_; }

  /// From now on it sends nothing until its receivers' kernels have started.
  void wait_for_receivers() { needs_receivers_ = true; }
  /// Something that it waits for has become known; `known` is why that takes time.
  void wake(const Causes& known);

 private:
  std::optional<Time> earliest_start();
  bool try_to_start();
  void start_and_resume();
  void start();
  Bytes part_for(std::size_t index, std::size_t count) const;
  Time cross_links() const;
  void show_checker(DataObserver& observer) const;

  const NcclLane& lane_;
  RankId rank_;
  Rate rate_;
  bool needs_receivers_ = false;
  NcclStep step_;
  Time free_at_;
  Time first_written_;
  Causes work_{};
  std::coroutine_handle<> task_;
};

}  // namespace hopcast
