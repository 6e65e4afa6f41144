#pragma once

#include "protocols/nccl/devices.hpp"
#include "protocols/nccl/protocol.hpp"
#include "protocols/nccl/topology.hpp"

namespace hopcast {

class ThreadBlock;

/// Channels that take the same path at the same time, and are simulated as one.
struct NcclLane {
  NcclDevices* devices;
  NcclProtocol protocol = NcclProtocol::simple;
  int channels = 1;
  /// How many steps a sender may be ahead of its receiver.
  int window = nccl_slots;
  /// Where the lane's traffic is noted; null for nowhere.
  NcclTraffic* traffic = nullptr;
  Bytes element{1};

  const NcclCosts& costs() const { return devices->settings().costs_of(protocol); }
  /// Books a link, and returns when `size` bytes have crossed it.
  Time carry(GpuLinks::Id link, Bytes size) const;
};

/// What a step hands to a connection.
struct NcclShipment {
  Bytes size;
  /// How many chunks of each channel it stands for.
  std::int64_t chunks = 1;
  /// The block has written its first chunk, and its last.
  Time first_written;
  Time written;
  /// How many times it pays each latency; see NcclStep.
  std::int64_t latencies = 1;
  /// For the critical path: what the block has done until then.
  Causes work{};
};

/// A queue of slots from a thread block on one GPU to one on another. The receiver returns a credit for each.
class NcclConnection {
 public:
  enum class Kind : std::uint8_t {
    local,      ///< Within one GPU
    link,       ///< The sender stores over the GPUs' links
    network,    ///< The sender stores beside a NIC, and a proxy thread posts an RDMA write
    pulled,     ///< The sender stores in its own memory, and the receiver has the switch reduce that
    multicast,  ///< The sender stores once, and the switch copies that to each receiver
  };

  /// Joins two ranks of the topology by the way that there is between them. Over the network, the data enters
  /// on `rail`. With PXN it also leaves on that, from the GPU that owns it.
  NcclConnection(const NcclLane& lane, const NcclTopology& topology, int from, int to, int rail);
  /// Joins two ranks through the GPUs' switch.
  NcclConnection(const NcclLane& lane, RankId from, RankId to, Kind kind);

  Kind kind() const { return kind_; }
  RankId from() const { return from_; }
  RankId to() const { return to_; }
  Bytes carried() const { return carried_; }
  /// That of a long message and its credit.
  Time round_trip() const {
    return latency_ + way_back_ + (kind_ == Kind::network ? lane_.devices->settings().handshake : Time());
  }

  /// Says that the receiver's kernel has started.
  NcclConnection& open();

  // Each of these two returns a time if it is known yet. Otherwise `waiter` is woken when that may have
  // changed.

  /// When the next step has a slot to send into.
  std::optional<Time> has_room(bool needs_receiver, ThreadBlock& waiter);
  /// When the data of the next step has arrived, or with `runs_ahead`, that of the step before.
  std::optional<Time> has_data(bool runs_ahead, ThreadBlock& waiter);

  /// Books the links that the sender's stores cross, and returns when they have.
  Time store(Bytes on_wire) const;
  void send(const NcclShipment& shipment);
  /// Takes the next step's data, and frees the slots that `has_data` waited for as of `done`.
  void receive(bool runs_ahead, Time done);

  /// For the checker: the slot that the next step sends into, or receives from.
  Slice slot_to_fill(Bytes size);
  Slice slot_to_empty() const { return memory_.at(received_ % lane_.window); }

 private:
  struct Slot {
    /// When the data has arrived, and later when the sender learns that it has been taken.
    Time time;
    bool is_on_its_way = false;
    Bytes on_wire;
    std::int64_t chunks = 1;
    Time added_latency;
  };

  Slot& slot(std::int64_t step) { return slots_.at(step % nccl_slots); }
  void choose_rails(const NcclTopology& topology, int from, int rail);
  void post(Slot& sent);
  void arrive(Slot& sent);

  const NcclLane& lane_;
  RankId from_;
  RankId to_;
  Kind kind_;
  bool is_open_ = false;
  /// The GPU in whose memory the data waits for the NIC.
  RankId relay_;
  std::optional<GpuLinks::Path> path_;
  Transfer transfer_{};
  Time latency_;
  Time way_back_;
  std::int64_t sent_ = 0;
  std::int64_t received_ = 0;
  std::int64_t freed_ = 0;
  Bytes carried_;
  ThreadBlock* waiting_sender_ = nullptr;
  ThreadBlock* waiting_receiver_ = nullptr;
  std::array<Slot, nccl_slots> slots_;
  std::vector<Slice> memory_;  // under the checker, what each slot holds
};

}  // namespace hopcast
