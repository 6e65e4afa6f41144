#include "scenarios/training/step_runner.hpp"

#include "protocols/runtime/world.hpp"

namespace hopcast {
namespace {

/// When the stages of a pipeline have last posted their sends and receives. Until its neighbour has, a stage
/// is idle, and only from then on does it wait for communication.
struct PipelinePosts {
  struct Latest {
    int count = 0;
    Time time;
  };
  struct Side {
    Latest send, receive;
  };

  /// By stage: towards the stage before, and the next.
  std::vector<std::array<Side, 2>> sides;
};

class StepRunner {
 public:
  StepRunner(const StepPlan& plan, const Communicator& comm)
      : plan_(plan),
        comm_(comm),
        tensor_(plan.tensor_groups.of(comm)),
        experts_(plan.expert_groups.of(comm)),
        pipeline_(plan.pipelines.of(comm)),
        index_(plan.pipelines.size == 1 ? 0 : pipeline_.rank()),
        stage_(plan.stage(index_)) {}

  Task run() {
    const int count = plan_.micro_batches;
    const int ahead = std::min(plan_.settings.pipeline - index_ - 1, count);
    for (int batch = 0; batch < ahead; ++batch) {
      co_await exchange(previous, false, true);
      co_await forward();
      co_await exchange(next, true, false);
    }
    co_await exchange(previous, false, ahead < count);
    for (int batch = 0; batch < count; ++batch) {
      const bool has_forward = ahead + batch < count;
      if (has_forward) {
        co_await forward();
      }
      co_await exchange(next, has_forward, true);
      co_await backward(batch + 1 == count && plan_.settings.overlap);
      co_await exchange(previous, true, ahead + batch + 1 < count);
    }
    co_await update();
  }

 private:
  enum Neighbour : std::uint8_t { previous, next };

  void account(StepPart part, Time time) const {
    comm_.world().account(comm_.member(comm_.rank()), static_cast<int>(part), time);
  }

  Task take_part(const Communicator& group, const Layout& layout, StepPart part) const {
    const Time start = comm_.now();
    co_await run_collective(group, layout);
    account(part, comm_.now() - start);
  }

  /// Backward, the collectives of the two halves come in the same order, with their roles swapped.
  Task run_layer(bool is_backward) const {
    for (const int half : {is_backward ? 1 : 0, is_backward ? 0 : 1}) {
      const Layout* among_experts = half == 1 ? plan_.among_experts() : nullptr;
      if (among_experts != nullptr) {
        co_await take_part(experts_, *among_experts, StepPart::expert);
      }
      if (plan_.before_half(half) != nullptr) {
        co_await take_part(tensor_, *plan_.before_half(half), StepPart::tensor);
      }
      co_await comm_.compute(plan_.times(is_backward).at(half));
      if (plan_.after_half(half) != nullptr) {
        co_await take_part(tensor_, *plan_.after_half(half), StepPart::tensor);
      }
      if (among_experts != nullptr) {
        co_await take_part(experts_, *among_experts, StepPart::expert);
      }
    }
  }

  Task forward() const {
    for (int layer = 0; layer < stage_.layers; ++layer) {
      co_await run_layer(false);
    }
    co_await comm_.compute(stage_.output);
  }

  Task backward(bool starts_buckets) {
    co_await comm_.compute(stage_.output * 2);
    for (int layer = 0; layer < stage_.layers; ++layer) {
      if (plan_.settings.recompute) {
        co_await run_layer(false);
      }
      co_await run_layer(true);
      if (starts_buckets) {
        co_await start_all(stage_.of_layer, &StepPlan::Bucket::gradients);
      }
    }
  }

  Task exchange(Neighbour side, bool sends, bool receives) const {
    const int peer = index_ + (side == next ? 1 : -1);
    if (peer < 0 || peer == plan_.settings.pipeline || (!sends && !receives)) {
      co_return;
    }
    auto& posts = comm_.world().shared_by<PipelinePosts>(pipeline_.context()).sides;
    posts.resize(plan_.settings.pipeline);
    PipelinePosts::Side& own = posts[index_].at(side);
    const PipelinePosts::Side& other = posts[peer].at(1 - side);
    const Time start = comm_.now();
    std::array<Request, 2> requests;
    if (sends) {
      own.send = {own.send.count + 1, start};
      requests[0] = pipeline_.isend(input(plan_.between_stages()), peer);
    }
    if (receives) {
      own.receive = {own.receive.count + 1, start};
      requests[1] = pipeline_.irecv(output(plan_.between_stages()), peer);
    }
    co_await pipeline_.wait_all(requests);
    const Time met =
        std::max({start, sends && other.receive.count == own.send.count ? other.receive.time : start,
                  receives && other.send.count == own.receive.count ? other.send.time : start});
    account(StepPart::bubble, met - start);
    account(StepPart::pipeline, comm_.now() - met);
    if (receives && plan_.after_receive() != nullptr) {
      co_await take_part(tensor_, *plan_.after_receive(), StepPart::pipeline);
    }
  }

  Task start_all(std::span<const StepPlan::Bucket> buckets, const Layout* StepPlan::Bucket::* which) {
    const Time start = comm_.now();
    for (const StepPlan::Bucket& bucket : buckets) {
      if (const Layout* layout = bucket.*which) {
        Request request;
        co_await start_collective(bucket.groups->of(comm_), *layout, request, 0, false);
        started_.push_back(std::move(request));
      }
    }
    account(StepPart::data, comm_.now() - start);
  }

  /// Starts the buckets that have not been started, and waits for all.
  Task finish_all(const Layout* StepPlan::Bucket::* which, bool has_started_layers) {
    for (int layer = 0; !has_started_layers && layer < stage_.layers; ++layer) {
      co_await start_all(stage_.of_layer, which);
    }
    co_await start_all(stage_.of_rest, which);
    const Time start = comm_.now();
    co_await comm_.wait_all(started_);
    started_.clear();
    account(StepPart::data, comm_.now() - start);
  }

  Task update() {
    co_await finish_all(&StepPlan::Bucket::gradients, plan_.settings.overlap);
    co_await comm_.compute(stage_.optimiser);
    co_await finish_all(&StepPlan::Bucket::weights, false);
  }

  const StepPlan& plan_;
  Communicator comm_;
  Communicator tensor_;
  Communicator experts_;
  Communicator pipeline_;
  int index_;
  const StepPlan::Stage& stage_;
  std::vector<Request> started_;
};

}  // namespace

Task run_step(const StepPlan& plan, Communicator& comm) {
  StepRunner runner(plan, comm);
  co_await runner.run();
}

}  // namespace hopcast
