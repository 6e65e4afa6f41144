#include "validation/calibration/nccl_calibration.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "scenarios/machine/mpi_parameters.hpp"
#include "sim/process/parallel.hpp"
#include "sim/units/percentile.hpp"
#include "sim/units/units.hpp"
#include "validation/calibration/machine_file.hpp"
#include "validation/readers/nccl_facts.hpp"

namespace hopcast {
namespace {

constexpr int rough_nccl_iterations = 4;
constexpr int fine_nccl_iterations = 12;
/// In the units of `loss`: what a change of the hardware or the version must gain to be believed.
constexpr double believable_gain = 8;

/// The value that most measurements give a key of the column `nccl`, or the column `gpu` itself.
std::optional<std::string> most_common(std::span<const Measurement> measurements, const std::string& key) {
  std::map<std::string, int> counts;
  for (const Measurement& m : measurements) {
    const auto given =
        key == "gpu" ? m.keys : nccl_settings_in(m.keys.contains("nccl") ? m.keys.at("nccl") : "");
    if (given.contains(key)) {
      ++counts[given.at(key)];
    }
  }
  return counts.empty()
             ? std::nullopt
             : std::optional(
                   std::ranges::max_element(counts, {}, &std::pair<const std::string, int>::second)->first);
}

/// What the user knows, and then what the logs say.
Setup with_facts_of_logs(Setup setup, std::span<const Measurement> measurements) {
  if (!setup.gives("machine.preset")) {
    setup.set("machine.preset", "dgx-h100");
    if (!setup.gives("machine.node.gpu")) {
      setup.set("machine.node.gpu", *most_common(measurements, "gpu"));
    }
  } else if (!setup.bare().machine.model.node.gpu) {
    setup.set("machine.node.gpu", *most_common(measurements, "gpu"));
  }
  setup.set("mpi.library", "nccl");
  if (const int most = std::ranges::max(measurements, {}, &Measurement::ranks_per_node).ranks_per_node;
      most > setup.bare().machine.model.node.gpu->per_node) {
    setup.set("machine.node.gpu.per_node", std::to_string(most));
  }
  if (const std::optional<std::string> version = most_common(measurements, "version")) {
    setup.set("mpi.nccl.version", '"' + *version + '"');
  }
  return setup;
}

/// NCCL takes the NIC's rate from the last range, and L from the first.
void give_one_range(Model& model) {
  LogGP range = model.loggp.control();
  range.up_to.reset();
  range.gap_per_byte =
      slower(model.loggp.ranges.back().gap_per_byte.value_or(Rate()), model.link.rate.value_or(Rate()));
  model.loggp.ranges = {range};
}

class NcclFit {
 public:
  explicit NcclFit(CalibrationState& state)
      : state_(state),
        local_(cases_where(state.cases, [](const Case& each) { return !spans_domains(each); })),
        remote_(cases_where(state.cases, spans_domains)) {}

  void run() {
    if (!local_.empty()) {
      state_.effort.on_stage("fitting the GPUs' links and kernels");
      choose_among(interconnects(), gpu_knobs, local_);
      refine(gpu_knobs(state_), local_, fine_nccl_iterations);
    }
    if (!remote_.empty()) {
      state_.effort.on_stage("fitting the network");
      settle_nic_rate();
      start_at_achieved_rate();
      refine(proxy_knobs(state_), remote_, rough_nccl_iterations);
      choose_among(versions(), proxy_knobs, remote_);
      choose_among(switched_off(), proxy_knobs, remote_);
      choose_among(handshakes(), proxy_knobs, remote_);
      choose_among(more_channels(), proxy_knobs, remote_);
      std::vector<FitParameter> all = proxy_knobs(state_);
      std::ranges::for_each(all, [](FitParameter& each) { each.reaches = spans_domains; });
      std::ranges::move(gpu_knobs(state_), std::back_inserter(all));
      refine(all, state_.cases, fine_nccl_iterations);
      learn_stalls(state_, remote_);
    }
    record_outcomes();
  }

 private:
  /// A change to a model that no slope leads to.
  struct Alternative {
    std::string key;
    std::function<void(Model&)> change;
  };

  static bool spans_domains(const Case& each) {
    return each.experiment.nodes > each.scenario.machine.model.node.gpu->domain;
  }

  void refine(const std::vector<FitParameter>& parameters, const Cases& cases, int iterations) {
    state_.adopt(fit(state_.model, parameters, cases, iterations, state_.effort.threads), parameters);
  }

  /// Takes the alternative that fits best, if that is clearly better than the present model.
  void choose_among(std::vector<Alternative> alternatives,
                    std::vector<FitParameter> (*knobs)(const CalibrationState&), const Cases& cases) {
    std::erase_if(alternatives, [this](const Alternative& each) { return state_.known.gives(each.key); });
    const auto attempt = [&](const Alternative& alternative) {
      CalibrationState changed = state_;
      alternative.change(changed.model);
      alternative.change(changed.prior);
      return std::pair(
          fit(changed.model, knobs(changed), cases, rough_nccl_iterations, state_.effort.threads),
          changed.prior);
    };
    if (alternatives.empty()) {
      return;
    }
    auto best = attempt({"", [](Model& /*model*/) {}});
    best.first.cost -= believable_gain;
    const Alternative* chosen = nullptr;
    for (const Alternative& alternative : alternatives) {
      if (auto tried = attempt(alternative); tried.first.cost < best.first.cost) {
        best = std::move(tried);
        chosen = &alternative;
      }
    }
    state_.model = best.first.model;
    state_.prior = best.second;
    if (chosen != nullptr) {
      state_.record(chosen->key, 0);
    }
  }

  /// A log names the GPU, but not how its node joins them. Boards of four have a mesh, and cards only PCIe.
  std::vector<Alternative> interconnects() const {
    const auto joined_by = [](GpuInterconnect interconnect, double links) {
      return Alternative{"machine.node.gpu.interconnect", [interconnect, links](Model& model) {
                           Gpu& gpu = *model.node.gpu;
                           gpu.interconnect = interconnect;
                           gpu.link_rate = gpu.link_rate.scaled(1 / links);
                           gpu.multicast_efficiency = 0;
                           gpu.domain = 1;
                         }};
    };
    std::vector<Alternative> all{joined_by(GpuInterconnect::pcie, 1)};
    const Gpu& gpu = *state_.model.node.gpu;
    if (gpu.interconnect == GpuInterconnect::switched &&
        std::ranges::all_of(state_.cases,
                            [](const Case* each) { return each->experiment.ranks_per_node <= 4; })) {
      all.push_back(joined_by(GpuInterconnect::mesh, 3));
    }
    if (gpu.multicast_efficiency > 0) {
      all.push_back({"mpi.nccl.nvls", [](Model& model) { model.mpi.nccl->nvls = false; }});
    }
    return all;
  }

  /// The last version of each stretch in which NCCL's rules stayed the same.
  std::vector<Alternative> versions() const {
    std::vector<Alternative> all;
    const auto is_logged = [](const Case* each) { return each->states_nccl("version"); };
    for (const int version : {28, 26, 22}) {
      if (!std::ranges::all_of(state_.cases, is_logged)) {
        all.push_back({"mpi.nccl.version", [version](Model& model) { model.mpi.nccl->version = version; }});
      }
    }
    return all;
  }

  /// Sites and network plugins turn these off.
  std::vector<Alternative> switched_off() const {
    std::vector<Alternative> all{
        {"mpi.nccl.allows_ll128", [](Model& model) { model.mpi.nccl->ll128 = false; }}};
    if (state_.model.mpi.nccl->nvls && state_.model.node.gpu->multicast_efficiency > 0) {
      all.push_back({"mpi.nccl.nvls", [](Model& model) { model.mpi.nccl->nvls = false; }});
    }
    return all;
  }

  /// The plugins over libfabric and UCX have a rendezvous, and NCCL's own for InfiniBand has none.
  std::vector<Alternative> handshakes() const {
    std::vector<Alternative> all;
    const bool is_limit_known = state_.known.gives("mpi.nccl.net_eager_limit");
    for (const Bytes limit : is_limit_known
                                 ? std::vector{state_.model.mpi.nccl->net_eager_limit}
                                 : std::vector{kibibytes(2), kibibytes(4), kibibytes(8), kibibytes(16)}) {
      all.push_back({"mpi.nccl.handshake", [limit](Model& model) {
                       model.mpi.nccl->net_eager_limit = limit;
                       model.mpi.nccl->handshake = microseconds(8);
                     }});
    }
    return all;
  }

  /// Sites often raise NCCL_MIN_NCHANNELS, and NCCL itself doubles the channels on some nodes.
  static std::vector<Alternative> more_channels() {
    std::vector<Alternative> all;
    for (const int count : {4, 8}) {
      all.push_back({"mpi.nccl.channels_per_path",
                     [count](Model& model) { model.mpi.nccl->channels_per_path = count; }});
    }
    return all;
  }

  /// The longest message of each series.
  Cases longest_cases() const {
    std::map<Experiment, const Case*> longest;
    for (const Case* each : remote_) {
      const Case*& known = longest[each->experiment.series()];
      known = known == nullptr || each->experiment.size > known->experiment.size ? each : known;
    }
    Cases cases;
    std::ranges::transform(longest, std::back_inserter(cases), [](const auto& each) { return each.second; });
    return cases_where(cases, [](const Case& each) { return each.experiment.size >= mebibytes(16); });
  }

  /// NCCL plans by the NIC's nominal rate. A preset's stands unless the measurements outrun it; without a
  /// preset it is the lowest usual one that they do not outrun.
  void settle_nic_rate() {
    const Cases longest = longest_cases();
    const auto at_rate = [](Model model, Rate rate) {
      model.link.rate = model.loggp.ranges.back().gap_per_byte = rate;
      return model;
    };
    const auto suffices = [&](const Model& model) {
      return std::ranges::all_of(longest, [&](const Case* each) {
        return each->simulate(model).time(Statistic::mean) < 1.15 * each->time_us();
      });
    };
    if (longest.empty() || state_.known.gives("machine.link.rate") || state_.known.gives("machine.loggp.G") ||
        (state_.known.gives("machine.preset") && suffices(state_.model))) {
      return;
    }
    for (const double gigabits : {10, 25, 50, 100, 200, 400, 800}) {
      const Rate rate = Rate::from_bytes_per_second(gigabits * 1e9 / 8);
      Model model = at_rate(state_.model, rate);
      model.node.gpu->pcie_rate = faster(model.node.gpu->pcie_rate, rate.scaled(1.04));
      if (suffices(model)) {
        if (state_.known.gives("machine.preset")) {
          state_.notes.push_back(fmt::format(
              "the measurements outrun the preset's NICs, so machine.link.rate is {}Gb/s", gigabits));
        }
        state_.model = model;
        state_.prior = at_rate(state_.prior, rate);
        return;
      }
    }
  }

  /// No slope leads G away from the link's own rate. So the fit starts where the NIC limits the longest
  /// calls.
  void start_at_achieved_rate() {
    std::vector<double> ratios;
    for (const Case* each : longest_cases()) {
      ratios.push_back(each->simulate(state_.model).time(Statistic::mean) / each->time_us());
    }
    if (!ratios.empty() && !state_.known.gives("machine.loggp.G")) {
      Rate& rate = *state_.model.loggp.ranges.back().gap_per_byte;
      rate = rate.scaled(std::min(std::ranges::max(ratios), 0.97));
    }
  }

  void record_outcomes() {
    std::vector<Prediction> predictions(state_.cases.size());
    in_parallel(predictions.size(), state_.effort.threads,
                [&](std::size_t index) { predictions[index] = state_.cases[index]->simulate(state_.model); });
    std::vector<double> errors;
    for (const Case* each : state_.cases) {
      const Prediction& own = predictions[errors.size()];
      errors.push_back(std::abs(own.time(each->observations.back().statistic) / each->time_us() - 1));
      state_.outcomes[each] = {errors.back(), own.algorithm};
    }
    state_.misfit = percentile(errors, 0.9);
  }

  CalibrationState& state_;
  Cases local_;
  Cases remote_;
};

}  // namespace

Calibration calibrate_nccl(CalibrationState& state, std::span<const Measurement> measurements) {
  const Setup setup = with_facts_of_logs(state.known, measurements);
  Scenario bare = setup.bare();
  bare.mpi.collectives.library = library_named(bare.library);
  bare.mpi.nccl = bare.mpi.nccl.value_or(NcclSettings());
  const Machine& machine = bare.machine.model;
  state.library = bare.library;
  state.model = {machine.loggp, machine.link, machine.node, bare.mpi};
  give_one_range(state.model);
  state.prior = state.model;

  const std::deque<Case> cases = make_cases(setup, measurements);
  std::ranges::transform(cases, std::back_inserter(state.cases), [](const Case& each) { return &each; });
  state.rails = cases.front().scenario.machine.model.rails;
  if (!state.known.gives("machine.rails")) {
    state.notes.push_back(fmt::format(
        "a node is taken to have {} NICs, one for each GPU; if it has not, give --set machine.rails=N",
        state.rails));
  }
  NcclFit(state).run();
  bare.machine.model.link = state.model.link;
  return write_up(state, std::move(bare));
}

}  // namespace hopcast
