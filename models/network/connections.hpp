#pragma once

#include <unordered_map>

#include "models/network/routes.hpp"
#include "sim/kernel/fifo.hpp"

namespace hopcast {

/// Reliable connections, on each of which transfers leave one after another.
///
/// Under TCP they also arrive in order, and a connection has at most a window unacknowledged. Between sites,
/// two ranks have one window for their connections on all rails. Acknowledgements take the latency and wait
/// in the queues of the way back, but take no bandwidth; slow start and loss are left out. Under adaptive
/// routing, a long transfer goes in parts that are routed one by one.
class Connections {
 public:
  Connections(Simulator& simulator, const Machine& machine, Routes& routes, Engine& engine);

  void send(const Transfer& transfer, Action delivered);
  /// See NetworkEngine::blocks. A socket holds a window.
  bool blocks(RankId source, RankId destination, Action room);

 private:
  struct Writer {
    /// It goes on when this many bytes of its connection have been acknowledged.
    Bytes needs;
    Action room;
    Writer* next = nullptr;
  };
  struct Queued {
    Transfer transfer;
    Action delivered;
    Bytes unsent;
    Bytes part_size;
    int lanes = 1;  // parts that may be leaving at once
    int parts_in_flight = 0;
    bool started = false;  // so that an empty transfer is sent once
    Queued* next = nullptr;

    bool all_sent() const { return started && unsent == Bytes(); }
  };
  struct Connection {
    std::uint64_t key;
    std::optional<Bytes> window;  // under TCP
    int rail = 0;
    int rails = 1;  // whose connections share the window
    Fifo<Queued> queue;
    /// Under TCP, the transfers that have left and are not yet delivered.
    Fifo<Queued> on_the_way;
    Fifo<Writer> writers;
    // Totals since it was last idle.
    Bytes given;
    Bytes sent;
    Bytes arrived;
    Bytes acknowledged;
    /// The share of its way that the latest part spent on the wire, and not in queues.
    double share_on_wire = 1;
    int departing = 0;
    int parts = 0;  // that still refer to it
  };
  struct Part {
    Connection* connection;
    Queued* whole;
    Bytes size;
    Time latency;
    Time started;
  };

  /// Visits the others that share its window, from the next rail on.
  void for_each_sibling(const Connection& connection, const auto& visit);
  /// What is left of the window after `bytes_of` each connection that shares it.
  Bytes window_less(const Connection& connection, const auto& bytes_of);
  void advance(Connection& connection);
  void start_part(Connection& connection, Queued& queued, Bytes size);
  void departed(Connection& connection);
  void arrived(Part& part);
  void deliver(Queued& whole);
  void acknowledged(Part& part);
  void forget_if_idle(const Connection& connection);

  Simulator& simulator_;
  const Machine& machine_;
  Routes& routes_;
  Engine& engine_;
  std::unordered_map<std::uint64_t, Connection> connections_;
};

}  // namespace hopcast
