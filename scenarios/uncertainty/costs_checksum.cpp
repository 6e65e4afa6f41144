#include "scenarios/uncertainty/costs_checksum.hpp"

#include <bit>

#include "scenarios/format/scenario.hpp"

namespace hopcast {
namespace {

class Checksum {
 public:
  template <class... Values>
  void add_all(const Values&... values) {
    (add(values), ...);
  }
  int value() const { return static_cast<int>(sum_ >> 33); }

 private:
  template <class T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
  void add(T number) {
    sum_ = mix_bits(sum_ + static_cast<std::uint64_t>(number) + 1);
  }
  void add(Time time) { add(time.count()); }
  void add(Bytes size) { add(size.count()); }
  /// As a float, so that writing the rate out and reading it back changes nothing.
  void add(Rate rate) { add(std::bit_cast<std::uint32_t>(static_cast<float>(rate.picoseconds_per_byte()))); }
  void add(const CoreRate& range) { add_all(range.up_to, range.rate); }
  void add(const Bus& bus) { add_all(bus.rate, bus.shared, bus.duplex); }
  void add(const LogGP& range) {
    add_all(range.up_to, range.latency, range.send_overhead, range.receive_overhead, range.gap,
            range.gap_per_byte, range.overhead_per_byte, range.latency_per_byte);
  }
  void add(const SharedMemory& memory) {
    add_all(memory.loggp.ranges, memory.cross_socket.ranges, memory.single_copy);
  }
  template <class T>
  void add(const std::optional<T>& value) {
    value ? add(*value) : add(0);
  }
  template <class T>
  void add(const std::vector<T>& values) {
    std::ranges::for_each(values, [this](const T& value) { this->add(value); });
  }

  std::uint64_t sum_ = 0;
};

}  // namespace

int costs_checksum(const Scenario& scenario) {
  const Site& site = scenario.machine.model.cluster(0);
  const Node& node = site.node;
  const MpiSettings& mpi = scenario.mpi;
  Checksum sum;
  sum.add_all(site.loggp.ranges, site.link.rate, site.transport, scenario.machine.rails.value_or(1));
  sum.add_all(node.shared_memory, node.memory_bandwidth, node.cache_bandwidth, node.cache, node.copy,
              node.reduce, node.bus, node.socket_link, node.registration.has_value());
  sum.add_all(mpi.eager_limit, mpi.shared_memory_eager_limit, mpi.nonblocking_eager_limit, mpi.rendezvous,
              mpi.striping, mpi.progress, mpi.collectives.corrections.size());
  if (const std::optional<Gpu>& gpu = node.gpu; gpu && mpi.nccl) {
    sum.add_all(gpu->generation, gpu->interconnect, gpu->link_rate.scaled(gpu->link_efficiency),
                gpu->link_latency, gpu->domain, gpu->pcie_rate, gpu->block_rate);
    for (const NcclCosts& costs : mpi.nccl->costs) {
      sum.add_all(costs.start, costs.step, costs.proxy);
    }
  }
  return sum.value();
}

}  // namespace hopcast
