#pragma once

#include "protocols/nccl/kernel.hpp"

namespace hopcast {

/// What a communicator's first few runs of one collective have shown.
struct NcclSample {
  /// So many are simulated step by step. A benchmark's loop has no more.
  static constexpr int wanted = 3;

  int runs = 0;
  /// Of the fastest run: the time from the last rank's launch to each rank's end.
  std::vector<Time> after_last_launch;
  NcclTraffic traffic;
  std::vector<NcclKernel::Sent> sent;
};

/// A later run of such a collective. When the last rank has launched it, the sample's traffic crosses each
/// link and connection in one piece, so it still contends with other traffic. A rank ends when that has
/// arrived, but no sooner than in the sample.
class NcclReplay {
 public:
  NcclReplay(NcclDevices& devices, const NcclSample& sample) : devices_(devices), sample_(sample) {}

  auto join(int rank) {
    return Until{[this, rank](Action resume) { add(rank, resume); }};
  }

 private:
  void add(int rank, Action resume);
  void arrived();

  NcclDevices& devices_;
  const NcclSample& sample_;
  std::vector<std::pair<int, Action>> waiting_;
  Time start_;
  Time links_end_;
  std::size_t on_their_way_ = 0;
};

}  // namespace hopcast
