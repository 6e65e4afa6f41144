#include "protocols/nccl/nccl.hpp"

#include <fmt/format.h>

#include "protocols/runtime/world.hpp"
#include "protocols/transports/transports.hpp"
#include "sim/units/error.hpp"
#include "sim/units/units.hpp"

namespace hopcast {

Nccl::Team::Team(const Group& group, NcclDevices& devices)
    : topology(group, devices.machine(), devices.links(), devices.settings()),
      collnet(devices.services().hardware, topology),
      counts(group.size()) {}

Nccl::Nccl(World& world)
    : world_(world),
      devices_(world.services()),
      transport_(devices_, [this](std::uint32_t id) -> const NcclTopology& {
        return team_of(world_.context_with(id)).topology;
      }) {
  world.services().transports->between_gpus = &transport_;
}

bool Nccl::has_kernel(Collective operation, const Algorithm* asked) {
  if (asked != nullptr) {
    return nccl_algorithm_named(operation, asked->name).has_value();
  }
  return operation == Collective::barrier || !nccl_algorithms(operation).empty();
}

Nccl::Team& Nccl::team_of(const Context& context) {
  const auto [team, is_new] = teams_.try_emplace(&context, context.group, devices_);
  if (is_new) {
    in_order_.push_back(&team->second);
  }
  return team->second;
}

void Nccl::open(Team& team, Session& session, const Communicator& comm, const Call& call) {
  const NcclSettings& settings = devices_.settings();
  session.has_joined.resize(comm.size());
  session.running = comm.size();
  // The ranks of a rooted collective need not be in it at once.
  if (!settings.exact && world_.services().observer == nullptr && !has_root(call.operation)) {
    session.sample = &team.samples[session.kind];
  }
  if (session.sample != nullptr && session.sample->runs >= NcclSample::wanted) {
    session.replay.emplace(devices_, *session.sample);
    return;
  }
  const Algorithm* asked = std::get<const Algorithm*>(session.kind);
  const std::optional<NcclAlgorithm> forced =
      asked == nullptr ? std::nullopt : nccl_algorithm_named(call.operation, asked->name);
  const NcclTuning tuning(team.topology, settings);
  const bool wants_switches = call.operation == Collective::allreduce && team.topology.node_count() > 1 &&
                              (forced ? tuning.uses_collnet(*forced) : settings.collnet);
  const std::string switches_lack = wants_switches ? team.collnet.lacks(call) : "mpi.nccl.collnet";
  NcclPlan plan = tuning.plan(call, forced, switches_lack);
  if (wants_switches && !switches_lack.empty() && plan.fallback.empty()) {
    plan.fallback = "collnet needs " + switches_lack;
  }
  if (world_.is_timed(comm.member(0))) {
    world_.chooser().list(
        {.operation = std::string(name_of(call.operation)),
         .algorithm = std::string(name_of(plan.algorithm)),
         .tuning = fmt::format("protocol={} channels={}{}", name_of(plan.protocol), plan.channels,
                               plan.stall > Time() ? " stall=" + to_string(plan.stall) : ""),
         .fallback = plan.fallback,
         .is_step = call.is_step,
         .is_nccls = true,
         .uses_collnet = tuning.uses_collnet(plan.algorithm)},
        comm.now());
  }
  if (session.sample != nullptr && session.sample->runs + 1 == NcclSample::wanted) {
    session.traffic.emplace();
  }
  session.ends.resize(comm.size());
  session.kernel.emplace(devices_, team.topology, team.collnet, std::move(plan), call.element,
                         session.traffic ? &*session.traffic : nullptr);
}

Nccl::Session& Nccl::join(Team& team, std::int64_t number, const Communicator& comm, const Call& call,
                          const Algorithm* asked) {
  const Kind kind{call.operation, call.total(), call.element, asked};
  const auto [place, is_new] = team.sessions.try_emplace(number);
  Session& session = place->second;
  if (is_new) {
    session.kind = kind;
    session.root = call.root;
    open(team, session, comm, call);
  } else if (session.kind != kind || session.root != call.root) {
    throw InputError(fmt::format("rank {} calls {} of {} where another rank of its group calls {} of {}{}",
                                 comm.member(comm.rank()), name_of(call.operation), call.total(),
                                 name_of(std::get<0>(session.kind)), std::get<1>(session.kind),
                                 session.root == call.root ? "" : " with another root"));
  }
  session.has_joined[comm.rank()] = true;
  session.last_launch = comm.now();
  return session;
}

void Nccl::keep_sample(Session& session) {
  NcclSample& sample = *session.sample;
  if (sample.runs >= NcclSample::wanted) {  // replays may be reading it
    return;
  }
  std::ranges::for_each(session.ends, [&](Time& end) { end = std::max(end - session.last_launch, Time()); });
  if (sample.runs == 0 || std::ranges::max(session.ends) < std::ranges::max(sample.after_last_launch)) {
    sample.after_last_launch = session.ends;
  }
  if (session.traffic) {
    sample.traffic = std::move(*session.traffic);
    for (int rank = 0; rank < std::ssize(session.ends); ++rank) {
      sample.sent.push_back(session.kernel->sent_by(rank));
    }
  }
  sample.runs = session.traffic ? NcclSample::wanted : std::min(sample.runs + 1, NcclSample::wanted - 1);
}

Task Nccl::run(Communicator comm, Call call, const Algorithm* asked) {
  world_.need_one_thread("NCCL");
  constexpr std::array operators{Operator::sum, Operator::product, Operator::min, Operator::max};
  if (!call.built_in || std::ranges::count(operators, call.combines) == 0) {
    throw InputError("NCCL reduces only by sum, product, min and max");
  }
  // NCCL has no barrier, so programs use a short allreduce.
  call.operation = call.operation == Collective::barrier ? Collective::allreduce : call.operation;
  if (comm.size() == 1) {
    if (world_.is_timed(comm.member(0)) && !call.is_step) {
      world_.chooser().list(
          {.operation = std::string(name_of(call.operation)), .algorithm = "ring", .is_nccls = true},
          comm.now());
    }
    if (call.operation != Collective::bcast) {
      co_await comm.copy(call.in, call.out);
    }
    co_return;
  }
  const int rank = comm.rank();
  Team& team = team_of(comm.context());
  auto& [called, ended] = team.counts[rank];
  const std::int64_t number = called++;
  const Time launch = devices_.launch(comm.member(rank), false);
  if (ended < number) {
    co_await Until{[&](Action resume) { team.queued[{rank, number}] = resume; }};
  }
  if (launch > comm.now()) {
    co_await devices_.until(launch, Cause::overhead);
  }

  Session& session = join(team, number, comm, call, asked);
  NcclKernel::Sent sent;
  if (session.replay) {
    co_await session.replay->join(rank);
  } else {
    const NcclPlan& plan = session.kernel->plan();
    co_await devices_.until(comm.now() + devices_.settings().costs_of(plan.protocol).start + plan.stall,
                            Cause::overhead);
    co_await session.kernel->run(comm, call);
    session.ends[rank] = comm.now();
    sent = session.kernel->sent_by(rank);
  }
  for (const auto& [peer, size] : session.replay ? session.sample->sent[rank] : sent) {
    comm.count_message(size, peer);
  }
  if (--session.running == 0) {
    if (session.kernel && session.sample != nullptr) {
      keep_sample(session);
    }
    team.sessions.erase(number);
  }
  if (const auto next = team.queued.extract({rank, ++ended})) {
    devices_.simulator().after(Time(), next.mapped());
  }
}

std::optional<std::string> Nccl::stall() const {
  for (const Team* team : in_order_) {
    for (const auto& [number, session] : team->sessions) {
      if (const auto absent = std::ranges::find(session.has_joined, false);
          absent != session.has_joined.end()) {
        return fmt::format(
            "deadlock: rank {} never joins collective {} of its group of {} ranks, which is {} of {}",
            team->topology.group()[static_cast<int>(absent - session.has_joined.begin())], number + 1,
            team->topology.ranks(), name_of(std::get<0>(session.kind)), std::get<1>(session.kind));
      }
    }
  }
  return std::nullopt;
}

}  // namespace hopcast
