#include <numeric>

#include "scenarios/format/limits.hpp"
#include "scenarios/training/step_runner.hpp"
#include "scenarios/workloads/workload.hpp"

namespace hopcast {
namespace {

class Training final : public Workload {
 public:
  Parameters parameters() override {
    const Limits<int> ranks{1, most_ranks};
    TrainingSettings& s = settings_;
    Parameters members = model_.parameters();
    members.insert(
        members.end(),
        {value("batch", s.batch, "Sequences in one step of the whole job", {{1, 1 << 30}}).required(),
         value("micro_batch", s.micro_batch, "Sequences that pass through a pipeline together",
               {{1, 1 << 20}}),
         value("tensor", s.tensor, "GPUs that share each layer's matrices", ranks),
         value("pipeline", s.pipeline, "Stages that share the layers", ranks),
         value("data", s.data, "Copies of the model; by default as many as the ranks hold", ranks),
         value("expert", s.expert, "How many of those copies share one set of experts", ranks),
         value("sequence_parallel", s.sequence_parallel,
               "A tensor group uses an allgather and a reduce-scatter in place of each allreduce"),
         value("sharded_optimiser", s.sharded_optimiser,
               "Each copy updates only its part of the weights, as in ZeRO-1"),
         value("overlap", s.overlap, "A layer's gradients are combined while the backward pass goes on"),
         value("recompute", s.recompute,
               "The backward pass repeats each layer's forward pass, to save memory"),
         value("gradient_bytes", s.gradient_bytes, "The size of a gradient as it is combined: 2 or 4",
               {{2, 4}}),
         value("flops", s.flops, "What a GPU achieves while it computes; by default half of its peak",
               {{1, 1e18}}),
         value("layer_forward", s.layer_forward,
               "In place of the rate: one GPU's computation for a micro-batch in one layer's forward pass"),
         value("layer_backward", s.layer_backward, "The same backward; by default twice as long"),
         value("optimiser", s.optimiser,
               "One GPU's update of its weights; by default from its memory bandwidth")});
    return members;
  }

  WorkloadRequirements load(FileCache& /*files*/) override {
    if (!settings_.data) {
      return {};
    }
    const double ranks = 1.0 * settings_.tensor * settings_.pipeline * *settings_.data;
    if (ranks > most_ranks) {
      throw InputError(fmt::format("workload: {:.0f} ranks are past the limit of {}", ranks, most_ranks));
    }
    return {.ranks = static_cast<int>(ranks)};
  }

  void prepare(const Job& job) override {
    if (settings_.gradient_bytes == 3) {
      throw InputError("gradient_bytes is 2 or 4");
    }
    gpu_ = common_gpu(job);
    plan_.emplace(model_.shape(), settings_, job.ranks, gpu_ ? &*gpu_ : nullptr);
  }

  Task run(Communicator& comm) const override { return run_step(*plan_, comm); }
  Time serial_computation() const override { return plan_->fill_and_drain(); }
  bool can_repeat() const override { return false; }

  /// The parts are means over the ranks, and add up to the step. A rank that has ended is idle.
  void report(const Outcome& outcome, Result& result) const override {
    const auto ranks = static_cast<double>(outcome.finished.size());
    const auto mean_of = [&](StepPart part) {
      const auto index = static_cast<std::size_t>(part);
      return std::accumulate(outcome.in_calls.begin(), outcome.in_calls.end(), 0.0,
                             [&](double sum, const std::vector<Time>& own) {
                               return sum + (index < own.size() ? own[index].microseconds() / ranks : 0);
                             });
    };
    StepTimes& step =
        result.step.emplace(StepTimes{.tensor_us = mean_of(StepPart::tensor),
                                      .expert_us = mean_of(StepPart::expert),
                                      .pipeline_us = mean_of(StepPart::pipeline),
                                      .data_us = mean_of(StepPart::data),
                                      .bubble_us = mean_of(StepPart::bubble),
                                      .tokens_per_second = plan_->tokens() / result.time_us * 1e6,
                                      .memory = Bytes(std::llround(std::min(plan_->memory(), 1e18)))});
    double& at_end = settings_.pipeline > 1 ? step.bubble_us : step.data_us;
    for (const Time finished : outcome.finished) {
      at_end += (result.time_us - finished.microseconds()) / ranks;
    }
    step.compute_us =
        result.time_us - step.tensor_us - step.expert_us - step.pipeline_us - step.data_us - step.bubble_us;
    result.communication_share =
        (step.tensor_us + step.expert_us + step.pipeline_us + step.data_us) / result.time_us;
    if (!settings_.flops && !settings_.layer_forward) {
      result.notes.push_back(
          fmt::format("a GPU is assumed to compute at {:.0f} Tflop/s, half of its peak, in any layout; the "
                      "interval takes that "
                      "as exact. Set workload.flops, or workload.layer_forward",
                      gpu_->flops / 2e12));
    }
    if (gpu_) {
      step.fits = step.memory <= gpu_->memory;
    }
    if (step.fits == false) {
      result.notes.push_back(
          fmt::format("a layout whose fits_in_memory is false probably needs more than a GPU's {}",
                      readable_size(gpu_->memory)));
    }
  }

 private:
  TransformerKeys model_;
  TrainingSettings settings_;
  std::optional<Gpu> gpu_;
  std::optional<StepPlan> plan_;
};

}  // namespace

std::unique_ptr<Workload> make_training() { return std::make_unique<Training>(); }

}  // namespace hopcast
