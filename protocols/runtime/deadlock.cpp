#include "protocols/runtime/deadlock.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "protocols/runtime/point_to_point.hpp"
#include "sim/units/error.hpp"

namespace hopcast {
namespace {

constexpr std::size_t most_lines = 16;

/// A receive without a message, or a message without a receive.
struct Unmatched {
  const Operation* receive = nullptr;
  const Message* message = nullptr;

  RankId rank() const { return receive != nullptr ? receive->owner : message->source; }
  bool waits() const {
    return receive != nullptr || message->protocol == Protocol::acknowledged ||
           message->protocol == Protocol::rendezvous;
  }
};

std::vector<Unmatched> unmatched(std::span<const Mailbox> mailboxes) {
  std::vector<Unmatched> all;
  for (const Mailbox& mailbox : mailboxes) {
    const auto first = std::ssize(all);
    mailbox.posted.for_each([&](const Operation& receive) { all.push_back({.receive = &receive}); });
    std::ranges::sort(all.begin() + first, all.end(), {}, [](const Unmatched& u) {
      return std::tuple(u.receive->peer, u.receive->envelope.tag, u.receive->data.size);
    });
    mailbox.unexpected.for_each([&](const Message& message) { all.push_back({.message = &message}); });
  }
  std::ranges::stable_sort(all, {}, [](const Unmatched& u) { return std::pair(!u.waits(), u.rank()); });
  return all;
}

std::string describe(const Unmatched& item) {
  if (const Operation* receive = item.receive) {
    return fmt::format(
        "rank {} waits to receive {} B from {} with {}", receive->owner, receive->data.size.count(),
        receive->peer == any_source ? "any rank" : fmt::format("rank {}", receive->peer),
        receive->envelope.tag == any_tag ? "any tag" : fmt::format("tag {}", receive->envelope.tag));
  }
  const Message& message = *item.message;
  return fmt::format("rank {} {} {} B to rank {} with tag {}{}, which no posted receive matches",
                     message.source, item.waits() ? "waits to send" : "has sent", message.size.count(),
                     message.destination, message.envelope.tag,
                     message.protocol == Protocol::acknowledged ? " (synchronous)" : "");
}

std::string describe(std::string_view heading, const std::vector<Unmatched>& unmatched,
                     std::span<const std::string> others = {}) {
  const std::size_t all = others.size() + unmatched.size();
  std::string text(heading);
  for (std::size_t line = 0; line < std::min(all, most_lines); ++line) {
    text += "\n  " + (line < others.size() ? others[line] : describe(unmatched[line - others.size()]));
  }
  return all > most_lines ? fmt::format("{}\n  and {} more", text, all - most_lines) : text;
}

}  // namespace

Deadlock::Deadlock(std::span<const Mailbox> mailboxes, std::span<const std::string> others)
    : std::runtime_error(describe("deadlock: no rank can go on", unmatched(mailboxes), others)) {
  for (const Mailbox& mailbox : mailboxes) {
    mailbox.unexpected.for_each([this](const Message& message) {
      if (message.protocol == Protocol::rendezvous &&
          (!longest_rendezvous_ || message.size > longest_rendezvous_->size)) {
        longest_rendezvous_ = {message.size, message.local, message.source, message.destination};
      }
    });
  }
}

void refuse_unmatched(std::span<const Mailbox> mailboxes) {
  if (const std::vector<Unmatched> left = unmatched(mailboxes); !left.empty()) {
    throw InputError(describe("every rank has ended, but not every message was received", left));
  }
}

}  // namespace hopcast
