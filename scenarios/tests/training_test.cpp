#include "scenarios/tests/gpu_support.hpp"

namespace hopcast {
namespace {

/// Eight layers of 12 x 1024^2 weights, and activations of 2 MiB. A layer takes 1 ms forward and 2 ms
/// backward.
Result small_step(const Settings& settings) {
  return result_of(R"({"type": "training", "layers": 8, "hidden": 1024, "sequence": 1024, "vocabulary": 1,
                       "layer_forward": "1ms", "optimiser": 0})",
                   Settings{{"mpi.nccl.protocol", "simple"}, {"mpi.algorithms.allreduce", "ring"}} +
                       settings + Settings{{"mpi.nccl.protocol", "simple"}});
}

constexpr double activation_bytes = 2 << 20;
constexpr double layer_weights = 12 << 20;
/// Bytes in a microsecond.
constexpr double nvlink_speed = 1e5;

TEST(Training, OneGpuTakesSixFlopsForEachWeightAndToken) {
  // Narayanan et al. (2021), equation 3, without the repeated forward pass: 72 B s l h^2 (1 + s/6h + V/12lh).
  const double flops =
      72.0 * 2 * 2048 * 96 * 12288 * 12288 * (1 + 2048.0 / 6 / 12288 + 50257.0 / 12 / 96 / 12288);
  const Result result =
      result_of(R"({"type": "training", "model": "gpt3-175b", "batch": 2, "flops": 1e14, "optimiser": 0})",
                ideal_gpus(1, 1));
  EXPECT_NEAR(result.time_us / (flops / 1e8), 1, 1e-6);
  EXPECT_NEAR(result.step.value().tokens_per_second, 2 * 2048 / (flops / 1e14), 1e-3);
  // 175 billion weights, of 18 B each with their gradients and Adam's state.
  EXPECT_NEAR(result.step.value().memory / Bytes(18 * 175'000'000'000), 1.03, 0.02);
  EXPECT_EQ(result.step.value().fits, false);
}

TEST(Training, TheBubbleIsThePipelinesDepthLessOne) {
  for (const int batch : {1, 4, 16}) {
    const Result result = small_step(
        ideal_gpus(1, 4) + Settings{{"workload.pipeline", "4"}, {"workload.batch", std::to_string(batch)}});
    const double stage_us = 2 * 3000;
    EXPECT_NEAR(result.step.value().compute_us, batch * stage_us, 1);
    EXPECT_NEAR(result.step.value().bubble_us / (3 * stage_us), 1, 0.03) << batch;
    EXPECT_NEAR(result.time_us / ((batch + 3) * stage_us), 1, 0.02) << batch;
  }
}

TEST(Training, ATensorGroupCombinesEachLayersActivationsFourTimes) {
  for (const char* is_split : {"true", "false"}) {
    const Result result = small_step(ideal_gpus(1, 4) + Settings{{"workload.tensor", "4"},
                                                                 {"workload.batch", "5"},
                                                                 {"workload.sequence_parallel", is_split}});
    EXPECT_NEAR(result.step.value().tensor_us / (5 * 8 * 4 * 2 * 0.75 * activation_bytes / nvlink_speed), 1,
                0.05)
        << is_split;
    EXPECT_EQ(result.step.value().data_us, 0);
  }
}

TEST(Training, OverlapHidesAllGradientsButTheLastLayers) {
  const double one_layer_us = 2 * 0.75 * 4 * layer_weights / nvlink_speed;
  const Settings job =
      ideal_gpus(1, 4) + Settings{{"workload.batch", "4"}, {"workload.sharded_optimiser", "false"}};
  EXPECT_NEAR(small_step(job).step.value().data_us / one_layer_us, 1, 0.05);
  EXPECT_NEAR(small_step(job + Settings{{"workload.overlap", "false"}}).step.value().data_us / one_layer_us,
              8, 0.3);
}

TEST(Training, AShardedOptimiserScattersGradientsAndGathersWeights) {
  const Settings job = ideal_gpus(1, 4) + Settings{{"workload.batch", "4"}, {"workload.overlap", "false"}};
  const Result sharded = small_step(job);
  EXPECT_NEAR(sharded.step.value().data_us / (8 * 0.75 * (4 + 2) * layer_weights / nvlink_speed), 1, 0.05);
  const Result whole = small_step(job + Settings{{"workload.sharded_optimiser", "false"}});
  EXPECT_NEAR(
      (whole.step.value().memory - sharded.step.value().memory) / Bytes(12) / (0.75 * 8 * layer_weights), 1,
      0.01);
}

TEST(Training, ExpertsExchangeTheirTokensFourTimesInALayer) {
  const Result result =
      small_step(ideal_gpus(1, 4) +
                 Settings{{"workload.batch", "4"}, {"workload.experts", "4"}, {"workload.expert", "4"}});
  // Each token visits two experts, and three quarters of those are elsewhere.
  EXPECT_NEAR(result.step.value().expert_us / (8 * 4 * 2 * 0.75 * activation_bytes / nvlink_speed), 1, 0.15);
}

TEST(Training, TensorGroupsAreBestKeptWithinANode) {
  const auto seconds_with = [](const char* tensor, const char* exact) {
    return result_of(R"({"type": "training", "model": "llama3-8b", "layers": 4, "batch": 8})",
                     on_gpu_preset("dgx-h100", 2) + Settings{{"machine.ranks_per_node", "2"},
                                                             {"workload.tensor", tensor},
                                                             {"mpi.nccl.exact", exact}})
        .time_us;
  };
  EXPECT_LT(seconds_with("2", "false"), seconds_with("4", "false"));
  for (const char* tensor : {"2", "4"}) {
    EXPECT_NEAR(seconds_with(tensor, "false") / seconds_with(tensor, is_sanitized ? "false" : "true"), 1,
                0.02);
  }
}

TEST(Training, TheIntervalTakesTheBubblesComputationAsExact) {
  const Result result = result_of(
      R"({"type": "training", "layers": 8, "hidden": 1024, "layer_forward": "1s", "batch": 1, "pipeline": 8})",
      {{"machine", "null"}, {"machine.preset", "dgx-h100"}, {"machine.nodes", "1"}});
  EXPECT_LT(std::stod(column({result.columns()}, "time_high_us").at(0)), 1.01 * 8 * 3e6);
}

TEST(Training, RefusesALayoutThatDoesNotDivide) {
  const auto why = [](const Settings& layout) {
    return refusal([&] { small_step(ideal_gpus(1, 8) + Settings{{"workload.batch", "8"}} + layout); });
  };
  EXPECT_THAT(why({{"workload.tensor", "3"}}),
              HasSubstr("tensor x pipeline (3) does not divide the number of ranks (8)"));
  EXPECT_THAT(why({{"workload.batch", "12"}}), HasSubstr("does not divide batch (12)"));
  EXPECT_THAT(why({{"workload.expert", "2"}}), HasSubstr("does not divide experts (1)"));
  EXPECT_THAT(why({{"workload.layers", "null"}}), HasSubstr(R"(give a "model")"));
}

}  // namespace
}  // namespace hopcast
