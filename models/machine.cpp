#include "models/machine.hpp"

namespace hopcast {

int Machine::ranks_per_socket() const {
  return node.binding == Binding::one_socket ? ranks_per_node : (ranks_per_node - 1) / node.sockets + 1;
}

int Machine::socket_of(RankId rank) const {
  const int slot = slot_of(rank) % ranks_per_node;
  return node.binding == Binding::cyclic ? slot % node.sockets : slot / ranks_per_socket();
}

}  // namespace hopcast
