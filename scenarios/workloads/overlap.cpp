// The benchmark of Rashti and Afsahi (2008): a non-blocking call, a growing computation, and a wait.

#include "scenarios/workloads/workload.hpp"

namespace hopcast {
namespace {

constexpr double tolerance = 0.05;
constexpr int bisections = 12;
constexpr Time a_while = microseconds(1000);

enum class Side : std::uint8_t { sender, receiver };

std::vector<Choice> sides() { return {{"sender", "Rank 0"}, {"receiver", "Rank P/2"}}; }

Task send_nothing(Communicator& comm) {
  if (comm.rank() == 0) {
    co_await comm.send({}, comm.size() / 2);
  } else if (comm.rank() == comm.size() / 2) {
    co_await comm.recv({}, 0);
  }
}

Task compute_a_while(Communicator& comm) { co_await comm.compute(a_while); }

class Overlap final : public IndependentWorkload {
 public:
  Parameters parameters() override {
    return {size_parameter(size_),
            choice("side", side_, sides(), "Who computes"),
            choice("first", first_, sides(), "Who posts first"),
            value("lead", lead_, "How much earlier that is; two one-way latencies by default"),
            value("compute", compute_,
                  "The computation in the run that is timed; the overlap does not depend on it"),
            tests_parameter(tests_)};
  }

  void prepare(const Job& job) override {
    check_ranks_at_least("overlap", 2, job);
    receiver_ = job.ranks / 2;
    has_stragglers_ = job.machine.noise.stragglers.has_value();
  }

  Task run(Communicator& comm) const override { return transfer(comm, head_start(), compute_, 1); }
  Time head_start() const override { return lead_.value_or(Time()); }
  bool feels_skew() const override { return false; }

  WorkloadOutcome measure(const Trial& trial) const override {
    const Time lead = lead_ ? *lead_ : 2 * trial(send_nothing).finished[receiver_];
    const std::vector<Time> paces = has_stragglers_ ? trial(compute_a_while).finished : std::vector<Time>();
    const auto with = [&](Time computation) {
      Outcome outcome = trial([&](Communicator& comm) {
        return transfer(comm, lead, computation, paces.empty() ? 1 : a_while / paces[comm.rank()]);
      });
      for (Time& finished : outcome.finished) {
        finished = std::max(finished - lead, Time());
      }
      return outcome;
    };
    WorkloadOutcome measured{with(Time())};
    const Time alone = length(measured.outcome);
    const auto added = [&](double share) { return length(with(alone.scaled(share))) - alone; };
    const Time by_all = added(1);
    measured.hidden = alone > Time() ? std::clamp(1 - by_all / alone, 0.0, 1.0) : 0;
    const Time allowed = alone.scaled(tolerance);
    double fitting = by_all < allowed ? 1 : 0;
    double step = 1;
    for (int left = fitting == 0 ? bisections : 0; left > 0; --left) {
      step /= 2;
      fitting += added(fitting + step) < allowed ? step : 0;
    }
    measured.overlap = fitting;
    if (compute_ > Time()) {
      measured.outcome = with(compute_);
    }
    return measured;
  }

  std::optional<double> reported_time(int rank, const Outcome& outcome) const override {
    return rank == receiver_ ? std::optional(length(outcome).microseconds()) : std::nullopt;
  }

 private:
  /// The time until the message is received and the side that computes has left its wait.
  Time length(const Outcome& outcome) const {
    return std::max(outcome.finished[receiver_], side_ == Side::sender ? outcome.finished[0] : Time());
  }

  /// `lead` and `computation` are elapsed times, so a rank whose `speed` is below 1 is given less work.
  Task transfer(Communicator& comm, Time lead, Time computation, double speed) const {
    if (comm.rank() != 0 && comm.rank() != receiver_) {
      co_return;
    }
    const Side own = comm.rank() == 0 ? Side::sender : Side::receiver;
    const Time later_post = comm.now() + lead;
    if (own != first_) {
      co_await comm.compute(lead.scaled(speed));
    }
    const Request request =
        own == Side::sender ? comm.isend(input(size_), receiver_) : comm.irecv(output(size_), 0);
    if (own == side_) {
      co_await comm.compute(Time());  // behind the call's own overhead
      co_await comm.compute(std::max(later_post - comm.now(), Time()).scaled(speed));
      co_await comm.compute(computation.scaled(speed), computation > Time() ? tests_ : 0);
    }
    co_await comm.wait(request);
  }

  Bytes size_ = mebibytes(1);
  Side side_ = Side::receiver;
  Side first_ = Side::receiver;
  std::optional<Time> lead_;
  Time compute_;
  int tests_ = 0;
  int receiver_ = 1;
  bool has_stragglers_ = false;
};

}  // namespace

std::unique_ptr<Workload> make_overlap() { return std::make_unique<Overlap>(); }

}  // namespace hopcast
