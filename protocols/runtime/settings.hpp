#pragma once

#include <array>
#include <optional>

#include "models/machine/machine.hpp"
#include "protocols/collectives/rules.hpp"
#include "protocols/nccl/settings.hpp"

namespace hopcast {

enum class RendezvousKind : std::uint8_t { read, write, speculative, adaptive, copy };
enum class ProgressKind : std::uint8_t { polling, thread, offload };
enum class OneSidedKind : std::uint8_t { immediate, deferred, batched };
enum class OneSidedTransport : std::uint8_t { rdma, messages };
enum class StripingKind : std::uint8_t { none, bind, round_robin, even, weighted, adaptive };
inline constexpr std::array<const char*, 6> striping_names{"none", "bind",     "round-robin",
                                                           "even", "weighted", "adaptive"};
/// Whether a policy sizes the stripes by the rails' bandwidths.
constexpr bool weighs_rails(StripingKind kind) {
  return kind == StripingKind::weighted || kind == StripingKind::adaptive;
}
/// Whether a policy splits a long message over the rails.
constexpr bool splits_messages(StripingKind kind) { return kind == StripingKind::even || weighs_rails(kind); }

/// Whose rule chooses the rails under a policy that splits messages.
enum class RailRule : std::uint8_t { mvapich, open_mpi };
/// Whether a rank can send and receive long messages by TCP at once; see CopyRendezvous.
enum class ExchangeOrder : std::uint8_t { together, in_turn };

/// A progress thread, which sleeps until something arrives.
struct ProgressThread {
  Time wake_up = microseconds(5);
  /// The thread's share of the rank's core while both have work.
  double share = 0.5;
  bool own_core = false;

  friend bool operator==(const ProgressThread&, const ProgressThread&) = default;
};

/// When an adaptive rendezvous speculates: by the share of the last `window` RTRs that were used, or would
/// have been.
struct Adaptation {
  static constexpr int longest_window = 64;

  int window = 8;
  double stop_below = 0.5;
  double resume_from = 0.75;

  friend bool operator==(const Adaptation&, const Adaptation&) = default;
};

/// The eager limits and fragment of MpiSettings, for one site.
struct EagerLimits {
  Bytes network;
  std::optional<Bytes> shared_memory;
  std::optional<Bytes> fragment;
};

/// How the MPI library behaves.
struct MpiSettings {
  /// The longest message that is sent without waiting for its receive.
  Bytes eager_limit = kibibytes(64);
  std::optional<Bytes> shared_memory_eager_limit;
  /// A longer eager message between nodes goes in fragments of this size.
  std::optional<Bytes> eager_fragment;
  /// Each site's own values of the three above; empty if all sites use those.
  std::vector<EagerLimits> site_limits;
  /// The eager limit between sites. If absent, no message there waits for its receive.
  std::optional<Bytes> wan_eager_limit;
  RendezvousKind rendezvous = RendezvousKind::read;
  Adaptation adaptation;
  /// The fragment size of a `copy` rendezvous, and of one-sided operations by messages.
  Bytes fragment = kibibytes(128);
  ProgressKind progress = ProgressKind::polling;
  ProgressThread thread;
  /// Whether a non-blocking send or receive first polls once. By default it does so only to speculate.
  std::optional<bool> poll_on_post;
  OneSidedKind one_sided = OneSidedKind::immediate;
  OneSidedTransport one_sided_transport = OneSidedTransport::rdma;
  StripingKind striping = StripingKind::none;
  /// The shortest message that is split over the rails.
  Bytes striping_threshold = kibibytes(32);

  CollectiveSettings collectives;

  RailRule rail_rule = RailRule::mvapich;
  ExchangeOrder exchanges = ExchangeOrder::together;
  /// What a rank's eager messages by RDMA may hold until they have arrived. If absent, there is no limit.
  std::optional<Bytes> send_buffer;
  /// A lower eager limit for sends that do not block, within a node and a site.
  std::optional<Bytes> nonblocking_eager_limit;
  /// The time for each entry that a search of a rank's posted receives or unexpected messages passes over.
  Time match_time;
  /// With this the library is NCCL, and every site needs GPUs. Of the settings above, only `collectives`
  /// applies.
  std::optional<NcclSettings> nccl;

  EagerLimits limits_at(int site) const {
    return site_limits.empty() ? EagerLimits{eager_limit, shared_memory_eager_limit, eager_fragment}
                               : site_limits[site];
  }
  /// Sets the eager limit of every transport.
  void set_eager_limits(Bytes limit) {
    wan_eager_limit = shared_memory_eager_limit = eager_limit = limit;
    nonblocking_eager_limit.reset();
    for (EagerLimits& limits : site_limits) {
      limits.shared_memory = limits.network = limit;
    }
  }
  /// Whether a rendezvous uses RDMA at some site.
  bool uses_rdma(const Machine& machine) const {
    return rendezvous != RendezvousKind::copy && machine.has(Transport::rdma);
  }
  bool speculates(const Machine& machine) const {
    return uses_rdma(machine) &&
           (rendezvous == RendezvousKind::speculative || rendezvous == RendezvousKind::adaptive);
  }
};

}  // namespace hopcast
