#include "protocols/runtime/message_observer.hpp"

namespace hopcast {

void MessageObserver::sent(const Operation& send, const Message& message, const SendOptions& options) {
  if (services_.observer != nullptr) {
    services_.observer->sent(send, message);
  }
  if (services_.crossings && !options.is_control) {
    services_.crossings->sent(message);
  }
  if (observers_.trail && !options.needs_progress) {
    observers_.trail->program_acts();
  }
  if (observers_.log) {
    sent_at_[&message] = services_.hardware.simulator.now();
  }
}

void MessageObserver::posted(const Operation& receive) {
  if (services_.observer != nullptr) {
    services_.observer->posted(receive);
  }
  if (observers_.trail) {
    observers_.trail->posts_receive(receive.owner);
  }
}

void MessageObserver::matched(const Message& message, const Operation& receive) {
  if (services_.observer != nullptr) {
    services_.observer->matched(message, receive);
  }
  if (services_.crossings) {
    services_.crossings->matched(message);
  }
  if (observers_.log) {
    observers_.log->add(Timeline::Message{
        message.source, message.destination, message.envelope.tag, message.protocol == Protocol::rendezvous,
        message.size, sent_at_.extract(&message).mapped(), services_.hardware.simulator.now()});
  }
}

}  // namespace hopcast
