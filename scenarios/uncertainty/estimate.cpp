// The default interval must cost next to nothing, so it takes each cost's share of the time from the run's
// counts. The busy time of each resource comes first. What is left of the time is waiting for a chain of
// typical messages. Only the interval rests on this estimate, and never a time.

#include <cmath>
#include <numeric>

#include "scenarios/uncertainty/responses.hpp"

namespace hopcast {
namespace {

using Microseconds = ByUnknown<double>;

double sum_of(const Microseconds& parts) {
  return std::accumulate(parts.values.begin(), parts.values.end(), 0.0);
}

/// The messages on one kind of path.
struct Traffic {
  std::int64_t messages;
  Bytes bytes;

  Bytes typical(Bytes otherwise) const { return messages > 0 ? bytes / messages : otherwise; }
  double per(int count) const { return static_cast<double>(messages) / count; }
};

const LogGP& costs_at(const LogGPTable& table, Bytes size, Bytes eager_limit) {
  const Bytes covered = std::min(size, table.ranges.back().up_to.value_or(size));
  return table.at(covered, size > eager_limit ? covered : Bytes());
}

class TimeShares {
 public:
  TimeShares(const Scenario& scenario, const Outcome& outcome, const MachineUse& use)
      : scenario_(scenario), site_(scenario.machine.model.cluster(0)), outcome_(outcome), use_(use) {
    scenario.mpi.nccl ? add_gpus() : add_hosts();
    const double whole = outcome.slowest().microseconds();
    const double chain = sum_of(chain_);
    const double rest = std::max(whole - stated_time().microseconds(), 0.0);
    const double busy = sum_of(busy_);
    // The user states the wide area too, and most of the waiting is for that.
    const double waiting = std::min(std::max(rest - busy, 0.0), outcome.wan_hops > 0 ? 2 * chain : whole);
    const double unhidden = busy > rest ? rest / busy : 1;
    for (const UnknownTraits& cost : uncertain_costs) {
      const double in_chain = chain > 0 ? waiting * chain_[cost.unknown] / chain : 0;
      shares_[cost.unknown] = (unhidden * busy_[cost.unknown] + in_chain) / whole;
    }
    communication_ = {(unhidden * busy + waiting) / whole,
                      std::min(std::ranges::max(busy_.values) / whole, 1.0)};
  }

  double operator[](Unknown cost) const { return shares_[cost]; }
  const CommunicationShare& communication() const { return communication_; }

 private:
  void add_hosts() {
    const bool has_shared_memory = use_.shares_nodes && site_.node.shared_memory;
    const Traffic local =
        has_shared_memory ? Traffic{outcome_.local_messages, outcome_.local_bytes} : Traffic{};
    if (use_.nodes > 1 || (use_.shares_nodes && !has_shared_memory)) {
      add_network({outcome_.messages - local.messages, outcome_.bytes - local.bytes});
    }
    if (has_shared_memory) {
      add_shared_memory(local);
    }
    add_node();
  }

  /// The chain is that of a tree under LL.
  void add_gpus() {
    const Gpu& gpu = *site_.node.gpu;
    const NcclCosts& costs = scenario_.mpi.nccl->costs_of(NcclProtocol::ll);
    const int domains = (use_.nodes - 1) / gpu.domain + 1;
    const Bytes local = domains == 1 ? outcome_.bytes : outcome_.local_bytes;
    const int in_domain = scenario_.ranks / domains;
    const int links =
        scenario_.ranks * (gpu.interconnect == GpuInterconnect::mesh ? std::max(in_domain - 1, 1) : 1);
    const Rate nic =
        slower(site_.loggp.ranges.back().gap_per_byte.value_or(Rate()), site_.link.rate.value_or(Rate()));
    busy_[Unknown::memory] = gpu.pair_rate().time_for(local / links).microseconds();
    busy_[Unknown::bandwidth] =
        nic.time_for((outcome_.bytes - local) /
                     std::min(scenario_.ranks, use_.nodes * scenario_.machine.model.rails))
            .microseconds();
    chain_[Unknown::latency] =
        2 * std::log2(domains) * (site_.loggp.control().latency + costs.proxy).microseconds();
    chain_[Unknown::shared_memory] = (costs.start + gpu.link_latency * (2 * in_domain)).microseconds();
    chain_[domains > 1 ? Unknown::bandwidth : Unknown::memory] =
        (busy_[Unknown::memory] + busy_[Unknown::bandwidth]) / 8;
  }

  void add_network(const Traffic& traffic) {
    const Bytes size = traffic.typical(outcome_.longest);
    const LogGP& costs = costs_at(site_.loggp, size, scenario_.mpi.eager_limit);
    const Rate rate = slower(costs.gap_per_byte.value_or(Rate()), site_.link.rate.value_or(Rate()));
    const int nics =
        use_.nodes * (scenario_.mpi.striping == StripingKind::none ? 1 : scenario_.machine.model.rails);
    const double overheads = (costs.send_cost(size) + costs.receive_cost(size)).microseconds();
    const double streaming = rate.time_for(size).microseconds();
    busy_[Unknown::overhead] = use_.is_lone_pair ? 0 : traffic.per(scenario_.ranks) * overheads;
    busy_[Unknown::bandwidth] = traffic.per(nics) * streaming;
    busy_[Unknown::gap] = use_.is_lone_pair ? 0 : traffic.per(nics) * costs.gap.microseconds();
    const double hops = std::max(std::log2(use_.nodes), 1.0);
    chain_[Unknown::latency] = hops * (costs.latency_for(size).microseconds() + overheads);
    chain_[Unknown::bandwidth] = hops * streaming;
  }

  void add_shared_memory(const Traffic& traffic) {
    const Bytes size = traffic.typical(outcome_.longest);
    const LogGP& costs =
        costs_at(site_.node.shared_memory->loggp, size,
                 scenario_.mpi.shared_memory_eager_limit.value_or(scenario_.mpi.eager_limit));
    const Time on_cores = costs.send_cost(size) + costs.receive_cost(size) + costs.streaming_time(size);
    busy_[Unknown::shared_memory] = traffic.per(scenario_.ranks) * on_cores.microseconds();
    chain_[Unknown::shared_memory] =
        std::log2(1.0 * scenario_.ranks / use_.nodes) * (on_cores + costs.latency).microseconds();
  }

  void add_node() {
    const Node& node = site_.node;
    if (use_.shares_nodes && node.memory_bandwidth) {  // each byte is read and written
      const Bytes moved = outcome_.local_bytes / (std::int64_t{use_.nodes} * node.sockets) * 2;
      const Rate rate =
          moved > node.cache ? *node.memory_bandwidth : node.cache_bandwidth.value_or(*node.memory_bandwidth);
      busy_[Unknown::memory] = rate.time_for(moved).microseconds();
    }
    if (use_.reduces) {  // about half of what a rank receives
      busy_[Unknown::core] =
          time_for(node.reduce, outcome_.bytes / (std::int64_t{2} * scenario_.ranks)).microseconds();
    }
    chain_[Unknown::core] = scenario_.work.workload->is_local() ? 1 : 0;
  }

  /// The time that the user has stated, and that is therefore exact.
  Time stated_time() const {
    const bool is_skewed = scenario_.work.method == Method::once && scenario_.work.workload->feels_skew();
    return outcome_.computation + scenario_.work.workload->serial_computation() +
           (is_skewed ? scenario_.machine.model.noise.skew.scaled(1 - 2.0 / (scenario_.ranks + 1)) : Time());
  }

  const Scenario& scenario_;
  const Site& site_;
  const Outcome& outcome_;
  const MachineUse& use_;
  Microseconds busy_;
  Microseconds chain_;
  ByUnknown<double> shares_;
  CommunicationShare communication_;
};

float lengthened(double by_share) { return static_cast<float>(std::log1p(by_share)); }

Effect either_way(double share, double lower, double higher) {
  return {lengthened(share * (lower - 1)), lengthened(share * (higher - 1))};
}

}  // namespace

ResponseEstimate estimate_responses(const Scenario& scenario, const Outcome& outcome, const MachineUse& use) {
  using enum Unknown;
  const TimeShares shares(scenario, outcome, use);
  const auto factor_of = [&scenario](Unknown cost) { return scenario.uncertainty.factors[cost].value_or(1); };
  Effects responses;
  for (const UnknownTraits& cost : uncertain_costs) {
    responses[cost.unknown] =
        either_way(shares[cost.unknown], 1 / factor_of(cost.unknown), factor_of(cost.unknown));
  }
  responses[background] =
      either_way(shares[latency] + shares[gap] + shares[bandwidth], 1, factor_of(background));
  if (can_matter(library, scenario, use)) {
    // These are about the 10th and 90th percentiles of our other libraries' times, over common calls on 16 to
    // 128 ranks. A closed library is assumed to choose well, so few are faster.
    const bool chooses_well = scenario.mpi.collectives.library->is_closed();
    responses[library] =
        either_way(shares.communication().exposed, chooses_well ? 0.95 : 0.55, chooses_well ? 2 : 1.25);
  }
  // The other facts' effects are assumptions. A taper is taken to slow half of the bytes.
  if (can_matter(topology, scenario, use)) {
    const double taper = std::max(usual_taper * (1 - 1.0 * usual_leaf / use.nodes), 1.0);
    responses[topology].at_high = lengthened(shares[bandwidth] * (taper - 1) / 2 + shares[latency] * 0.15);
  }
  if (can_matter(placement, scenario, use)) {
    responses[placement].at_high = lengthened(shares[bandwidth] * 0.3 + shares[latency] * 0.1);
  }
  return {responses, shares.communication()};
}

}  // namespace hopcast
