#pragma once

#include "sim/quantities.hpp"

namespace hopcast {

enum class RendezvousKind : std::uint8_t { read };
enum class ProgressKind : std::uint8_t { polling };

/// How the MPI library behaves.
struct MpiSettings {
  /// The longest message that is sent without waiting for its receive.
  Bytes eager_limit = kibibytes(64);
  RendezvousKind rendezvous = RendezvousKind::read;
  ProgressKind progress = ProgressKind::polling;
};

}  // namespace hopcast
