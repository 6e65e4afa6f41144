#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <string>

#include "sim/units/quantities.hpp"

namespace hopcast {

struct Mailbox;

/// Thrown when ranks wait and nothing is left that could wake them. The message says who waits for whom.
class Deadlock : public std::runtime_error {
 public:
  struct Send {
    Bytes size;
    bool local;  ///< It goes through shared memory
    int source;
    int destination;
  };

  /// `others` describe the ranks that wait for something other than a message.
  Deadlock(std::span<const Mailbox> mailboxes, std::span<const std::string> others);
  explicit Deadlock(const std::string& message, std::optional<Send> longest_rendezvous = {})
      : std::runtime_error(message), longest_rendezvous_(longest_rendezvous) {}

  /// The longest of the sends that wait because they are above the eager limit.
  std::optional<Send> longest_rendezvous() const { return longest_rendezvous_; }

 private:
  std::optional<Send> longest_rendezvous_;
};

/// Throws InputError if a finished program has left a message or a receive unmatched.
void refuse_unmatched(std::span<const Mailbox> mailboxes);

}  // namespace hopcast
