#include "protocols/collectives/in_network/multicast.hpp"

namespace hopcast {

void HardwareMulticast::attend(const Communicator& comm, int root, const Slice& data, Action done) {
  const Key key{comm.context_id(), comm.member(root)};
  Round& round = rounds_.try_emplace(key, Round{key}).first->second;
  round.waiting.push_back(done);
  if (comm.rank() == root) {
    round.data = data;
    ready(round);
    return;
  }
  round.members.push_back(comm.member(comm.rank()));
  round.buffers.push_back(data);
  if (std::ssize(round.members) == comm.size() - 1) {
    hardware_.network.send({round.members.back(), key.second, Bytes()},
                           Action::of<&HardwareMulticast::ready>(this, round));
  }
}

void HardwareMulticast::ready(Round& round) {
  if (--round.missing == 0) {
    hardware_.network.multicast(round.key.second, round.members, round.data.size,
                                Action::of<&HardwareMulticast::end>(this, round));
  }
}

void HardwareMulticast::end(Round& round) {
  const RankId root = round.key.second;
  if (DataObserver* observer = services_.observer) {
    for (const RankId member : round.members) {
      observer->moved(member, {}, root, {});
    }
    for (std::size_t index = 0; index < round.members.size(); ++index) {
      observer->moved(root, round.data, round.members[index], round.buffers[index]);
    }
  }
  if (services_.crossings) {
    services_.crossings->met(root, round.members);
  }
  for (const Action& done : round.waiting) {
    hardware_.simulator.after(Time(), done);
  }
  rounds_.erase(Key(round.key));
}

}  // namespace hopcast
