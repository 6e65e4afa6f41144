#pragma once

#include <map>

#include "protocols/runtime/communicator.hpp"
#include "protocols/runtime/services.hpp"

namespace hopcast {

/// QsNet's hardware broadcast and barrier. The switches combine the members' ready signals, so one control
/// message reaches the root, from the last of them. Then the root's NIC multicasts.
class HardwareMulticast {
 public:
  explicit HardwareMulticast(Services& services) : services_(services), hardware_(services.hardware) {}

  /// Enters a rank into the multicast. `done` runs when every member has the root's `data`.
  void attend(const Communicator& comm, int root, const Slice& data, Action done);

 private:
  using Key = std::pair<std::uint32_t, RankId>;
  struct Round {
    Key key;
    Slice data;
    std::vector<RankId> members;  // without the root
    std::vector<Slice> buffers;
    std::vector<Action> waiting;
    int missing = 2;  // the root's entry, and the others' ready signal
  };

  void ready(Round& round);
  void end(Round& round);

  Services& services_;
  Hardware& hardware_;
  std::map<Key, Round> rounds_;
};

}  // namespace hopcast
