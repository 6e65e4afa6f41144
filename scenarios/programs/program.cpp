// The program workload, with the steps that make no MPI call.

#include "scenarios/format/limits.hpp"
#include "scenarios/programs/step.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

class ComputeStep final : public Step {
 public:
  Parameters parameters() override {
    return {value("time", time_, "How long it takes").required(), tests_parameter(tests_)};
  }
  double prepare(const Stage& stage) override { return stage.cast.count * (1.0 + tests_); }
  Task run(ProgramRank& self) const override { return self.comm.compute(time_, tests_); }

 private:
  Time time_;
  int tests_ = 0;
};

class LoopStep final : public Step {
 public:
  Parameters parameters() override {
    return {value("times", times_, "How often").required(),
            steps_.parameter("With the keys of any step").repeating()};
  }

  double prepare(const Stage& stage) override { return stage.cast.count + times_ * steps_.prepare(stage); }

  std::string label(const std::string& /*type*/) const override { return ""; }

  Task run(ProgramRank& self) const override {
    for (int left = times_; left > 0; --left) {
      co_await steps_.run(self);
    }
  }

 private:
  int times_ = 1;
  Steps steps_;
};

class ProgramWorkload final : public IndependentWorkload {
 public:
  Parameters parameters() override {
    return {steps_.parameter("What each rank does, in order"),
            list("grid", grid_.extents, "Ranks along x, y, z and w; an extent of 0 takes what is left",
                 [](int& extent) { return value("", extent, "An extent", {{0, most_ranks}}); }),
            value("periodic", grid_.periodic, "Neighbours wrap around the ends")};
  }

  void prepare(const Job& job) override {
    grid_.settle(job.ranks);
    const RankSubset all{nullptr, job.ranks};
    const double calls = steps_.prepare({job, grid_, all, "", notes_, &names_});
    for (const auto& [name, use] : names_.requests) {
      if (!use.is_started) {
        throw InputError(fmt::format("a wait is for {}, but no step has that request", quote(name)));
      }
    }
    if (calls > most_program_calls) {
      throw InputError(fmt::format("its ranks would take {:.3g} steps in all, past the limit of {:.0e}",
                                   calls, most_program_calls));
    }
  }

  Task run(Communicator& comm) const override {
    ProgramRank self{comm};
    co_await steps_.run(self);
    if (const std::int64_t open = std::ssize(self.requests) + std::ssize(self.named); open > 0) {
      throw InputError(fmt::format("rank {} ends with {} that no wait step completes", comm.rank(),
                                   counted(open, "request")));
    }
  }

  void report(const Outcome& outcome, Result& result) const override {
    names_.steps.report(outcome, result);
    result.notes.insert(result.notes.end(), notes_.begin(), notes_.end());
  }

 private:
  Steps steps_;
  RankGrid grid_;
  ProgramNames names_;
  std::vector<std::string> notes_;
};

}  // namespace

std::unique_ptr<Step> make_compute_step() { return std::make_unique<ComputeStep>(); }
std::unique_ptr<Step> make_loop_step() { return std::make_unique<LoopStep>(); }
std::unique_ptr<Workload> make_program() { return std::make_unique<ProgramWorkload>(); }

}  // namespace hopcast
