#pragma once

#include <unordered_map>
#include <vector>

#include "protocols/matching/match_queue.hpp"
#include "protocols/matching/sequencer.hpp"
#include "protocols/rendezvous/copy.hpp"
#include "protocols/rendezvous/read.hpp"
#include "protocols/rendezvous/rendezvous.hpp"
#include "protocols/rendezvous/speculation.hpp"
#include "protocols/rendezvous/write.hpp"
#include "protocols/runtime/message_observer.hpp"
#include "protocols/transports/eager_fragments.hpp"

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
  /// It completes when a message that matches has no receive. A rank has one at a time.
  void start_probe(Operation& probe);

  const std::vector<Mailbox>& mailboxes() const { return mailboxes_; }

 private:
  /// A direct write, until each of its stripes is acknowledged.
  struct Write {
    Operation* send;
    std::size_t stripes;
  };

  Protocol protocol_for(const Message& message, const SendOptions& options) const;
  /// At `rank`, which is either end.
  const LogGPTable& loggp(const Message& message, RankId rank) const {
    return message.local ? hardware_.loggp(message.source, message.destination) : services_.loggp(rank);
  }
  Work work_for(const Message& message, RankId rank, Time LogGP::* overhead) const;
  Time tail_of(const Message& message) const;
  void run_tail(Message& message, Time tail);
  Bytes above_eager_limit(const Message& message) const {
    return services_.above_eager_limit(message.source, message.destination, message.size, message.local);
  }
  bool uses_rdma(const Message& message) const {
    return !message.local && !message.by_tcp && services_.settings.rendezvous != RendezvousKind::copy;
  }
  Rendezvous& rendezvous_for(const Message& message);

  void inject(Message& message);
  void inject_stripes(Message& message);
  void stripe_arrived(Message& message);
  void stripe_acknowledged(Write& write);
  void arrived(Message& message);
  void noticed(Message& message);
  void answer_probe(const Message& message);
  void add_copies(const Message& message, const Operation& receive, Work& work) const;
  void matched(Message& message, Operation& receive);
  void deliver(Message& message, const Work& work);
  void fragments_received(Message& message) { deliver(message, {}); }
  void finish(Operation& operation);

  Services& services_;
  Hardware& hardware_;
  Pool& pool_;
  Sequencer sequencer_;
  std::vector<Mailbox> mailboxes_;
  std::unordered_map<RankId, Operation*> probes_;
  MessageObserver watch_;
  EagerFragments fragments_;
  CopyRendezvous copies_;
  ReadRendezvous reads_;
  WriteRendezvous writes_;
  std::optional<Speculation> speculation_;
  /// Up to this size, between any two ranks.
  Bytes always_eager_;
  bool polls_on_post_;
  bool has_tails_;
};

}  // namespace hopcast
