#include "models/network/rdma.hpp"

namespace hopcast {

void Rdma::round_trip(const Transfer& request, const Transfer& response, Action at_target, Action completed) {
  network_.send(request, Action::of<&Rdma::respond>(this, pool_.make(Trip{response, at_target, completed})));
}

void Rdma::respond(Trip& trip) {
  network_.send(trip.response, trip.completed);
  const Action at_target = trip.at_target;
  pool_.recycle(trip);
  at_target();
}

}  // namespace hopcast
