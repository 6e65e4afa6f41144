#include "protocols/collectives/in_network/switch_offload.hpp"

#include <cmath>

#include "protocols/runtime/limits.hpp"

namespace hopcast {
namespace {

using enum Collective;

AggregationPipeline::Load load_of(const Call& call, int member) {
  const Bytes total = call.total();
  const Bytes at_root = member == call.root ? total : Bytes();
  switch (call.operation) {
    case bcast:
      return {at_root, total - at_root};
    case reduce:
      return {total, at_root};
    case reduce_scatter:
    case reduce_scatter_block:
      return {total, call.blocks.size(member)};
    case allgather:
    case allgatherv:
      return {call.blocks.size(member), total};
    default:
      return {total, total};
  }
}

/// Where each lane's share of a vector ends, from 0 to 1. Streams share by the rails' bandwidths.
std::vector<double> lane_ends(const TreeGroup& group, std::int64_t lanes, Mode mode) {
  std::vector<double> ends{0};
  for (const RailTree& tree : std::span(group.trees).first(lanes)) {
    const Rate goodput = tree.narrowest.goodput;
    ends.push_back(ends.back() +
                   (mode == Mode::streaming && !goodput.unlimited() ? goodput.bytes_per_second() : 1));
  }
  std::ranges::for_each(ends, [sum = ends.back()](double& end) { end /= sum; });
  return ends;
}

Task receive(Communicator comm, AggregationPipeline& pipeline, int count) {
  if (pipeline.received(comm.rank()) < count) {
    co_await comm.wait_until([&](Action done) { pipeline.await(comm.rank(), count, done); });
  }
}

template <class Item>
bool allows(const std::vector<Item>& listed, Item item) {
  return listed.empty() || std::ranges::count(listed, item) > 0;
}

}  // namespace

std::string unsupported(const Cluster& cluster, const Call& call) {
  if (!cluster.in_network) {
    return "switches that aggregate (machine.in_network)";
  }
  if (!is_reduction(call.operation)) {
    return "";
  }
  if (!call.built_in || !call.commutative) {
    return "one of MPI's own operators";
  }
  if (!allows(cluster.in_network->operators, call.combines)) {
    return fmt::format("switches that have the operator {}",
                       operator_names.at(static_cast<std::size_t>(call.combines)));
  }
  return allows(cluster.in_network->datatypes, call.datatype)
             ? ""
             : fmt::format("switches that can reduce {}",
                           datatype_names.at(static_cast<std::size_t>(call.datatype)));
}

const SwitchOffload::Grant& SwitchOffload::grant(const Context& context) {
  const Grant*& known = by_context_[&context];
  if (known == nullptr) {
    const auto [entry, is_new] = grants_.try_emplace(context.group.members());
    if (Aggregators& aggregators = services_.hardware.aggregators; is_new) {
      entry->second.group = aggregators.reserve(entry->first);
      entry->second.lacks = entry->second.group == nullptr ? aggregators.lack(entry->first) : "";
    }
    known = &entry->second;
  }
  return *known;
}

void SwitchOffload::open(Session& session, const Call& call, Mode mode) {
  const TreeGroup& group = *session.group;
  const Cluster& cluster = services_.hardware.machine.cluster_of(group.members.front());
  const bool streams = mode == Mode::streaming;
  const std::int64_t operations =
      std::max<std::int64_t>(call.total().in_whole(cluster.in_network->payload), 1);
  const std::int64_t lanes = std::min(std::ssize(group.trees), operations);
  const std::vector<double> ends = lane_ends(group, lanes, mode);
  std::vector<AggregationPipeline::Load> loads(group.members.size());
  check_in_flight(streams ? 0 : operations * std::ssize(loads));
  if (streams && !group.keeps_streams) {
    session.lock.emplace(services_.hardware, group, group.trees.front(), loads,
                         AggregationPipeline::Terms{.locks = true});
  }
  for (int lane = 0; lane < lanes; ++lane) {
    const auto share = [&](Bytes size) {
      const auto bytes = static_cast<double>(size.count());
      return Bytes(std::llround(bytes * ends[lane + 1]) - std::llround(bytes * ends[lane]));
    };
    for (int member = 0; member < std::ssize(loads); ++member) {
      const AggregationPipeline::Load whole = load_of(call, member);
      loads[member] = {share(whole.up), share(whole.down)};
    }
    const Bytes total = share(call.total());
    const int fragments = streams ? AggregationPipeline::stream_fragments(total, group.trees[lane], cluster)
                                  : static_cast<int>((operations - 1) / lanes + 1);
    session.lanes.emplace_back(services_.hardware, group, group.trees[lane], loads,
                               AggregationPipeline::Terms{total, fragments, streams});
  }
}

/// Operations take the rails in turn. The core posts one whenever the window has room.
Task SwitchOffload::operate(Communicator comm, Session& session) const {
  const RankId self = comm.member(comm.rank());
  const LogGPTable& loggp = services_.loggp(self);
  const auto lanes = static_cast<int>(session.lanes.size());
  const int operations = lanes * session.lanes.front().fragments();
  const int window = lanes * services_.hardware.machine.cluster_of(self).in_network->outstanding;
  for (int posted = 0, ended = 0; ended < operations; ++ended) {
    for (; posted < std::min(operations, ended + window); ++posted) {
      AggregationPipeline& lane = session.lanes[posted % lanes];
      const Bytes size = lane.fragment(comm.rank(), posted / lanes).up;
      co_await comm.occupy(loggp.at(size).send_cost(size));
      lane.post(comm.rank(), 1);
    }
    AggregationPipeline& lane = session.lanes[ended % lanes];
    const Bytes size = lane.fragment(comm.rank(), ended / lanes).down;
    co_await receive(comm, lane, ended / lanes + 1);
    co_await comm.react({loggp.at(size).receive_cost(size)}, lane.tree().rail);
  }
}

/// The core posts the whole vector, and sees its end. The NICs do the rest.
Task SwitchOffload::stream(Communicator comm, Session& session, Call call) {
  const RankId self = comm.member(comm.rank());
  const LogGP& costs = services_.loggp(self).control();
  const Time pinning = (call.in.size > Bytes() ? services_.registrations.pin(self, call.in) : Time()) +
                       (call.out.size > Bytes() ? services_.registrations.pin(self, call.out) : Time());
  co_await comm.occupy(pinning + costs.send_overhead * std::ssize(session.lanes));
  if (session.lock) {
    session.lock->post(comm.rank(), 1);
    co_await receive(comm, *session.lock, 1);
  }
  for (AggregationPipeline& lane : session.lanes) {
    lane.post(comm.rank(), lane.fragments());
  }
  for (AggregationPipeline& lane : session.lanes) {
    co_await receive(comm, lane, lane.fragments());
  }
  if (--session.receiving == 0 && session.lock) {
    services_.hardware.aggregators.unlock_streams(*session.group);
  }
  co_await comm.react({costs.receive_overhead * std::ssize(session.lanes)}, 0);
}

/// When the first member has its result, all have entered and none has left.
void SwitchOffload::report_result(Session& session, const Call& call) {
  const std::vector<RankId>& members = session.group->members;
  if (services_.crossings) {
    services_.crossings->met(members.front(), members);
  }
  if (services_.observer != nullptr) {
    std::vector<const RailTree*> trees;
    std::ranges::transform(session.lanes, std::back_inserter(trees),
                           [](const AggregationPipeline& lane) { return &lane.tree(); });
    aggregate_symbols(*services_.observer, call, members, session.buffers, trees);
  }
}

Task SwitchOffload::run(Communicator comm, Call call, Mode mode) {
  TreeGroup* group = grant(comm.context()).group;
  const std::pair key(group, comm.context_id());
  std::list<Session>& open_sessions = sessions_[key];
  auto session = std::ranges::find_if(open_sessions,
                                      [&comm](const Session& each) { return !each.buffers[comm.rank()]; });
  if (session == open_sessions.end()) {
    session = open_sessions.emplace(session);
    session->group = group;
    session->present = session->receiving = comm.size();
    session->buffers.resize(comm.size());
    open(*session, call, mode);
  }
  session->buffers[comm.rank()] = {call.in, call.out};
  comm.count_message(load_of(call, comm.rank()).up);

  co_await comm.occupy(services_.hardware.machine.cluster_of(group->members.front()).in_network->overhead);
  if (mode == Mode::streaming) {
    co_await stream(comm, *session, call);
  } else {
    co_await operate(comm, *session);
  }
  if (!std::exchange(session->has_result, true)) {
    report_result(*session, call);
  }
  if (--session->present == 0) {
    open_sessions.erase(session);
    if (open_sessions.empty()) {
      sessions_.erase(key);
    }
  }
}

}  // namespace hopcast
