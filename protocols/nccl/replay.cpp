#include "protocols/nccl/replay.hpp"

namespace hopcast {

void NcclReplay::add(int rank, Action resume) {
  waiting_.reserve(sample_.sent.size());
  waiting_.emplace_back(rank, resume);
  if (waiting_.size() < sample_.sent.size()) {
    return;
  }
  start_ = devices_.simulator().now();
  for (const auto& [link, size] : sample_.traffic.on_links) {
    links_end_ = std::max(links_end_, devices_.links().carry(link, size, start_));
  }
  on_their_way_ = sample_.traffic.on_network.size() + 1;
  for (const auto& [connection, transfer] : sample_.traffic.on_network) {
    devices_.services().hardware.network.send(transfer, Action::of<&NcclReplay::arrived>(this));
  }
  arrived();
}

void NcclReplay::arrived() {
  if (--on_their_way_ > 0) {
    return;
  }
  for (const auto& [rank, resume] : waiting_) {
    devices_.at(std::max(start_ + sample_.after_last_launch[rank], links_end_), resume, {}, Cause::bandwidth);
  }
}

}  // namespace hopcast
