#include "scenarios/traces/replay.hpp"

#include <algorithm>

#include "protocols/runtime/world.hpp"

namespace hopcast {
namespace {

/// Awaiting it starts the steps, and returns when all have ended.
///
/// With many ranks the time goes to cache misses. So a step under way is a small record and no task, and the
/// usual two of those stay in one place with their operations, where the processor learns to fetch them.
class Replay {
 public:
  Replay(const Schedule::Rank& graph, bool names_rails, double compute_scale, Communicator& comm)
      : graph_(graph),
        left_(static_cast<std::uint32_t>(graph.steps.size())),
        names_rails_(names_rails),
        comm_(comm),
        collectives_(comm.next_collective()),
        compute_scale_(compute_scale) {}

  bool await_ready() const { return left_ == 0; }
  void await_suspend(std::coroutine_handle<> rank) {
    rank_ = rank;
    std::vector<Schedule::Step*> ready;
    for (Schedule::Step& step : graph_.steps) {
      if (step.prerequisites == 0) {
        ready.push_back(&step);
      }
    }
    std::ranges::sort(ready, {}, [](const Schedule::Step* step) { return std::pair(step->kind, step); });
    std::ranges::for_each(ready, [this](Schedule::Step* step) { start(*step); });
  }
  void await_resume() const {}

 private:
  /// A running step. If the run ends early, the pool frees it and its operation without a destructor.
  struct Running {
    Schedule::Dependents dependents;
    Request request;
    Join join;
  };

  Simulator& simulator() const { return comm_.world().simulator(); }

  void start(Schedule::Step& step) {
    simulator().at(simulator().now(), Action::of<&Replay::begin>(this, step));
  }

  void release(std::span<const Schedule::Edge> edges) {
    for (const Schedule::Edge edge : edges) {
      if (edge.is_sole != 0 || meets_last(edge.step)) {
        start(graph_.steps[edge.step]);
      }
    }
  }

  bool meets_last(std::uint32_t index) {
    met_.resize(graph_.steps.size());
    return ++met_[index] == graph_.steps[index].prerequisites;
  }

  Running& make_running() {
    for (std::size_t index = 0; index < usual_.size(); ++index) {
      if (!std::exchange(is_in_use_[index], true)) {
        usual_[index].request = Request();
        return usual_[index];
      }
    }
    return *new (simulator().pool().allocate(sizeof(Running))) Running;
  }

  void let_go(Running& running) {
    if (&running == &usual_.front() || &running == &usual_.back()) {
      is_in_use_[&running - usual_.data()] = false;
    } else {
      std::destroy_at(&running);
      simulator().pool().deallocate(&running, sizeof(Running));
    }
  }

  void begin(Schedule::Step& step) {
    const Communicator comm = (step.collective ? collectives_ : comm_).on_core(step.core);
    if (step.kind == Schedule::Kind::receive) {
      has_started(step);  // posting takes no time
    } else if (step.dependents.on_start > 0) {
      comm.when_core_is_free(Action::of<&Replay::has_started>(this, step));
    }
    Running& running = make_running();
    running.dependents = step.dependents;
    step.kind == Schedule::Kind::compute ? compute(Time(step.amount), running, comm)
                                         : post(step, running, comm);
  }

  void has_started(const Schedule::Step& step) {
    release(graph_.edges_of(step.dependents).first(step.dependents.on_start));
  }

  void compute(Time given, Running& running, const Communicator& comm) {
    const Time duration = compute_scale_ == 1 ? given : given.scaled(compute_scale_);
    if (comm.world().services().settings.progress == ProgressKind::thread) {
      comm.compute(duration).start(Action::of<&Replay::poll_and_end>(this, running));
    } else {
      comm.occupy(duration, Cause::computation).start(Action::of<&Replay::end>(this, running));
    }
  }

  void post(const Schedule::Step& step, Running& running, const Communicator& comm) {
    running.request = step.kind == Schedule::Kind::send
                          ? comm.isend(input(Bytes(step.amount)), step.peer, step.tag,
                                       {.rail = names_rails_ ? std::optional<int>(step.rail) : std::nullopt})
                          : comm.irecv(output(Bytes(step.amount)), step.peer, step.tag);
    if (comm.test(running.request)) {
      end(running);
    } else {
      running.join.done = Action::of<&Replay::end>(this, running);
      running.request.join(running.join);
    }
  }

  void poll_and_end(Running& running) {
    comm_.test({});
    end(running);
  }

  void end(Running& running) {
    release(graph_.edges_of(running.dependents).last(running.dependents.on_end));
    let_go(running);
    if (--left_ == 0) {
      simulator().after(Time(), Action::resume(rank_));
    }
  }

  Schedule::Rank graph_;
  std::uint32_t left_;
  bool names_rails_;
  std::array<bool, 2> is_in_use_{};
  Communicator comm_;
  std::array<Running, 2> usual_;
  Communicator collectives_;
  double compute_scale_;
  /// How many prerequisites each step has met; empty until a step has several.
  std::vector<std::uint32_t> met_;
  std::coroutine_handle<> rank_;
};

}  // namespace

Task replay(const Schedule& schedule, Communicator& comm, double compute_scale) {
  co_await Replay(schedule.ranks[comm.rank()], schedule.rails > 1, compute_scale, comm);
}

}  // namespace hopcast
