#include "protocols/runtime/world.hpp"

#include <fmt/format.h>

#include <cmath>

#include "protocols/collectives/hybrid/planner.hpp"
#include "protocols/nccl/nccl.hpp"
#include "protocols/runtime/deadlock.hpp"
#include "protocols/runtime/division.hpp"
#include "protocols/runtime/dry_run.hpp"
#include "sim/units/error.hpp"
#include "sim/units/units.hpp"

namespace hopcast {

namespace {

/// Under NCCL the buffers are in the GPU, which reads two of them and writes one to reduce.
void move_onto_gpus(Site& site) {
  if (!site.node.gpu) {
    throw InputError("NCCL needs GPUs; give machine.node.gpu, or a preset that has them");
  }
  const Gpu& gpu = *site.node.gpu;
  site.node = {.copy = {{{}, gpu.memory_bandwidth.scaled(1.0 / 2)}},
               .reduce = {{{}, gpu.memory_bandwidth.scaled(1.0 / 3)}},
               .bus = site.node.bus,
               .gpu = gpu};
}

/// The machine as the library uses it.
Machine as_used(Machine machine, const MpiSettings& settings) {
  if (settings.nccl) {
    std::ranges::for_each(machine.all_sites(), move_onto_gpus);
  } else if (settings.progress == ProgressKind::thread) {
    ++machine.cores_per_rank;
  }
  return machine;
}

/// NCCL's kernels need no call of the program to make progress.
MpiSettings as_used(MpiSettings settings) {
  return settings.nccl ? MpiSettings{.progress = ProgressKind::offload,
                                     .collectives = std::move(settings.collectives),
                                     .nccl = settings.nccl}
                       : settings;
}

}  // namespace

World::World(Machine machine, MpiSettings settings, std::optional<int> ranks, const Detail& detail)
    : machine_(as_used(std::move(machine), settings)),
      settings_(as_used(std::move(settings))),
      ranks_(ranks.value_or(machine_.ranks())),
      hardware_(divided_as_asked(detail), machine_, ranks_, detail.critical_path, detail.timeline),
      services_(hardware_, settings_, ranks_),
      point_to_point_(services_),
      choosers_(simulator_.partitions(), Chooser(settings_.collectives, machine_.rails)),
      totals_(simulator_.partitions()),
      multicast_(services_),
      switch_offload_(std::make_unique<SwitchOffload>(services_)),
      planner_(std::make_unique<Planner>(services_, *switch_offload_)),
      windows_(services_),
      nccl_(settings_.nccl ? std::make_unique<Nccl>(*this) : nullptr),
      running_(ranks_),
      is_dry_(detail.is_dry) {
  if (simulator_.is_divided()) {
    hardware_.network.become_hub(lookahead_of(machine_.cluster(0)));
  }
  if (detail.divides && machine_.engine == EngineKind::packet) {
    outcome_.undivided_by = hardware_.network.engine().divide();
  }
  if (detail.expected_messages) {
    simulator_.measure_progress([this, expected = detail.expected_messages]() -> std::optional<double> {
      const double messages = expected();
      return messages > 0 ? std::optional(static_cast<double>(point_to_point_.matched_messages()) / messages)
                          : std::nullopt;
    });
  }
  outcome_.finished.resize(is_dry_ ? 0 : ranks_);
  computation_.resize(is_dry_ ? 0 : ranks_);
  outcome_.paths.resize(detail.critical_path ? ranks_ : 0);
  if (detail.links || (detail.timeline && machine_.engine == EngineKind::packet)) {
    hardware_.network.measure();
  }
  if (detail.flows) {
    hardware_.network.engine().record_flows();
  }
  if (detail.ranks) {
    hardware_.cores.measure();
    outcome_.ranks.resize(ranks_);
  }
}

World::~World() { simulator_.destroy_tasks(); }

Simulator& World::divided_as_asked(const Detail& detail) {
  const bool divides = detail.divides && machine_.engine != EngineKind::packet;
  outcome_.undivided_by = divides ? obstacle_to_division(machine_, settings_, ranks_, detail) : "";
  if (divides && outcome_.undivided_by.empty()) {
    // Enough blocks to share among threads, and few enough to look through in every window.
    const int blocks = std::clamp(static_cast<int>(std::sqrt(ranks_) / 8), 4, 256);
    simulator_.divide(machine_.nodes, blocks, lookahead_of(machine_.cluster(0)), ranks_ > 4096);
  }
  return simulator_;
}

void World::need_one_thread(const char* feature) const {
  if (simulator_.is_divided() || is_dry_) {
    throw NeedsOneThread(feature);
  }
}

Windows& World::windows() {
  need_one_thread("one-sided communication");
  if (nccl_) {
    throw InputError("one-sided communication is modelled only for MPI, so choose another mpi.library");
  }
  return windows_;
}

const Context& World::context_with(std::uint32_t id) const { return contexts_[id / ids_per_context]; }

const Context& World::create_context(Group group, std::span<const Context* const> siblings) {
  const std::scoped_lock lock(contexts_mutex_);
  constexpr std::size_t most_contexts = (std::size_t{1} << 32) / ids_per_context;
  if (contexts_.size() == most_contexts) {
    throw InputError(fmt::format("the program passes the limit of {} communicators", most_contexts));
  }
  for (int rank = 0; rank < group.size(); ++rank) {
    if (group[rank] < 0 || group[rank] >= machine_.ranks()) {
      throw InputError(
          fmt::format("a group has rank {}, but the machine has {}", group[rank], machine_.ranks()));
    }
  }
  const auto id = static_cast<std::uint32_t>(contexts_.size()) * ids_per_context;
  return contexts_.emplace_back(Context{.group = std::move(group), .id = id, .siblings = siblings});
}

void World::account(RankId rank, int call, Time time) {
  if (is_timed(rank)) {
    outcome_.in_calls.resize(ranks_);
    std::vector<Time>& times = outcome_.in_calls[rank];
    times.resize(std::max<std::size_t>(times.size(), call + 1));
    times[call] += time;
  }
}

void World::account_step(RankId rank, int step, Time time) {
  if (is_timed(rank)) {
    auto& times = totals_.local().in_steps;
    times.resize(std::max<std::size_t>(times.size(), step + 1));
    times[step] += time.count();
  }
}

Task World::run_rank(const Program& program, Communicator communicator, Time delay) {
  const RankId rank = communicator.rank();
  if (start_ + delay > Time()) {
    co_await simulator_.sleep(start_ + delay);
  }
  std::optional<CriticalPathTracker>& tracker = hardware_.watchers.trail;
  if (tracker) {
    tracker->begin();
  }
  co_await program(communicator);
  if (tracker) {
    Time& late = (outcome_.paths[rank] = tracker->chain().parts).back();
    late -= std::min(late, start_ + delay);
    tracker->record.last_hops[rank] = tracker->chain().hop;
  }
  windows_.check_closed(rank);
  outcome_.finished[rank] = simulator_.now() - start_ - delay;
  totals_.local().duration = std::max(totals_.local().duration, simulator_.now());
  services_.progress.poll(rank);  // as in MPI_Finalize
  if (has_background_ && --running_ == 0) {
    simulator_.stop();
  }
}

Task World::run_background(const Background& job, Communicator communicator) {
  co_await simulator_.sleep(start_ - job.lead);
  while (true) {
    const Time round_start = simulator_.now();
    co_await job.program(communicator);
    // A barrier, so that eager senders cannot run ever further ahead of the network.
    const Communicator barrier = communicator.next_collective();
    for (int distance = 1; distance < barrier.size(); distance *= 2) {
      co_await barrier.sendrecv({}, barrier.ahead(distance), {}, barrier.ahead(-distance));
    }
    co_await communicator.compute(job.pause);
    if (simulator_.now() == round_start) {
      throw InputError("a round of a background job takes no time, so it would never end; give it a pause");
    }
  }
}

Outcome World::run(const Program& program, std::span<const Background> background, Time time_limit) {
  const FrameScope frames(simulator_.pool());
  const Context& all = create_context(Group::range(0, ranks_));
  if (is_dry_) {
    return DryRun(*this).run(program, all);
  }
  for (RankId first = ranks_; const Background& job : background) {
    const Context& context = create_context(Group::range(first, job.ranks));
    for (int rank = 0; rank < job.ranks; ++rank) {
      simulator_.spawn(run_background(job, Communicator(*this, context, rank)));
    }
    first += job.ranks;
    start_ = std::max(start_, job.lead);
    has_background_ = true;
  }
  if (std::optional<CriticalPathTracker>& tracker = hardware_.watchers.trail) {
    tracker->record.last_hops.resize(ranks_);
    std::vector<RankId>& ends = tracker->job_ends = {ranks_};
    std::ranges::for_each(background,
                          [&ends](const Background& job) { ends.push_back(ends.back() + job.ranks); });
  }
  RandomStream arrivals(machine_.seed, "skew");
  for (RankId rank = 0; rank < ranks_; ++rank) {
    const Time delay = machine_.noise.skew.scaled(arrivals.uniform());
    simulator_.spawn_on(machine_.node_of(rank), run_rank(program, Communicator(*this, all, rank), delay));
    if (!outcome_.ranks.empty()) {
      outcome_.ranks[rank].started = delay;
    }
  }
  if (has_background_) {
    simulator_.at(start_ + time_limit, Action::of<&Simulator::stop>(&simulator_));
  }
  simulator_.run();

  if (!has_background_ || running_ > 0) {
    if (const std::optional<std::string> stall = hardware_.network.engine().stall()) {
      throw Deadlock(*stall);
    }
  }
  if (has_background_ && running_ > 0) {
    throw InputError(fmt::format(
        "the job has not ended after {}; the background jobs starve it, or lead it into a deadlock",
        time_limit));
  }
  if (!has_background_) {
    if (const std::optional<std::string> stall = nccl_ ? nccl_->stall() : std::nullopt) {
      throw Deadlock(*stall);
    }
    if (simulator_.has_unfinished_tasks()) {
      throw Deadlock(point_to_point_.mailboxes(), windows_.waits());
    }
    refuse_unmatched(point_to_point_.mailboxes());
  }
  gather_outcome();
  return std::move(outcome_);
}

void World::gather_outcome() {
  std::vector<__int128_t> in_steps;
  totals_.for_each([&](const Totals& totals) {
    in_steps.resize(std::max(in_steps.size(), totals.in_steps.size()));
    std::ranges::transform(totals.in_steps, in_steps, in_steps.begin(), std::plus());
    outcome_.messages += totals.messages;
    outcome_.bytes += totals.bytes;
    outcome_.longest = std::max(outcome_.longest, totals.longest);
    outcome_.duration = std::max(outcome_.duration, totals.duration);
    outcome_.local_messages += totals.local_messages;
    outcome_.local_bytes += totals.local_bytes;
  });
  std::ranges::transform(in_steps, std::back_inserter(outcome_.in_steps_us),
                         [](__int128_t picoseconds) { return static_cast<double>(picoseconds) / 1e6; });
  if (std::optional<CriticalPathTracker>& tracker = hardware_.watchers.trail) {
    outcome_.path_record = std::move(tracker->record);
  }
  outcome_.computation = std::ranges::max(computation_);
  services_.tally.gather();
  outcome_.control_messages = services_.tally.control_messages;
  outcome_.wasted_rtrs = services_.tally.wasted_rtrs;
  if (services_.crossings) {
    outcome_.wan_bytes = services_.crossings->bytes();
    outcome_.wan_hops = services_.crossings->hops();
  }
  if (hardware_.watchers.log) {
    outcome_.timeline = std::move(hardware_.watchers.log->timeline);
  }
  outcome_.uses_windows = !windows_.empty();
  std::multimap<Time, const AlgorithmUse*> uses;
  choosers_.for_each([&uses](const Chooser& chooser) {
    for (std::size_t index = 0; index < chooser.uses().size(); ++index) {
      uses.emplace(chooser.first_used()[index], &chooser.uses()[index]);
    }
  });
  for (const auto& [time, use] : uses) {
    if (std::ranges::count(outcome_.algorithms, *use) == 0) {
      outcome_.algorithms.push_back(*use);
    }
  }
  outcome_.links = hardware_.network.uses();
  if (hardware_.gpu_links && !outcome_.links.empty()) {
    outcome_.gpu_links = hardware_.gpu_links->uses();
  }
  const NetworkEngine& engine = hardware_.network.engine();
  outcome_.flows = engine.flows();
  outcome_.packets = engine.packet_results(outcome_.duration);
  outcome_.has_outgrown_buffers = engine.has_outgrown_buffers();
  for (std::size_t rank = 0; rank < outcome_.ranks.size(); ++rank) {
    outcome_.ranks[rank].busy = hardware_.cores.busy()[rank];
  }
}

}  // namespace hopcast
