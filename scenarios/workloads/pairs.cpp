// Workloads between pairs of ranks. As in the OSU benchmarks, rank r's partner is r + P/2.

#include "protocols/limits.hpp"
#include "protocols/verbs.hpp"
#include "scenarios/limits.hpp"
#include "scenarios/workloads/workload.hpp"

namespace hopcast {
namespace {

class PingPong final : public Workload {
 public:
  Parameters parameters() override {
    return {size_parameter(size_),
            value("peer", peer_, "The rank that answers rank 0; P/2 by default", {{1, most_ranks}})};
  }

  void prepare(const Job& job) override {
    check_ranks_at_least("ping-pong", 2, job);
    check_rank("peer", peer_.value_or(0), job);
  }

  Task run(Communicator& comm) const override {
    const int peer = peer_.value_or(comm.size() / 2);
    if (comm.rank() == 0) {
      co_await comm.send(input(size_), peer);
      co_await comm.recv(output(size_), peer);
    } else if (comm.rank() == peer) {
      co_await comm.recv(output(size_), 0);
      co_await comm.send(input(size_), 0);
    }
  }

  void report(const Outcome& outcome, Result& result) const override {
    result.time_us = outcome.finished[0].microseconds() / 2;
  }

 private:
  Bytes size_{8};
  std::optional<int> peer_;
};

class RdmaOperation final : public Workload {
 public:
  Parameters parameters() override {
    return {choice("verb", verb_,
                   {{"read", "A request, then the data"},
                    {"write", "The data, then an acknowledgement"},
                    {"atomic", "Eight bytes each way"}},
                   "What rank 0 does to rank P/2"),
            size_parameter(size_)};
  }

  void prepare(const Job& job) override {
    check_ranks_at_least("rdma", 2, job);
    if (job.machine.transport != Transport::rdma) {
      throw InputError("this machine's transport has no RDMA");
    }
    if (verb_ == Verb::atomic && size_ != Bytes(8)) {
      throw InputError("an atomic's size is 8 B");
    }
  }

  Task run(Communicator& comm) const override {
    if (comm.rank() == 0) {
      co_await run_verb(comm, verb_, comm.size() / 2, size_);
    }
  }

 private:
  Verb verb_ = Verb::read;
  Bytes size_{8};
};

class Stream final : public Workload {
 public:
  Parameters parameters() override {
    return {
        size_parameter(size_),
        value("window", window_, "Messages that a sender posts at once", {{1, 1 << 24}}),
        value("pairs", pairs_, "Pairs at work: each rank r below this sends to r + P/2", {{1, most_ranks}}),
        value("bidirectional", bidirectional_, "Both ranks of a pair send")};
  }

  void prepare(const Job& job) override {
    check_ranks_at_least(fmt::format("a stream with pairs = {}", pairs_), std::int64_t{2} * pairs_, job);
    check_in_flight(std::int64_t{window_} * pairs_ * (bidirectional_ ? 2 : 1));
  }

  Task run(Communicator& comm) const override {
    const int half = comm.size() / 2;
    const bool first = comm.rank() < half;
    const int peer = first ? comm.rank() + half : comm.rank() - half;
    if (std::min(comm.rank(), peer) >= pairs_) {
      co_return;
    }
    std::vector<Request> requests;
    for (int i = 0; i < window_ && (!first || bidirectional_); ++i) {
      requests.push_back(comm.irecv(output(size_), peer));
    }
    for (int i = 0; i < window_ && (first || bidirectional_); ++i) {
      requests.push_back(comm.isend(input(size_), peer));
    }
    co_await comm.wait_all(requests);
  }

  void report(const Outcome& /*outcome*/, Result& result) const override {
    if (result.time_us > 0) {
      result.bandwidth_megabytes_per_second = static_cast<double>(result.bytes.count()) / result.time_us;
    }
  }

 private:
  Bytes size_{8};
  int window_ = 64;
  int pairs_ = 1;
  bool bidirectional_ = false;
};

}  // namespace

std::unique_ptr<Workload> make_ping_pong() { return std::make_unique<PingPong>(); }
std::unique_ptr<Workload> make_rdma() { return std::make_unique<RdmaOperation>(); }
std::unique_ptr<Workload> make_stream() { return std::make_unique<Stream>(); }

}  // namespace hopcast
