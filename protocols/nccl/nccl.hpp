#pragma once

#include "protocols/collectives/algorithms.hpp"
#include "protocols/nccl/replay.hpp"
#include "protocols/nccl/send_receive.hpp"

namespace hopcast {

/// NVIDIA's collective library, in one run. It takes the place of MPI's transports and of its main
/// collectives.
///
/// It leaves out registered and symmetric buffers, the grouping of several collectives in one launch, and the
/// computation that its thread blocks displace.
class Nccl {
 public:
  explicit Nccl(World& world);

  /// Whether NCCL has a kernel for the operation, by the algorithm if one is asked for. Any other algorithm
  /// is run as sends and receives.
  static bool has_kernel(Collective operation, const Algorithm* asked);
  /// Runs one rank's part. On a GPU, the kernels of one communicator run one after another.
  Task run(Communicator comm, Call call, const Algorithm* asked);

  /// Names a collective that some rank has not joined, if there is one.
  std::optional<std::string> stall() const;

 private:
  using Kind = std::tuple<Collective, Bytes, Bytes, const Algorithm*>;

  /// One collective, from the first rank's launch to the last one's end.
  struct Session {
    Kind kind;
    int root = 0;
    std::vector<bool> has_joined;
    int running = 0;
    NcclSample* sample = nullptr;
    // It is one of these two.
    std::optional<NcclKernel> kernel;
    std::optional<NcclReplay> replay;
    Time last_launch;
    std::vector<Time> ends;
    std::optional<NcclTraffic> traffic;
  };
  /// The state of one communicator.
  struct Team {
    Team(const Group& group, NcclDevices& devices);

    NcclTopology topology;
    CollNet collnet;
    /// For each rank, how many collectives it has called, and how many of them have ended.
    std::vector<std::pair<std::int64_t, std::int64_t>> counts;
    std::map<std::pair<int, std::int64_t>, Action> queued;  // by rank and number
    std::map<std::int64_t, Session> sessions;
    std::map<Kind, NcclSample> samples;
  };

  Team& team_of(const Context& context);
  Session& join(Team& team, std::int64_t number, const Communicator& comm, const Call& call,
                const Algorithm* asked);
  void open(Team& team, Session& session, const Communicator& comm, const Call& call);
  static void keep_sample(Session& session);

  World& world_;
  NcclDevices devices_;
  NcclTransport transport_;
  std::unordered_map<const Context*, Team> teams_;
  std::vector<const Team*> in_order_;
};

}  // namespace hopcast
