#include "scenarios/training/step_plan.hpp"

#include "scenarios/workloads/workload.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

/// Weights and activations have 16 bits.
constexpr int number_bytes = 2;
/// Adam keeps a copy of each weight and two moments, in 32 bits.
constexpr int optimiser_bytes = 12;
constexpr int logit_bytes = 4;
constexpr std::int64_t most_passes = 200'000'000;

void check_divides(std::string_view what, std::int64_t divisor, std::string_view whole, std::int64_t count) {
  if (count % divisor != 0) {
    throw InputError(fmt::format("{} ({}) does not divide {} ({})", what, divisor, whole, count));
  }
}

int data_parallelism(const Transformer& model, const TrainingSettings& settings, int ranks) {
  const std::int64_t replica = std::int64_t{settings.tensor} * settings.pipeline;
  check_divides("tensor x pipeline", replica, "the number of ranks", ranks);
  const auto data = static_cast<int>(ranks / replica);
  if (settings.data.value_or(data) != data) {
    throw InputError(fmt::format("tensor x pipeline x data is {}, but the job has {}; leave data out",
                                 replica * *settings.data, counted(ranks, "rank")));
  }
  check_divides("tensor", settings.tensor, "heads", model.heads);
  check_divides("expert", settings.expert, "experts", model.experts);
  check_divides("expert", settings.expert, "data", data);
  if (settings.pipeline > model.layers) {
    throw InputError(fmt::format("pipeline is {}, but the model has {}", settings.pipeline,
                                 counted(model.layers, "layer")));
  }
  return data;
}

int micro_batches_of(const Transformer& model, const TrainingSettings& settings, int data) {
  const std::int64_t at_once = std::int64_t{data} * settings.micro_batch;
  check_divides("data x micro_batch", at_once, "batch", *settings.batch);
  const auto count = static_cast<int>(*settings.batch / at_once);
  if (const double passes = 1.0 * count * data * settings.tensor * model.layers; passes > most_passes) {
    throw InputError(fmt::format(
        "a step has {:.0f} passes of a micro-batch through a layer on a GPU, which is past the limit "
        "of {}; lower batch, or raise micro_batch",
        passes, most_passes));
  }
  return count;
}

Time time_for_flops(double count, double rate) { return Time::rounded(count / rate * 1e12); }

}  // namespace

StepPlan::Groups::Groups(int ranks, int group_size, int group_stride)
    : size(group_size), stride(group_stride) {
  for (int index = 0; size > 1 && index < ranks / size; ++index) {
    all.push_back(Group::range(index / stride * stride * size + index % stride, size, stride));
  }
}

Communicator StepPlan::Groups::of(const Communicator& comm) const {
  return size == 1 ? comm : comm.split(all, comm.rank() / (stride * size) * stride + comm.rank() % stride);
}

StepPlan::StepPlan(const Transformer& shape, const TrainingSettings& given, int ranks, const Gpu* gpu)
    : model(shape),
      settings(given),
      data(data_parallelism(shape, given, ranks)),
      micro_batches(micro_batches_of(shape, given, data)),
      tensor_groups(ranks, given.tensor, 1),
      expert_groups(ranks, given.expert, given.tensor),
      data_groups(ranks, data, given.tensor),
      expert_data_groups(ranks, data / given.expert, given.tensor * given.expert),
      pipelines(ranks, given.pipeline, given.tensor * data),
      activations_(checked_message(1.0 * given.micro_batch * shape.sequence * shape.hidden * number_bytes)) {
  using enum Collective;
  const int tensor = settings.tensor;
  const Bytes part = activations_ / tensor;
  for (const int half : {0, 1}) {
    // Once the tokens have gone to their experts, there is a copy for each.
    const int copies = half == 1 && settings.expert > 1 ? model.top_k : 1;
    before_half_.at(half) = settings.sequence_parallel ? layout(allgather, part * copies, tensor) : nullptr;
    after_half_.at(half) = settings.sequence_parallel ? layout(reduce_scatter_block, part * copies, tensor)
                                                      : layout(allreduce, activations_ * copies, tensor);
  }
  after_receive_ = settings.sequence_parallel ? nullptr : layout(allgather, part, tensor);
  // The tokens are assumed to go to the experts evenly.
  const Bytes routed = checked_message(
      static_cast<double>((settings.sequence_parallel ? part : activations_).count()) * model.top_k);
  among_experts_ = layout(alltoall, routed / settings.expert, settings.expert);

  if (!settings.flops && gpu == nullptr) {
    throw InputError(R"(the machine has no GPUs, so give a rank's "flops")");
  }
  const double flops = settings.flops ? *settings.flops : gpu->flops / 2;
  plan_computation(flops);
  for (int index = 0; index < settings.pipeline; ++index) {
    plan_stage(index, flops, gpu);
  }
}

Time StepPlan::fill_and_drain() const {
  const Time layer = (forward_[0] + forward_[1]) * (settings.recompute ? 2 : 1) + backward_[0] + backward_[1];
  return layer * (model.layers - stages_.back().layers);
}

const Layout* StepPlan::layout(Collective operation, Bytes size, int ranks, Datatype datatype) {
  const Bytes element = size_of(datatype);
  size = element * size.in_whole(element);
  return ranks == 1
             ? nullptr
             : &layouts_
                    .try_emplace(
                        {operation, size, ranks},
                        CollectiveSpec{
                            .operation = operation, .size = size, .element = element, .datatype = datatype},
                        ranks)
                    .first->second;
}

/// A measured layer is divided between its halves as the flops are.
void StepPlan::plan_computation(double flops) {
  const double tokens = 1.0 * settings.micro_batch * model.sequence / settings.tensor;
  const double all = model.attention_flops() + model.ffn_flops();
  const Time forward = settings.layer_forward.value_or(time_for_flops(tokens * all, flops));
  const auto halves = [&](Time whole) {
    const Time attention = whole.scaled(model.attention_flops() / all);
    return LayerTimes{attention, whole - attention};
  };
  forward_ = halves(forward);
  backward_ = halves(settings.layer_backward.value_or(forward * 2));
}

void StepPlan::add_bucket(std::vector<Bucket>& buckets, const Groups& groups, double weights) {
  if (groups.size == 1 || weights == 0) {
    return;
  }
  const Datatype type = settings.gradient_bytes == 4 ? Datatype::single : Datatype::bfloat16;
  const Bytes gradients = checked_message(weights * settings.gradient_bytes);
  buckets.push_back(
      settings.sharded_optimiser
          ? Bucket{&groups,
                   layout(Collective::reduce_scatter_block, gradients / groups.size, groups.size, type),
                   layout(Collective::allgather, checked_message(weights * number_bytes) / groups.size,
                          groups.size)}
          : Bucket{&groups, layout(Collective::allreduce, gradients, groups.size, type), nullptr});
}

/// By the counts of Korthikanti et al. (2022), with attention that keeps no scores.
double StepPlan::activation_memory(int layers, int in_flight) const {
  const double shared_by = settings.sequence_parallel ? settings.tensor : 1;
  const double numbers = static_cast<double>(activations_.count()) / number_bytes;
  const double in_attention = 4 + 4.0 * model.kv_heads / model.heads;
  const double in_ffn = (model.gated ? 6.0 : 4.0) * model.ffn / model.hidden * model.top_k;
  const double whole_layer = numbers * (10 / shared_by + (in_attention + in_ffn) / settings.tensor);
  return settings.recompute ? in_flight * layers * numbers * 2 / shared_by + whole_layer
                            : in_flight * layers * whole_layer;
}

void StepPlan::plan_stage(int index, double flops, const Gpu* gpu) {
  const bool is_last = index + 1 == settings.pipeline;
  Stage& stage = stages_.emplace_back(
      Stage{model.layers / settings.pipeline + (index < model.layers % settings.pipeline ? 1 : 0)});
  const double tokens = 1.0 * settings.micro_batch * model.sequence / settings.tensor;
  stage.output = is_last ? time_for_flops(tokens * model.output_flops(), flops) : Time();

  // Experts that are spread over a group have copies on only a part of the data group.
  const double in_experts = model.experts * model.expert_weights() / settings.expert / settings.tensor;
  const double spread = settings.expert > 1 ? in_experts : 0;
  const double copied = model.attention_weights() / settings.tensor + in_experts - spread;
  const double embeddings =
      ((index == 0 ? 1 : 0) + (is_last ? 1 : 0)) * model.embedding_weights() / settings.tensor;
  add_bucket(stage.of_layer, data_groups, copied);
  add_bucket(stage.of_layer, expert_data_groups, spread);
  add_bucket(stage.of_rest, data_groups, embeddings);

  const double weights = stage.layers * (copied + spread) + embeddings;
  const double updated = settings.sharded_optimiser ? (stage.layers * copied + embeddings) / data +
                                                          stage.layers * spread / expert_data_groups.size
                                                    : weights;
  // The optimiser reads a gradient and its state, and writes that and the weight.
  const double traffic = updated * (settings.gradient_bytes + 2 * optimiser_bytes + number_bytes);
  stage.optimiser = settings.optimiser.value_or(
      gpu == nullptr ? Time() : Time::rounded(traffic * gpu->memory_bandwidth.picoseconds_per_byte()));
  memory_ = std::max(memory_,
                     weights * (number_bytes + settings.gradient_bytes) + updated * optimiser_bytes +
                         (is_last ? tokens * model.vocabulary * logit_bytes : 0) +
                         activation_memory(stage.layers, std::min(settings.pipeline - index, micro_batches)));
}

}  // namespace hopcast
