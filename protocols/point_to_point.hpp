#pragma once

#include <memory>
#include <vector>

#include "protocols/eager_fragments.hpp"
#include "protocols/match_queue.hpp"
#include "protocols/rendezvous.hpp"
#include "protocols/sequencer.hpp"
#include "protocols/speculation.hpp"
#include "protocols/write_rendezvous.hpp"

namespace hopcast {

struct Mailbox {
  MatchQueue<Operation, Holds::receives> posted;
  MatchQueue<Message, Holds::messages> unexpected;
};

/// Sends and receives for all ranks: it chooses the protocol, carries the envelope, and matches it.
class PointToPoint {
 public:
  explicit PointToPoint(Services& services);

  void start_send(Operation& send, const SendOptions& options);
  void start_receive(Operation& receive);

  const std::vector<Mailbox>& mailboxes() const { return mailboxes_; }

 private:
  /// A direct write, until each of its stripes is acknowledged.
  struct Write {
    Operation* send;
    std::size_t stripes;
  };

  Protocol protocol_for(const Message& message, const SendOptions& options) const;
  const LogGPTable& loggp(const Message& message) const {
    return message.local ? hardware_.loggp(message.source, message.destination) : hardware_.machine.loggp;
  }
  Work work_for(const Message& message, Time LogGP::* overhead) const;

  void inject(Message& message);
  void inject_stripes(Message& message);
  void stripe_arrived(Message& message);
  void stripe_acknowledged(Write& write);
  void arrived(Message& message);
  void noticed(Message& message);
  void add_copies(const Message& message, const Operation& receive, Work& work) const;
  void matched(Message& message, Operation& receive);
  void deliver(Message& message, Work work);
  void fragments_received(Message& message) { deliver(message, {}); }
  void finish(Operation& operation);

  Services& services_;
  Hardware& hardware_;
  Pool& pool_;
  Sequencer sequencer_;
  std::vector<Mailbox> mailboxes_;
  EagerFragments fragments_;
  std::unique_ptr<Rendezvous> rendezvous_;
  std::optional<Speculation> speculation_;
  WriteRendezvous speculative_writes_;
  bool polls_on_post_;
};

}  // namespace hopcast
