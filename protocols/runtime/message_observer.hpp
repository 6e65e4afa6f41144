#pragma once

#include <unordered_map>

#include "protocols/runtime/services.hpp"

namespace hopcast {

/// Reports sends and receives to a run's observers. It is called only if Services::is_watched.
class MessageObserver {
 public:
  explicit MessageObserver(Services& services)
      : services_(services), observers_(services.hardware.watchers) {}

  void sent(const Operation& send, const Message& message, const SendOptions& options);
  void posted(const Operation& receive);
  void matched(const Message& message, const Operation& receive);

 private:
  Services& services_;
  Observers& observers_;
  std::unordered_map<const Message*, Time> sent_at_;  // for the timeline
};

}  // namespace hopcast
