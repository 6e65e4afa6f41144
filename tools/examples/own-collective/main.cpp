// The `hopcast` command with one more algorithm:
//
//   my-hopcast run bcast.json --sweep workload.algorithm=binomial,two-hops
//   my-hopcast check bcast.json --set workload.algorithm=two-hops --verify

#include <vector>

#include "tools/api/hopcast.hpp"
#include "tools/cli/command_line.hpp"

namespace {

/// The root sends to the first of every `radix` ranks, and each of those to the rest of its own.
hopcast::Task two_hops(hopcast::Communicator comm, hopcast::Call call) {
  const int radix = call.tuning.radix;
  const int place = (comm.rank() - call.root + comm.size()) % comm.size();
  const auto rank_at = [&](int other) { return (call.root + other) % comm.size(); };
  const bool leads = place % radix == 0;
  if (place > 0) {
    const int parent = leads ? 0 : place - place % radix;
    co_await comm.recv(call.out, rank_at(parent));
  }
  std::vector<hopcast::Request> sends;
  for (int leader = radix; place == 0 && leader < comm.size(); leader += radix) {
    sends.push_back(comm.isend(call.out, rank_at(leader)));
  }
  for (int member = place + 1; leads && member < std::min(place + radix, comm.size()); ++member) {
    sends.push_back(comm.isend(call.out, rank_at(member)));
  }
  co_await comm.wait_all(sends);
}

}  // namespace

int main(int argc, char** argv) {
  hopcast::register_algorithm({.operation = hopcast::Collective::bcast,
                               .name = "two-hops",
                               .run = two_hops,
                               .summary = "From the root to leaders, and from each to its group",
                               .takes = {.radix = 4}});
  return hopcast::run_program(argc, argv);
}
