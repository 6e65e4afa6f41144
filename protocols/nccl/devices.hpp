#pragma once

#include <map>

#include "models/machine/hardware.hpp"
#include "protocols/nccl/settings.hpp"
#include "protocols/runtime/services.hpp"

namespace hopcast {

/// All that one kernel has put on the GPUs' links and on the network.
struct NcclTraffic {
  std::map<GpuLinks::Id, Bytes> on_links;
  /// By Transfer::connection.
  std::map<std::uint64_t, Transfer> on_network;
};

/// What NCCL's kernels share in a run: the GPUs' links, and each GPU's proxy thread and queue of launches.
class NcclDevices {
 public:
  explicit NcclDevices(Services& services)
      : services_(services),
        proxies_(services.hardware.machine.ranks()),
        enqueued_(services.hardware.machine.ranks()) {
    services.hardware.gpu_links.emplace(machine());
  }

  Services& services() const { return services_; }
  Simulator& simulator() const { return services_.hardware.simulator; }
  const Machine& machine() const { return services_.hardware.machine; }
  const NcclSettings& settings() const { return *services_.settings.nccl; }
  GpuLinks& links() const { return *services_.hardware.gpu_links; }
  SharedResource& proxy(RankId rank) { return proxies_[rank]; }

  /// When the rank's next kernel can be launched. The host runs ahead of the GPU, so only calls that follow
  /// each other closely wait for it. A `grouped` call shares the launch of another at the same instant.
  Time launch(RankId rank, bool grouped) {
    Launch& last = enqueued_[rank];
    if (const Time now = simulator().now(); !grouped || last.called != now) {
      const Time interval = links().gpu_of(rank).enqueue * settings().gpus_per_thread;
      last = {now, last.called == Time::max() ? now : std::max(now, last.launched + interval)};
    }
    return last.launched;
  }

  /// Runs `action` at `time`. On a critical path the wait goes to the `known` causes first.
  void at(Time time, Action action, const Causes& known, Cause otherwise) const {
    std::optional<CriticalPathTracker>& tracker = services_.hardware.watchers.trail;
    simulator().at(std::max(time, simulator().now()),
                   tracker ? tracker->after(known, otherwise, action) : action);
  }
  auto until(Time time, Cause cause) const {
    return Until{[this, time, cause](Action resume) { at(time, resume, {}, cause); }};
  }

  /// For the checker: memory that nothing else uses.
  Slice reserve(Bytes size) { return {in_library, std::exchange(reserved_, reserved_ + size), size}; }

 private:
  /// No collective's buffer has so high a number.
  static constexpr auto in_library = static_cast<Buffer>(65534);

  struct Launch {
    Time called = Time::max();
    Time launched;
  };

  Services& services_;
  std::vector<SharedResource> proxies_;
  std::vector<Launch> enqueued_;
  Bytes reserved_;
};

}  // namespace hopcast
