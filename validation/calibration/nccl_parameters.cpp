#include <fmt/format.h>

#include "validation/calibration/nccl_calibration.hpp"

namespace hopcast {
namespace {

/// Collects parameters whose prior is the present model's value.
class NcclKnobs {
 public:
  explicit NcclKnobs(const CalibrationState& state) : state_(state) {}

  /// A time may be from 1/`spread` to `spread` times its prior.
  void add_time(const std::string& key, const std::function<Time&(Model&)>& place, double spread) {
    add({.key = key,
         .get = [place](Model& model) { return place(model).microseconds(); },
         .set = [place](Model& model, double value) { place(model) = Time::rounded(value * 1e6); },
         .negligible = 0.05},
        1 / spread, spread);
  }
  /// A fit adjusts costs, so it takes the inverse of a speed. That may be so many times `slower` or `faster`.
  void add_rate(const std::string& key, const std::function<Rate&(Model&)>& place, double slower,
                double faster) {
    add({.key = key,
         .get = [place](Model& model) { return place(model).picoseconds_per_byte(); },
         .set = [place](Model& model,
                        double value) { place(model) = Rate::from_picoseconds_per_byte(value); },
         .negligible = 1e-3},
        1 / faster, slower);
  }
  void add_efficiency(const std::string& key, double Gpu::* member, double slower, double faster) {
    if (*state_.model.node.gpu.*member > 0) {
      add({.key = key,
           .get = [member](Model& model) { return 1 / (*model.node.gpu.*member); },
           .set = [member](Model& model, double value) { *model.node.gpu.*member = 1 / value; },
           .negligible = 1e-3},
          1 / faster, slower);
    }
  }

  std::vector<FitParameter> take() { return std::move(all_); }

 private:
  void add(FitParameter parameter, double lowest, double highest) {
    if (!state_.known.gives(parameter.key)) {
      Model prior = state_.prior;
      parameter.expected = parameter.get(prior);
      parameter.lowest = parameter.expected * lowest;
      parameter.highest = parameter.expected * highest;
      all_.push_back(std::move(parameter));
    }
  }

  const CalibrationState& state_;
  std::vector<FitParameter> all_;
};

void add_cost(NcclKnobs& knobs, NcclProtocol protocol, const char* name, Time NcclCosts::* member,
              double spread) {
  knobs.add_time(
      fmt::format("mpi.nccl.{}.{}", name_of(protocol), name),
      [protocol, member](Model& m) -> Time& {
        return m.mpi.nccl->costs.at(static_cast<std::size_t>(protocol)).*member;
      },
      spread);
}

}  // namespace

std::vector<FitParameter> gpu_knobs(const CalibrationState& state) {
  using enum NcclProtocol;
  NcclKnobs knobs(state);
  knobs.add_efficiency("machine.node.gpu.link_efficiency", &Gpu::link_efficiency, 20, 2.5);
  knobs.add_efficiency("machine.node.gpu.multicast_efficiency", &Gpu::multicast_efficiency, 2, 1.3);
  knobs.add_rate(
      "machine.node.gpu.block_rate", [](Model& m) -> Rate& { return m.node.gpu->block_rate; }, 4, 2);
  knobs.add_time(
      "machine.node.gpu.link_latency", [](Model& m) -> Time& { return m.node.gpu->link_latency; }, 4);
  knobs.add_time("machine.node.gpu.enqueue", [](Model& m) -> Time& { return m.node.gpu->enqueue; }, 4);
  for (const NcclProtocol protocol : {ll, ll128, simple}) {
    add_cost(knobs, protocol, "start", &NcclCosts::start, 5);
    if (protocol != ll) {
      add_cost(knobs, protocol, "step", &NcclCosts::step, 4);
    }
  }
  return knobs.take();
}

std::vector<FitParameter> proxy_knobs(const CalibrationState& state) {
  using enum NcclProtocol;
  NcclKnobs knobs(state);
  knobs.add_rate(
      "machine.loggp.G", [](Model& m) -> Rate& { return *m.loggp.ranges.back().gap_per_byte; }, 100, 1);
  if (state.prior.mpi.nccl->handshake > Time()) {
    knobs.add_time("mpi.nccl.handshake", [](Model& m) -> Time& { return m.mpi.nccl->handshake; }, 10);
  }
  // Posting a write takes a core at most a few microseconds. A longer gap would only hide a stall.
  knobs.add_time("mpi.nccl.proxy_gap", [](Model& m) -> Time& { return m.mpi.nccl->proxy_gap; }, 4);
  knobs.add_rate("mpi.nccl.ll_proxy_rate", [](Model& m) -> Rate& { return m.mpi.nccl->ll_proxy_rate; }, 4, 4);
  for (const NcclProtocol protocol : {ll, ll128, simple}) {
    add_cost(knobs, protocol, "proxy", &NcclCosts::proxy, 30);
  }
  return knobs.take();
}

}  // namespace hopcast
