#include "scenarios/traces/replay.hpp"

#include <algorithm>

#include "protocols/world.hpp"

namespace hopcast {
namespace {

/// Awaiting it starts the steps, and returns when all have ended.
class Replay {
 public:
  Replay(const Schedule::Rank& graph, bool names_rails, double compute_scale, Communicator& comm)
      : graph_(graph),
        names_rails_(names_rails),
        compute_scale_(compute_scale),
        comm_(comm),
        collectives_(comm.next_collective()),
        left_(graph.steps.size()) {}

  bool await_ready() const { return left_ == 0; }
  void await_suspend(std::coroutine_handle<> rank) {
    rank_ = rank;
    unmet_.reserve(graph_.steps.size());
    std::vector<std::uint32_t> ready;
    for (const Schedule::Step& step : graph_.steps) {
      if (step.prerequisites == 0) {
        ready.push_back(static_cast<std::uint32_t>(unmet_.size()));
      }
      unmet_.push_back(step.prerequisites);
    }
    std::ranges::stable_sort(ready, {}, [this](std::uint32_t index) { return graph_.steps[index].kind; });
    for (const std::uint32_t index : ready) {
      start(index);
    }
  }
  void await_resume() const {}

 private:
  void start(std::uint32_t index) { comm_.world().simulator().spawn(run(index)); }

  Time duration(const Schedule::Step& step) const {
    return compute_scale_ == 1 ? Time(step.amount) : Time(step.amount).scaled(compute_scale_);
  }

  void release(std::span<const std::uint32_t> dependents) {
    for (const std::uint32_t index : dependents) {
      if (--unmet_[index] == 0) {
        start(index);
      }
    }
  }

  /// An action's subject cannot be constant, so a step is named by its counter.
  void started(const std::uint32_t& counter) {
    release(graph_.after_start(graph_.steps[&counter - unmet_.data()]));
  }

  Task run(std::uint32_t index) {
    const Schedule::Step& step = graph_.steps[index];
    const Communicator comm = (step.collective ? collectives_ : comm_).on_core(step.core);
    if (step.kind == Schedule::Kind::receive) {
      release(graph_.after_start(step));  // posting takes no time
    } else if (step.on_start > 0) {
      comm.when_core_is_free(Action::of<&Replay::started>(this, unmet_[index]));
    }

    if (step.kind == Schedule::Kind::compute &&
        comm.world().services().settings.progress == ProgressKind::thread) {
      co_await comm.compute(duration(step));
      comm.test({});
    } else if (step.kind == Schedule::Kind::compute) {
      co_await comm.occupy(duration(step), Cause::computation);
    } else {
      const Request request =
          step.kind == Schedule::Kind::send
              ? comm.isend(input(Bytes(step.amount)), step.peer, step.tag,
                           {.rail = names_rails_ ? std::optional<int>(step.rail) : std::nullopt})
              : comm.irecv(output(Bytes(step.amount)), step.peer, step.tag);
      co_await comm.wait(request);
    }

    release(graph_.after_end(step));
    if (--left_ == 0) {
      comm.world().simulator().after(Time(), Action::resume(rank_));
    }
  }

  const Schedule::Rank& graph_;
  bool names_rails_;
  double compute_scale_;
  Communicator& comm_;
  Communicator collectives_;
  std::vector<std::uint32_t> unmet_;
  std::size_t left_;
  std::coroutine_handle<> rank_;
};

}  // namespace

Task replay(const Schedule& schedule, Communicator& comm, double compute_scale) {
  co_await Replay(schedule.ranks[comm.rank()], schedule.rails > 1, compute_scale, comm);
}

}  // namespace hopcast
