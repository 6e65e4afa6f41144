#pragma once

#include <map>

#include "protocols/collectives/collective.hpp"
#include "scenarios/training/transformer.hpp"

namespace hopcast {

/// How a training job is laid out and run.
struct TrainingSettings {
  int tensor = 1;
  int pipeline = 1;
  int expert = 1;
  std::optional<int> data;
  std::optional<int> batch;
  int micro_batch = 1;
  bool sequence_parallel = true;
  bool sharded_optimiser = true;
  bool overlap = true;
  bool recompute = false;
  int gradient_bytes = 4;

  std::optional<double> flops;
  // Measured times, which replace those from the rate.
  std::optional<Time> layer_forward;
  std::optional<Time> layer_backward;
  std::optional<Time> optimiser;
};

/// What a step's time goes to. The first four are the kinds of parallelism.
enum class StepPart : std::uint8_t { tensor, expert, pipeline, data, bubble };

/// The groups, messages and computation of one step, in the layout of Megatron-LM (Narayanan et al., 2021).
/// Ranks count through the tensor group first, then the data group, then the pipeline. An expert group is a
/// run of a data group.
class StepPlan {
 public:
  /// Each rank is in one group of a kind: of `size` ranks, which lie `stride` apart.
  struct Groups {
    Groups(int ranks, int group_size, int group_stride);

    Communicator of(const Communicator& comm) const;

    int size;
    int stride;
    std::vector<Group> all;
  };
  /// Weights whose gradients are combined together.
  struct Bucket {
    const Groups* groups;
    const Layout* gradients;
    /// The allgather of the new weights; null unless the optimiser is sharded.
    const Layout* weights;
  };
  /// A stage of the pipeline. Times are for one micro-batch.
  struct Stage {
    int layers;
    /// The forward pass of the output layer.
    Time output;
    Time optimiser;
    /// The buckets that are ready after each layer's backward pass, and those that are ready at its end.
    std::vector<Bucket> of_layer;
    std::vector<Bucket> of_rest;
  };
  /// The time of a layer's attention and of its feed-forward network.
  using LayerTimes = std::array<Time, 2>;

  /// `gpu` may be null if the settings give a rate. Throws InputError.
  StepPlan(const Transformer& shape, const TrainingSettings& given, int ranks, const Gpu* gpu);
  StepPlan(const StepPlan&) = delete;
  StepPlan& operator=(const StepPlan&) = delete;
  ~StepPlan() = default;

  const Transformer model;
  const TrainingSettings settings;
  const int data;
  const int micro_batches;
  const Groups tensor_groups, expert_groups, data_groups, expert_data_groups, pipelines;

  const Stage& stage(int index) const { return stages_[index]; }
  const LayerTimes& times(bool is_backward) const { return is_backward ? backward_ : forward_; }
  /// The tensor group's collectives before and after each half of a layer, and the expert group's around the
  /// second half. Each may be null.
  const Layout* before_half(int half) const { return before_half_.at(half); }
  const Layout* after_half(int half) const { return after_half_.at(half); }
  const Layout* among_experts() const { return among_experts_; }
  /// What a rank sends to the next stage for a micro-batch, and the allgather that may follow there.
  Bytes between_stages() const { return activations_ / settings.tensor; }
  const Layout* after_receive() const { return after_receive_; }

  double tokens() const { return 1.0 * micro_batches * data * settings.micro_batch * model.sequence; }
  /// The computation for one micro-batch in all stages but the last.
  Time fill_and_drain() const;
  /// An estimate of the bytes in the fullest GPU.
  double memory() const { return memory_; }

 private:
  const Layout* layout(Collective operation, Bytes size, int ranks, Datatype datatype = Datatype::bfloat16);
  void add_bucket(std::vector<Bucket>& buckets, const Groups& groups, double weights);
  void plan_computation(double flops);
  void plan_stage(int index, double flops, const Gpu* gpu);
  double activation_memory(int layers, int in_flight) const;

  Bytes activations_;
  LayerTimes forward_;
  LayerTimes backward_;
  std::map<std::tuple<Collective, Bytes, int>, Layout> layouts_;
  std::array<const Layout*, 2> before_half_{};
  std::array<const Layout*, 2> after_half_{};
  const Layout* among_experts_ = nullptr;
  const Layout* after_receive_ = nullptr;
  std::vector<Stage> stages_;
  double memory_ = 0;
};

}  // namespace hopcast
