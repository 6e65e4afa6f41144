#include <fmt/ranges.h>

#include "protocols/runtime/deadlock.hpp"
#include "scenarios/traces/connection_matrix.hpp"
#include "scenarios/traces/goal_reader.hpp"
#include "scenarios/traces/playback.hpp"
#include "scenarios/traces/replay.hpp"
#include "scenarios/traces/trace_files.hpp"
#include "scenarios/workloads/chakra_replay.hpp"
#include "sim/units/units.hpp"

namespace hopcast {
namespace {

class Trace final : public Workload {
 public:
  Parameters parameters() override {
    return {value("file", file_,
                  "OTF2, any rank's file of a Chakra trace, a time-independent trace of SimGrid, GOAL, or a "
                  "connection matrix of htsim. It sets the "
                  "rank count")
                .required(),
            value("compute_scale", compute_scale_, "A factor on the time of all computation", {{0, 1e6}}),
            value("flops", flops_,
                  "A rank's flops a second, for computation without times; by default 1e9, or in Chakra half "
                  "of the GPU's peak",
                  {{1, 1e18}}),
            choice("unreplayable", unreplayable_,
                   {{"error", "It is refused"},
                    {"as-measured", "It takes the time that it took, as computation"}},
                   "What becomes of a call of an OTF2 or Chakra trace that cannot be replayed"),
            value("start_unit", start_unit_, "The unit of the start times in a connection matrix: 1us or 1ps",
                  {{Time(1), seconds(1)}}),
            value("groups_file", groups_file_,
                  "The ranks of a Chakra trace's groups; by default comm_group.json beside it")};
  }

  WorkloadRequirements load(FileCache& files) override {
    WorkloadRequirements needs = load_by_format(files);
    if (groups_file_ && !chakra_) {
      needs.notes.emplace_back("the trace is not in Chakra's format, so workload.groups_file has no effect");
    }
    if (matrix_) {
      return needs;
    }
    if (start_unit_) {
      needs.notes.emplace_back("the trace is no connection matrix, so workload.start_unit has no effect");
    }
    if (flops_ && !(recording_ && recording_->is_in_flops) && !(chakra_ && chakra_->counts_flops())) {
      needs.notes.emplace_back(
          "the trace has times and no flops, so workload.flops has no effect; use workload.compute_scale");
    }
    return needs;
  }

  void prepare(const Job& job) override {
    if (chakra_) {
      chakra_->prepare(job, compute_scale_, flops_);
    }
  }

  Task run(Communicator& comm) const override {
    if (chakra_) {
      return chakra_->run(comm, false);
    }
    if (matrix_) {
      return play_flows(*matrix_, matrix_unit_, comm);
    }
    return playback_ ? playback_->run(comm) : replay(*schedule_, comm, compute_scale_);
  }

  bool can_repeat() const override { return false; }

  WorkloadOutcome measure(const Trial& trial) const override {
    try {
      return Workload::measure(trial);
    } catch (const Deadlock&) {
      if (!chakra_ && (!recording_ || !recording_->has_doubtful_waits)) {
        throw;
      }
    }
    return {trial([this](Communicator& comm) {
      return chakra_ ? chakra_->run(comm, true) : playback_->run(comm, true);
    })};
  }

  void report(const Outcome& outcome, Result& result) const override {
    if (chakra_) {
      chakra_->report(outcome, result);
    }
    if (recording_) {
      const Profile& measured = recording_->measured;
      result.profile = {measured.calls, measured.counts, outcome.finished, outcome.in_calls};
      result.profile->in_calls.resize(outcome.finished.size());
      result.measured = recording_->is_in_flops ? std::nullopt : std::optional(measured);
    }
  }

 private:
  enum class Unreplayable : std::uint8_t { error, as_measured };

  WorkloadRequirements load_by_format(FileCache& files) {
    if (!chakra_files(file_).empty()) {
      return chakra_.emplace().load(files, file_, groups_file_, unreplayable_ == Unreplayable::as_measured);
    }
    if (is_connection_matrix(file_)) {
      return load_matrix(files);
    }
    return is_goal(file_) ? load_schedule(files) : load_recording(files);
  }

  /// uet-htsim reads microseconds, but its own generators write picoseconds, as csg-htsim reads them. Its
  /// runs last milliseconds, so a million is hardly meant as a second.
  WorkloadRequirements load_matrix(FileCache& files) {
    matrix_ = files.get(file_, read_connection_matrix);
    WorkloadRequirements needs{.ranks = matrix_->nodes, .notes = matrix_->notes};
    const double latest =
        std::ranges::max(matrix_->flows, {}, &ConnectionMatrix::Flow::start).start.value_or(0);
    matrix_unit_ = start_unit_.value_or(latest < 1e6 ? microseconds(1) : Time(1));
    if (latest > 0 && !start_unit_) {
      needs.notes.push_back(
          fmt::format("versions of htsim differ on the unit of a flow's start; it is taken as {}, so the "
                      "last is at {}. Set "
                      "workload.start_unit to 1us or 1ps",
                      matrix_unit_, readable_time(matrix_unit_.scaled(latest).microseconds())));
    }
    if (flops_ || compute_scale_ != 1) {
      needs.notes.emplace_back(
          "a connection matrix has no computation, so workload.flops and workload.compute_scale have no "
          "effect");
    }
    return needs;
  }

  WorkloadRequirements load_schedule(FileCache& files) {
    schedule_ = files.get(file_, read_goal_file);
    return {static_cast<int>(schedule_->ranks.size()), schedule_->cores, schedule_->rails, schedule_->notes};
  }

  WorkloadRequirements load_recording(FileCache& files) {
    constexpr double usual_flops = 1e9;
    recording_ = files.get(file_, read_recording);
    WorkloadRequirements needs{.ranks = static_cast<int>(recording_->ranks.size()),
                               .notes = recording_->notes};
    if (!recording_->unreplayable.empty()) {
      const std::string names = fmt::to_string(fmt::join(recording_->passed_over, ", "));
      if (unreplayable_ == Unreplayable::error) {
        throw InputError(fmt::format(
            "{}\nTo give such calls ({}) the time that they took, set workload.unreplayable to as-measured.",
            recording_->unreplayable, names));
      }
      needs.notes.push_back(
          fmt::format("these calls are not replayed, and their {} a rank count as computation: {}",
                      readable_time(recording_->passed_over_us / *needs.ranks), names));
    }
    const Profile& measured = recording_->measured;
    if (const double polled = recording_->polled_us / *needs.ranks;
        polled > 0 &&
        polled > 0.01 * measured.mean([&measured](int rank) { return measured.totals[rank]; })) {
      needs.notes.push_back(
          fmt::format("tests and probes that failed take {} a rank, as measured, on any machine and at any "
                      "compute_scale; a loop of them may only have been waiting",
                      readable_time(polled)));
    }
    if (recording_->is_in_flops && !flops_) {
      needs.notes.emplace_back(
          "the trace counts flops, and a rank is assumed to do 1e9 a second; set workload.flops");
    }
    playback_.emplace(recording_,
                      compute_scale_ * (recording_->is_in_flops ? 1e12 / flops_.value_or(usual_flops) : 1));
    return needs;
  }

  std::filesystem::path file_;
  double compute_scale_ = 1;
  std::optional<double> flops_;
  Unreplayable unreplayable_ = Unreplayable::error;
  std::optional<Time> start_unit_;
  std::optional<std::filesystem::path> groups_file_;
  std::optional<ChakraReplay> chakra_;
  std::shared_ptr<const ConnectionMatrix> matrix_;
  Time matrix_unit_;
  // A GOAL trace sets `schedule_`, a connection matrix `matrix_`, and Chakra `chakra_`; any other sets
  // `recording_` and `playback_`.
  std::shared_ptr<const Schedule> schedule_;
  std::shared_ptr<const Recording> recording_;
  std::optional<Playback> playback_;
};

}  // namespace

std::unique_ptr<Workload> make_trace() { return std::make_unique<Trace>(); }

}  // namespace hopcast
