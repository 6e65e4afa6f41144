#pragma once

#include "protocols/acknowledgements.hpp"
#include "protocols/rendezvous.hpp"

namespace hopcast {

/// The receiver pulls the data with an RDMA read, and answers with a FIN.
///
/// It pays one overhead to post the read, and one to reap the completion and send the FIN. The sender's NIC
/// serves the read alone. No core touches the bytes, so O does not apply.
class ReadRendezvous final : public Rendezvous {
 public:
  ReadRendezvous(Hardware& hardware, Progress& progress, Acknowledgements& acknowledgements)
      : hardware_(hardware), progress_(progress), acknowledgements_(acknowledgements) {}

  void start(Message& message) override;

 private:
  const LogGP& costs(const Message& message) const;
  void read_posted(Message& message);
  void read_requested(Message& message);
  void data_arrived(Message& message);
  void data_noticed(Message& message);

  Hardware& hardware_;
  Progress& progress_;
  Acknowledgements& acknowledgements_;
};

}  // namespace hopcast
