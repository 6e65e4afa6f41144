#pragma once

#include <memory>
#include <vector>

#include "protocols/acknowledgements.hpp"
#include "protocols/match_queue.hpp"
#include "protocols/rendezvous.hpp"
#include "protocols/sequencer.hpp"
#include "protocols/settings.hpp"

namespace hopcast {

struct Mailbox {
  MatchQueue<Operation, Holds::receives> posted;
  MatchQueue<Message, Holds::messages> unexpected;
};

/// Sends and receives for all ranks: it chooses the protocol, carries the envelope, and matches it.
class PointToPoint {
 public:
  PointToPoint(Hardware& hardware, Progress& progress, const MpiSettings& settings);

  void start_send(Operation& send, bool synchronous, int rail);
  void start_receive(Operation& receive);

  const std::vector<Mailbox>& mailboxes() const { return mailboxes_; }

 private:
  void inject(Message& message);
  void arrived(Message& message);
  void noticed(Message& message);
  void matched(Message& message, Operation& receive);
  void received(Operation& receive);

  Hardware& hardware_;
  Pool& pool_;
  Progress& progress_;
  Bytes eager_limit_;
  Sequencer sequencer_;
  std::vector<Mailbox> mailboxes_;
  Acknowledgements acknowledgements_;
  std::unique_ptr<Rendezvous> rendezvous_;
};

}  // namespace hopcast
