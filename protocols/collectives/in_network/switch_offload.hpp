#pragma once

#include <list>
#include <map>

#include "models/aggregation/pipeline.hpp"
#include "protocols/collectives/algorithms.hpp"
#include "protocols/collectives/in_network/symbolic.hpp"
#include "protocols/runtime/services.hpp"

namespace hopcast {

/// How the switches take a vector: cut into operations that the cores post, or as one stream.
enum class Mode : std::uint8_t { low_latency, streaming };

constexpr std::string_view name_of(Mode mode) {
  return mode == Mode::streaming ? "streaming" : "low-latency";
}

/// What the switches lack for the call's operator and datatype, wherever its ranks are; empty if nothing.
std::string unsupported(const Cluster& cluster, const Call& call);

/// Runs collectives in the switches, for communicators with one rank on each of several nodes of a site.
class SwitchOffload {
 public:
  struct Grant {
    /// The switches' group; null if they have none, and then `lacks` says why.
    TreeGroup* group = nullptr;
    std::string lacks;
  };

  explicit SwitchOffload(Services& services) : services_(services) {}

  /// The communicator's group, reserved when first asked for. Communicators of the same ranks share one.
  const Grant& grant(const Context& context);
  /// Runs one rank's part. The communicator must have a group, which for streaming keeps its trees or queues.
  Task run(Communicator comm, Call call, Mode mode);

 private:
  /// One collective, from the first member's entry until the last has left.
  struct Session {
    TreeGroup* group = nullptr;
    /// The buffers of each member that has entered.
    std::vector<std::optional<Buffers>> buffers;
    int present = 0;
    int receiving = 0;
    /// The round in which the group takes its streaming trees.
    std::optional<AggregationPipeline> lock;
    /// A pipeline on each rail that the collective uses.
    std::deque<AggregationPipeline> lanes;
    bool has_result = false;
  };

  void open(Session& session, const Call& call, Mode mode);
  Task operate(Communicator comm, Session& session) const;
  Task stream(Communicator comm, Session& session, Call call);
  void report_result(Session& session, const Call& call);

  Services& services_;
  std::map<std::vector<RankId>, Grant> grants_;
  std::unordered_map<const Context*, const Grant*> by_context_;
  /// The open sessions, by group and collective. One collective can have several in a row.
  std::map<std::pair<const TreeGroup*, std::uint32_t>, std::list<Session>> sessions_;
};

}  // namespace hopcast
