#include "scenarios/workloads/workload.hpp"

#include <array>

#include "scenarios/limits.hpp"

namespace hopcast {
namespace {

struct WorkloadType {
  const char* name;
  std::unique_ptr<Workload> (*make)();
  const char* help;
};

constexpr auto types = std::to_array<WorkloadType>({
    {"ping-pong", make_ping_pong, "One message there and back; the time is half the round trip"},
    {"round-trip", make_round_trip,
     "Some messages with computation between them, then one answer; the time is the whole"},
    {"stream", make_stream,
     "A window of non-blocking messages between pairs of ranks; gives the bandwidth too"},
    {"dissemination", make_dissemination,
     "ceil(log2 P) rounds; round k sends to r + 2^k and receives from r - 2^k"},
    {"ring-shift", make_ring_shift, "Each step sends to r + 1 and receives from r - 1"},
    {"incast", make_incast, "Many ranks send to one"},
    {"permutation", make_permutation, "Every rank sends one message and receives one"},
    {"rdma", make_rdma, "One RDMA read, write or atomic on bare verbs, until its completion is reaped"},
    {"local", make_local, "Every rank copies or reduces in its own memory"},
    {"collective", make_collective, "One collective, such as allreduce, named by its operation"},
    {"trace", make_trace, "A schedule in GOAL, the text format of LogGOPSim"},
});

}  // namespace

bool is_workload_type(std::string_view name) {
  return std::ranges::count(types, name, &WorkloadType::name) > 0;
}

Parameters ChosenWorkload::parameters() {
  std::vector<Choice> choices;
  std::optional<std::size_t> chosen;
  for (const WorkloadType& each : types) {
    chosen = each.name == type ? choices.size() : chosen;
    choices.push_back({each.name, each.help});
  }
  const auto set = [this](std::size_t index) {
    if (type != types.at(index).name) {
      type = types.at(index).name;
      workload = types.at(index).make();
    }
  };
  Parameters members = workload ? workload->parameters() : Parameters();
  members.insert(
      members.begin(),
      choice("type", std::move(choices), set, [chosen] { return chosen; }, "What the ranks do").required());
  return members;
}

Parameter size_parameter(Bytes& size, std::string help) {
  return value("size", size, std::move(help), {{Bytes(), largest_message}});
}

void check_rank(std::string_view key, int rank, const Job& job) {
  if (rank >= job.ranks) {
    throw InputError(fmt::format("{} is {}, but the ranks are 0 to {}", key, rank, job.ranks - 1));
  }
}

void check_ranks_at_least(std::string_view what, std::int64_t needed, const Job& job) {
  if (job.ranks < needed) {
    throw InputError(
        fmt::format("{} needs {} ranks, but there are {}; raise machine.nodes or machine.ranks_per_node",
                    what, needed, job.ranks));
  }
}

}  // namespace hopcast
