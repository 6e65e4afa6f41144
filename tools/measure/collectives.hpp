#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tools/measure/team.hpp"

namespace hopcast::measure {

/// A collective's arguments. `count` is that of the vector, or of one rank's block.
struct Buffers {
  float* in = nullptr;
  float* out = nullptr;
  int count = 0;
};

/// A collective operation on one team, with rank 0 as its root and a sum as its operator.
struct Collective {
  enum class Data : unsigned char { none, vector, blocks };

  std::string name;
  /// The name of Hopcast's algorithm that it follows; empty for the library's own choice.
  std::string algorithm;
  Data data;
  std::function<void(const Buffers&)> run;
};

// The teams must outlive the results.

std::vector<Collective> library_collectives(const Team& team);
/// The algorithms of Qian and Afsahi, with `ports` messages at once. MPI lets no program name a rail, so the
/// library chooses them.
std::vector<Collective> multi_port_collectives(const Team& team, int ports);
/// The algorithms of MagPIe. `site` has this rank's site, which is a block of the team's ranks.
std::vector<Collective> wide_area_collectives(const Team& team, const Team& site);

/// Sends and receives that are posted one by one, and awaited together.
class Batch {
 public:
  explicit Batch(const Team& team) : comm_(team.comm) {}

  void send(const float* data, int count, int peer) {
    MPI_Isend(data, count, MPI_FLOAT, peer, 0, comm_, &requests_.emplace_back());
  }
  void receive(float* data, int count, int peer) {
    MPI_Irecv(data, count, MPI_FLOAT, peer, 0, comm_, &requests_.emplace_back());
  }
  void wait() {
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    requests_.clear();
  }

 private:
  MPI_Comm comm_;
  std::vector<MPI_Request> requests_;
};

/// The block with this index, in a buffer of blocks of `count` elements.
inline float* block(float* buffer, int index, int count) {
  return buffer + static_cast<std::ptrdiff_t>(index) * count;
}

}  // namespace hopcast::measure
