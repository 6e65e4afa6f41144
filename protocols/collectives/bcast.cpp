#include <bit>

#include "protocols/collectives/algorithms.hpp"

namespace hopcast {

// Thakur, Rabenseifner and Gropp (2005).
Task binomial_bcast(Communicator comm, Call call) {
  const Slice data = output(call.size);
  const int place = comm.ahead(-call.root);
  // A rank's subtree spans its lowest set bit; the root's spans everyone.
  const int span =
      place == 0 ? static_cast<int>(std::bit_ceil(static_cast<unsigned>(comm.size()))) : place & -place;
  if (place != 0) {
    co_await comm.recv(data, comm.ahead(-span));
  }
  for (int distance = span / 2; distance > 0; distance /= 2) {
    if (place + distance < comm.size()) {
      co_await comm.send(data, comm.ahead(distance));
    }
  }
}

}  // namespace hopcast
