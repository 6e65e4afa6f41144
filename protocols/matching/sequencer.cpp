#include "protocols/matching/sequencer.hpp"

namespace hopcast {
namespace {

std::uint64_t pair_of(const Message& message) {
  return static_cast<std::uint64_t>(message.source) << 32 | static_cast<std::uint64_t>(message.destination);
}

}  // namespace

void Sequencer::chain(Sender& sender, Message& message) {
  Message* predecessor = sender.newest;
  if (predecessor == nullptr || predecessor->destination != message.destination) {
    const auto earlier = others_.extract(pair_of(message));
    predecessor = earlier ? earlier.mapped() : nullptr;
    sender.others -= earlier ? 1 : 0;
    if (sender.newest != nullptr) {
      others_.emplace(pair_of(*sender.newest), sender.newest);
      ++sender.others;
    }
  }
  if (predecessor != nullptr) {
    predecessor->successor = &message;
    message.held = true;
  }
}

void Sequencer::forget_other(Sender& sender, const Message& message) {
  others_.erase(pair_of(message));
  --sender.others;
}

}  // namespace hopcast
