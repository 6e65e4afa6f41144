#include "scenarios/results/isolation.hpp"

#include <nlohmann/json.hpp>

#include "protocols/runtime/deadlock.hpp"
#include "sim/process/worker.hpp"

namespace hopcast {

using Packet = nlohmann::json;

// NOLINTBEGIN(misc-use-anonymous-namespace): argument-dependent lookup must find them
template <class Derived>
static void to_json(Packet& packet, const Quantity<Derived>& quantity) {
  packet = quantity.count();
}
template <class Derived>
static void from_json(const Packet& packet, Quantity<Derived>& quantity) {
  quantity = Quantity<Derived>(packet.get<std::int64_t>());
}
// NOLINTEND(misc-use-anonymous-namespace)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Deadlock::Send, size, local, source, destination)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LinkUse, bytes, busy, queueing)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankUse, started, busy, messages, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AlgorithmUse, operation, algorithm, tuning, fallback, is_step, uses_ports)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timeline::Work, rank, core, cause, start, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timeline::Flight, source, destination, rail, phase, size, start, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timeline::Message, source, destination, tag, is_rendezvous, size, start,
                                   end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timeline, work, flights, messages)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outcome, finished, messages, bytes, longest, control_messages, wasted_rtrs,
                                   wan_bytes, wan_hops, uses_windows, algorithms, links, duration, ranks,
                                   paths, timeline, in_calls, undivided_by)

Outcome run_on(EngineKind engine, const std::function<Outcome()>& simulation) {
  if (engine != EngineKind::simgrid) {
    return simulation();
  }
  const Packet reply = Packet::from_cbor(in_worker_process([&] {
    Packet packet;
    try {
      packet["outcome"] = simulation();
    } catch (const Deadlock& deadlock) {
      packet["deadlock"] = deadlock.what();
      if (const auto send = deadlock.longest_rendezvous()) {
        packet["send"] = *send;
      }
    }
    std::string bytes;
    Packet::to_cbor(packet, bytes);
    return bytes;
  }));
  if (reply.contains("deadlock")) {
    throw Deadlock(reply["deadlock"], reply.contains("send")
                                          ? std::optional(reply["send"].get<Deadlock::Send>())
                                          : std::nullopt);
  }
  return reply["outcome"];
}

}  // namespace hopcast
