#include "protocols/collectives/in_network/multicast.hpp"

namespace hopcast {

void HardwareMulticast::attend(const Communicator& comm, int root, const Slice& data, Action done) {
  const Key key{comm.context_id(), comm.member(root)};
  Meeting& meeting = meetings_.try_emplace(key, Meeting{key}).first->second;
  meeting.waiting.push_back(done);
  if (comm.rank() == root) {
    meeting.data = data;
    ready(meeting);
    return;
  }
  meeting.members.push_back(comm.member(comm.rank()));
  meeting.buffers.push_back(data);
  if (std::ssize(meeting.members) == comm.size() - 1) {
    hardware_.network.send({meeting.members.back(), key.second, Bytes()},
                           Action::of<&HardwareMulticast::ready>(this, meeting));
  }
}

void HardwareMulticast::ready(Meeting& meeting) {
  if (--meeting.missing == 0) {
    hardware_.network.multicast(meeting.key.second, meeting.members, meeting.data.size,
                                Action::of<&HardwareMulticast::end>(this, meeting));
  }
}

void HardwareMulticast::end(Meeting& meeting) {
  const RankId root = meeting.key.second;
  if (DataObserver* observer = services_.observer) {
    for (const RankId member : meeting.members) {
      observer->moved(member, {}, root, {});
    }
    for (std::size_t index = 0; index < meeting.members.size(); ++index) {
      observer->moved(root, meeting.data, meeting.members[index], meeting.buffers[index]);
    }
  }
  if (services_.crossings) {
    services_.crossings->met(root, meeting.members);
  }
  for (const Action& done : meeting.waiting) {
    hardware_.simulator.after(Time(), done);
  }
  meetings_.erase(Key(meeting.key));
}

}  // namespace hopcast
