// Carries out a plan. The design is Hopcast's own; see docs/collectives.md.

#include "protocols/collectives/catalogue.hpp"
#include "protocols/collectives/hybrid/planner.hpp"
#include "protocols/collectives/levels.hpp"
#include "protocols/collectives/stand_in.hpp"
#include "protocols/runtime/world.hpp"

namespace hopcast {
namespace {

// The scratch buffers.
constexpr int gathered = 0;
constexpr int inbox = 1;

/// A piece of a segment that goes between a guest and a covered rank.
struct GuestMessage {
  int peer;
  int piece;  ///< From 0 to `pieces` - 1
  int pieces;
};

/// One rank's part in the switches' collective, and in the messages to and from the guests.
class OffloadedPart {
 public:
  OffloadedPart(const Communicator& comm, const Call& call, const Plan& plan)
      : comm_(comm),
        call_(call),
        plan_(plan),
        cover_(*plan.cover),
        segments_(Blocks::even(plan.by_switches, plan.segments, call.element)),
        place_(index_in(cover_.covered, comm.rank())) {}

  Task run() const { return place_ ? as_covered() : as_guest(); }

 private:
  enum class Direction : std::uint8_t { in, out };

  static std::optional<int> index_in(const std::vector<int>& ranks, int rank) {
    const auto found = std::ranges::lower_bound(ranks, rank);
    return found != ranks.end() && *found == rank ? std::optional(static_cast<int>(found - ranks.begin()))
                                                  : std::nullopt;
  }
  static Tag tag(int segment) { return static_cast<Tag>(first_own_tag + segment); }
  /// The first covered rank stands in for a root that is a guest.
  int root_place() const { return index_in(cover_.covered, call_.root).value_or(0); }
  Slice piece_of(const Slice& segment, const GuestMessage& message) const {
    return Blocks::even(segment.size, message.pieces, call_.element).of(segment, message.piece);
  }

  std::vector<GuestMessage> messages(Direction direction) const {
    const bool root_alone =
        call_.operation == (direction == Direction::in ? Collective::bcast : Collective::reduce);
    if (root_alone) {
      const int proxy = cover_.covered[root_place()];
      const bool takes_part = proxy != call_.root && (comm_.rank() == call_.root || comm_.rank() == proxy);
      return takes_part ? std::vector{GuestMessage{comm_.rank() == proxy ? call_.root : proxy, 0, 1}}
                        : std::vector<GuestMessage>();
    }
    const int pieces = plan_.pieces;
    const int first = place_ ? *place_ : *index_in(cover_.guests, comm_.rank()) * pieces;
    const int end = place_ ? static_cast<int>(cover_.guests.size()) * pieces : first + pieces;
    std::vector<GuestMessage> all;
    for (int piece = first; piece < end; piece += place_ ? static_cast<int>(cover_.covered.size()) : 1) {
      if (const int guest = cover_.guests[piece / pieces];
          call_.operation != Collective::bcast || guest != call_.root) {
        all.push_back({place_ ? guest : cover_.partner_of(piece), piece % pieces, pieces});
      }
    }
    return all;
  }

  /// A guest sends one segment at a time, so that the first is not slowed by the later ones.
  Task as_guest() const {
    const Slice given = call_.operation == Collective::bcast ? call_.out : call_.in;
    std::vector<Request> results;
    for (int segment = 0; segment < plan_.segments; ++segment) {
      for (const GuestMessage& message : messages(Direction::out)) {
        results.push_back(
            comm_.irecv(piece_of(segments_.of(call_.out, segment), message), message.peer, tag(segment)));
      }
    }
    for (int segment = 0; segment < plan_.segments; ++segment) {
      std::vector<Request> sends;
      for (const GuestMessage& message : messages(Direction::in)) {
        sends.push_back(
            comm_.isend(piece_of(segments_.of(given, segment), message), message.peer, tag(segment)));
      }
      co_await comm_.wait_all(sends);
    }
    co_await comm_.wait_all(results);
  }

  /// Leaves the guests' contributions, with this rank's, in its `gathered` buffer; in a bcast, in `out`.
  Task gather(int segment) const {
    const std::vector<GuestMessage> all = messages(Direction::in);
    const auto place_for = [&](std::size_t index) {
      const Slice buffer =
          call_.scratch(inbox, {}).sub(plan_.by_switches * static_cast<std::int64_t>(index), {});
      return piece_of(segments_.of(call_.operation == Collective::bcast ? call_.out : buffer, segment),
                      all[index]);
    };
    std::vector<Request> receives(all.size());
    for (std::size_t index = 0; index < all.size(); ++index) {
      receives[index] = comm_.irecv(place_for(index), all[index].peer, tag(segment));
    }
    const Slice own = segments_.of(call_.in, segment);
    const Slice sum = segments_.of(call_.scratch(gathered, {}), segment);
    for (std::size_t index = 0; index < all.size(); ++index) {
      co_await comm_.wait(receives[index]);
      if (!is_reduction(call_.operation)) {
        continue;
      }
      if (index == 0 && plan_.pieces > 1) {
        co_await comm_.copy(own, sum);
      }
      const Slice so_far = index == 0 && plan_.pieces == 1 ? own : piece_of(sum, all[index]);
      co_await comm_.reduce(so_far, place_for(index), piece_of(sum, all[index]));
    }
  }

  Task as_covered() const {
    const bool has_guests = !messages(Direction::in).empty();
    std::vector<Request> gathers(plan_.segments);
    for (int segment = 0; has_guests && segment < plan_.segments; ++segment) {
      gathers[segment] = comm_.start(gather(segment));
    }
    const Slice in = has_guests ? call_.scratch(gathered, {}) : call_.in;
    const Slice out = call_.operation == Collective::reduce && comm_.rank() != call_.root
                          ? call_.scratch(gathered, {})
                          : call_.out;
    std::vector<Request> sends;
    for (int segment = 0; segment < plan_.segments; ++segment) {
      const Call step = call_.step(call_.operation,
                                   call_.operation == Collective::bcast ? Slice() : segments_.of(in, segment),
                                   segments_.of(out, segment), {}, root_place());
      co_await comm_.wait(gathers[segment]);
      co_await comm_.world().sessions().run(comm_.within(*cover_.context, *place_), step, plan_.mode);
      for (const GuestMessage& message : messages(Direction::out)) {
        sends.push_back(comm_.isend(piece_of(step.out, message), message.peer, tag(segment)));
      }
    }
    co_await comm_.wait_all(sends);
  }

  const Communicator& comm_;
  const Call& call_;
  const Plan& plan_;
  const Coverage& cover_;
  Blocks segments_;
  std::optional<int> place_;  // this rank's index among the covered ranks
};

Task on_hosts(const Communicator& comm, const Call& call, const Plan& plan) {
  const auto rest = [&plan](const Slice& buffer) {
    return buffer.size == Bytes() ? buffer : buffer.sub(plan.by_switches, buffer.size - plan.by_switches);
  };
  const Call step = call.step(call.operation, rest(call.in), rest(call.out), {}, call.root);
  // The library chooses the steps, since a user's rule for hybrid could lead back here.
  const AlgorithmRequest request{
      plan.hosts == "default" ? nullptr : &find_algorithm(call.operation, plan.hosts), true};
  return plan.cover == nullptr && !call.is_step ? perform_as_stand_in(comm, step, request)
                                                : perform(comm, step, request);
}

Task on_both(Communicator comm, Call call, const Plan& plan) {
  const OffloadedPart offloaded(comm, call, plan);
  const Request in_switches = comm.start(offloaded.run());
  if (!plan.hosts.empty()) {
    co_await comm.settle();  // so that the switches' part is posted before the core takes on long work
    co_await on_hosts(comm, call, plan);
  }
  co_await comm.wait(in_switches);
}

}  // namespace

OffloadDecision consult_planner(const Communicator& comm, const Call& call) {
  std::string lacks = unsupported(comm.world().machine().cluster_of(comm.member(0)), call);
  return lacks.empty() ? OffloadDecision{"", comm.world().planner().plan(comm, call).text}
                       : OffloadDecision{std::move(lacks)};
}

Task hybrid(Communicator comm, Call call) {
  const Plan& plan = comm.world().planner().plan(comm, call);
  if (comm.hierarchy().has_two_levels() && plan.levels) {
    return by_levels(comm, call, *plan.levels);
  }
  return plan.cover == nullptr ? on_hosts(comm, call, plan) : on_both(comm, call, plan);
}

}  // namespace hopcast
