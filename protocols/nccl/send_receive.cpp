// The numbers of channels and the chunks follow addP2pToPlan in NCCL's src/enqueue.cc.

#include "protocols/nccl/send_receive.hpp"

namespace hopcast {
namespace {

constexpr Bytes network_chunk = kibibytes(128);
constexpr Bytes nvlink_chunk = kibibytes(512);
/// Within a node, LL carries up to so much on each channel.
constexpr Bytes most_by_ll = kibibytes(16);
// The long steps of a send. The network shares its links among flows, and the GPUs' links only step by step.
constexpr int long_network_steps = 3;
constexpr int long_link_steps = 10;

int channels_of_send(const NcclTopology& topology, Bytes size, Bytes chunk) {
  const auto [least, most] = topology.channels_per_peer();
  const bool is_local = topology.node_count() == 1;
  auto channels =
      static_cast<int>(std::clamp<std::int64_t>(size.in_whole(chunk / (is_local ? 8 : 2)), 1, least));
  while (size / channels > chunk * (is_local ? 32 : 1) && 2 * channels <= most) {
    channels *= 2;
  }
  return channels;
}

}  // namespace

Bytes NcclTransport::eager_limit(RankId /*source*/) const { return network_chunk * nccl_slots; }

void NcclTransport::prepare(Message& message, const SendOptions& options) {
  const NcclTopology& topology = topology_of_(message.envelope.context);
  const int from = topology.group().rank_of(message.source).value();
  const int to = topology.group().rank_of(message.destination).value();
  const bool crosses = topology.place_of(from).node != topology.place_of(to).node;
  Bytes chunk = topology.node_count() == 1 && topology.gpu().interconnect != GpuInterconnect::pcie
                    ? nvlink_chunk
                    : network_chunk;
  const int channels = channels_of_send(topology, message.size, chunk);
  const bool by_ll = !crosses && from != to && message.size <= most_by_ll * channels;
  if (crosses && message.size < chunk * nccl_slots) {
    chunk = chunk / (message.size < chunk ? 4 : 2);
  }

  Exchange& exchange = exchanges_[&message];
  exchange.lane = {&devices_, by_ll ? NcclProtocol::ll : NcclProtocol::simple, channels};
  exchange.lane.window = exchange.pipeline
                             .emplace(exchange.lane, message.size, chunk * channels,
                                      crosses ? long_network_steps : long_link_steps)
                             .window();
  exchange.connection.emplace(exchange.lane, topology, from, to, options.rail.value_or(topology.rail_of(to)));
  const bool fits = message.size <= chunk * channels * nccl_slots;
  message.protocol = fits && !options.synchronous ? Protocol::eager : Protocol::rendezvous;
}

void NcclTransport::send(Message& message) {
  devices_.simulator().after(Time(), arrival(message));
  devices_.simulator().spawn_at_once(run_end(message, true));
}

void NcclTransport::receive(Message& message) { devices_.simulator().spawn_at_once(run_end(message, false)); }

/// A kernel gives half of its threads to its sends, and half to its receives. The checker follows the message
/// as a whole, and so sees no step.
Task NcclTransport::run_end(Message& message, bool sends) {
  Exchange& exchange = exchanges_.at(&message);
  const RankId rank = sends ? message.source : message.destination;
  const Time launch = sends ? devices_.launch(rank, true) : devices_.simulator().now();
  co_await devices_.until(launch + exchange.lane.costs().start, Cause::overhead);

  const std::array connection{sends ? &*exchange.connection : &exchange.connection->open()};
  ThreadBlock block(exchange.lane, rank, 0.5);
  if (message.protocol == Protocol::rendezvous) {
    block.wait_for_receivers();
  }
  for (std::int64_t index = 0; index < exchange.pipeline->steps(); ++index) {
    NcclStep step = exchange.pipeline->step(index);
    (sends ? step.to : step.from) = connection;
    step.is_checked = false;
    co_await block.run(step);
  }
  co_await block.finish();

  Operation& operation = *std::exchange(sends ? message.send : message.receive, nullptr);
  if (--exchange.open_ends == 0) {
    exchanges_.erase(&message);
    services().pool.recycle(message);
  }
  complete(operation, services().pool);
}

}  // namespace hopcast
