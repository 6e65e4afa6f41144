#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "protocols/runtime/communicator.hpp"

namespace hopcast {

class RmaChannel;
struct Services;
struct WindowState;

/// The windows of a world. Each is made when first asked for, at no cost.
class Windows {
 public:
  explicit Windows(Services& services);
  Windows(const Windows&) = delete;
  Windows& operator=(const Windows&) = delete;
  ~Windows();

  bool empty() const { return windows_.empty(); }
  RmaChannel& carrier() { return *channel_; }
  WindowState& at(const Context& context, int number);

  /// Throws InputError if the rank is in an epoch.
  void check_closed(RankId rank) const;
  /// A line for each rank that is in a synchronisation call.
  std::vector<std::string> waits() const;

 private:
  struct Entry {
    const Group* group;
    std::unique_ptr<WindowState> state;
  };

  std::unique_ptr<RmaChannel> channel_;
  std::map<std::pair<std::uint32_t, int>, Entry> windows_;  // by context and number
};

}  // namespace hopcast
