#include "protocols/nccl/pipeline.hpp"

#include "protocols/collectives/blocks.hpp"

namespace hopcast {

NcclStep NcclStage::step(const NcclPipeline& pipeline, std::int64_t index) const {
  NcclStep own = pipeline.step(index);
  own.from = from;
  own.source = source ? std::optional(pipeline.of(*source, index)) : std::nullopt;
  own.result = result ? std::optional(pipeline.of(*result, index)) : std::nullopt;
  own.to = to;
  own.is_split = is_split;
  own.size = parts == 1 ? own.size : Blocks::even(own.size, parts, pipeline.element()).size(part);
  return own;
}

Task run_stage(const NcclLane& lane, RankId rank, NcclPipeline pipeline, NcclStage stage) {
  ThreadBlock block(lane, rank, stage.share);
  for (std::int64_t index = 0; index < pipeline.steps(); ++index) {
    co_await block.run(stage.step(pipeline, index));
  }
  co_await block.finish();
}

}  // namespace hopcast
