#include "protocols/nccl/connection.hpp"

#include "protocols/nccl/thread_block.hpp"

namespace hopcast {
namespace {

void wake(ThreadBlock*& waiter, const Causes& known = {}) {
  if (ThreadBlock* block = std::exchange(waiter, nullptr)) {
    block->wake(known);
  }
}

}  // namespace

Time NcclLane::carry(GpuLinks::Id link, Bytes size) const {
  if (traffic != nullptr) {
    traffic->on_links[link] += size;
  }
  return devices->links().carry(link, size, devices->simulator().now());
}

NcclConnection::NcclConnection(const NcclLane& lane, RankId from, RankId to, Kind kind)
    : lane_(lane), from_(from), to_(to), kind_(kind), relay_(from) {
  latency_ = way_back_ = kind == Kind::local ? Time() : lane.devices->links().gpu_of(from).link_latency;
}

NcclConnection::NcclConnection(const NcclLane& lane, const NcclTopology& topology, int from, int to, int rail)
    : NcclConnection(lane, topology.group()[from], topology.group()[to],
                     from == to ? Kind::local : Kind::link) {
  if (topology.place_of(from).node != topology.place_of(to).node) {
    kind_ = Kind::network;
    choose_rails(topology, from, rail);
    way_back_ = lane.devices->services().hardware.network.way_back(transfer_);
    latency_ = way_back_ + lane.costs().proxy;
  }
  if (const RankId next = kind_ == Kind::network ? relay_ : to_; next != from_) {
    path_ = lane.devices->links().between(from_, next);
  }
}

/// Where the rails are separate networks, the data can only leave on the receiver's rail.
void NcclConnection::choose_rails(const NcclTopology& topology, int from, int rail) {
  const Machine& machine = lane_.devices->machine();
  const std::shared_ptr<const Fabric>& fabric = machine.cluster_of(from_).fabric;
  const bool can_cross = fabric && fabric->planes() == 1 && !machine.crosses_sites(from_, to_);
  const bool has_pxn = lane_.devices->settings().pxn &&
                       topology.gpu().interconnect != GpuInterconnect::pcie && topology.can_relay();
  transfer_ = {.source = from_, .destination = to_, .rail = rail, .phase = Phase::write, .is_bare = true};
  const std::optional<int> owner = topology.owner_of(rail, from);
  if (topology.rail_of(from) == rail || owner == from) {
    return;
  }
  if (owner && (has_pxn || !can_cross)) {
    relay_ = topology.group()[*owner];
  } else if (can_cross) {
    transfer_.rail = topology.rail_of(from);
    transfer_.arrival_rail = static_cast<std::int8_t>(rail);
  }
}

NcclConnection& NcclConnection::open() {
  is_open_ = true;
  wake(waiting_sender_);
  return *this;
}

std::optional<Time> NcclConnection::has_room(bool needs_receiver, ThreadBlock& waiter) {
  if (sent_ - freed_ >= lane_.window || (needs_receiver && !is_open_)) {
    waiting_sender_ = &waiter;
    return std::nullopt;
  }
  return sent_ < lane_.window ? Time() : slot(sent_ - lane_.window).time;
}

std::optional<Time> NcclConnection::has_data(bool runs_ahead, ThreadBlock& waiter) {
  Time latest;
  for (std::int64_t step = freed_; step < received_ + (runs_ahead ? 0 : 1); ++step) {
    if (step >= sent_ || slot(step).is_on_its_way) {
      waiting_receiver_ = &waiter;
      return std::nullopt;
    }
    latest = std::max(latest, slot(step).time);
  }
  return latest;
}

Time NcclConnection::store(Bytes on_wire) const {
  if (!path_) {
    return {};
  }
  const Time left = lane_.carry(path_->leaving, on_wire);
  return path_->entering == path_->leaving ? left : std::max(left, lane_.carry(path_->entering, on_wire));
}

void NcclConnection::send(const NcclShipment& shipment) {
  carried_ += shipment.size;
  Slot& sent = slot(sent_++);
  sent = {shipment.written + latency_ * shipment.latencies};
  if (kind_ != Kind::network) {
    wake(waiting_receiver_, shipment.work);
    return;
  }
  sent.is_on_its_way = true;
  sent.on_wire = shipment.size.scaled(traits_of(lane_.protocol).expansion);
  sent.chunks = shipment.chunks * lane_.channels;
  const NcclSettings& settings = lane_.devices->settings();
  const Time handshake = sent.on_wire > settings.net_eager_limit * sent.chunks ? settings.handshake : Time();
  sent.added_latency = (latency_ + handshake) * (shipment.latencies - 1);
  sent.time += handshake * shipment.latencies;
  lane_.devices->at(shipment.first_written + lane_.costs().proxy + handshake,
                    Action::of<&NcclConnection::post>(this, sent), shipment.work, Cause::overhead);
}

/// The proxy, the two PCIe links and the network all work at once, so the slowest of them sets the arrival.
void NcclConnection::post(Slot& sent) {
  NcclDevices& devices = *lane_.devices;
  const NcclSettings& settings = devices.settings();
  Time on_proxy = settings.proxy_gap * sent.chunks;
  if (lane_.protocol == NcclProtocol::ll) {
    on_proxy += settings.ll_proxy_rate.time_for(sent.on_wire);
  }
  if (!devices.machine().has_rdma(from_, to_)) {
    on_proxy +=
        devices.services().loggp(from_).at(sent.on_wire / sent.chunks).send_cost(sent.on_wire / sent.chunks) *
        sent.chunks;
  }
  // The gap follows a message, and does not delay the first.
  const Time posted = devices.proxy(relay_).book(devices.simulator().now(), on_proxy) - settings.proxy_gap;
  const Time read = std::max({posted, lane_.carry(devices.links().to_nic(relay_), sent.on_wire),
                              lane_.carry(devices.links().from_nic(to_), sent.on_wire)});
  sent.time = std::max(sent.time, read + way_back_ + sent.added_latency);

  Transfer transfer = transfer_;
  transfer.size = sent.on_wire;
  if (lane_.traffic != nullptr) {
    lane_.traffic->on_network.try_emplace(transfer.connection(), transfer_).first->second.size +=
        transfer.size;
  }
  devices.services().hardware.network.send(transfer, Action::of<&NcclConnection::arrive>(this, sent));
}

void NcclConnection::arrive(Slot& sent) {
  sent.is_on_its_way = false;
  sent.time = std::max(sent.time, lane_.devices->simulator().now() + sent.added_latency);
  wake(waiting_receiver_);
}

void NcclConnection::receive(bool runs_ahead, Time done) {
  ++received_;
  while (freed_ < received_ - (runs_ahead ? 1 : 0)) {
    slot(freed_++).time = done + way_back_;
  }
  wake(waiting_sender_);
}

Slice NcclConnection::slot_to_fill(Bytes size) {
  memory_.resize(lane_.window);
  return memory_[sent_ % lane_.window] = lane_.devices->reserve(size);
}

}  // namespace hopcast
