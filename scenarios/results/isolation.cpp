#include "scenarios/results/isolation.hpp"

#include <nlohmann/json.hpp>

#include "protocols/runtime/deadlock.hpp"
#include "sim/process/worker.hpp"

namespace hopcast {

using Encoded = nlohmann::json;

// NOLINTBEGIN(misc-use-anonymous-namespace): argument-dependent lookup must find them
template <class Derived>
static void to_json(Encoded& encoded, const Quantity<Derived>& quantity) {
  encoded = quantity.count();
}
template <class Derived>
static void from_json(const Encoded& encoded, Quantity<Derived>& quantity) {
  quantity = Quantity<Derived>(encoded.get<std::int64_t>());
}
// NOLINTEND(misc-use-anonymous-namespace)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Deadlock::Send, size, local, source, destination)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LinkUse, bytes, busy, queueing)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FlowRecord, source, destination, rail, size, start, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankUse, started, busy, messages, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AlgorithmUse, operation, algorithm, tuning, fallback, is_step, uses_ports,
                                   is_nccls, uses_collnet)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LinkName, from, to)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GpuLinkUse, name, use)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timeline::Work, rank, core, cause, start, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timeline::Flight, source, destination, rail, phase, size, start, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timeline::Message, source, destination, tag, is_rendezvous, size, start,
                                   end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timeline, work, flights, messages)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PathHop, previous, link, source, destination, start, end, added)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PathRecord, hops, last_hops, bytes_by_job)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outcome, finished, messages, bytes, longest, control_messages, wasted_rtrs,
                                   wan_bytes, wan_hops, uses_windows, algorithms, links, duration, ranks,
                                   paths, timeline, in_calls, undivided_by, flows, local_messages,
                                   local_bytes, computation, gpu_links, in_steps_us, path_record)

Outcome run_on(EngineKind engine, const std::function<Outcome()>& simulation) {
  if (engine != EngineKind::simgrid) {
    return simulation();
  }
  const Encoded reply = Encoded::from_cbor(in_worker_process([&] {
    Encoded encoded;
    try {
      encoded["outcome"] = simulation();
    } catch (const Deadlock& deadlock) {
      encoded["deadlock"] = deadlock.what();
      if (const auto send = deadlock.longest_rendezvous()) {
        encoded["send"] = *send;
      }
    }
    std::string bytes;
    Encoded::to_cbor(encoded, bytes);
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
