// Workloads that load the fabric with one message from each sender.

#include "scenarios/format/limits.hpp"
#include "scenarios/workloads/workload.hpp"

namespace hopcast {
namespace {

class Incast final : public IndependentWorkload {
 public:
  Parameters parameters() override {
    return {size_parameter(size_), value("root", root_, "The rank that receives"),
            value("senders", senders_, "How many of the ranks after the root send; by default all",
                  {{1, most_ranks}})};
  }

  void prepare(const Job& job) override {
    check_ranks_at_least("this incast", senders_.value_or(1) + 1, job);
    check_rank("root", root_, job);
  }

  Task run(Communicator& comm) const override {
    const int senders = senders_.value_or(comm.size() - 1);
    if (comm.rank() == root_) {
      comm.set_working_set(size_ * senders);
      std::vector<Request> requests;
      requests.reserve(senders);
      for (int index = 0; index < senders; ++index) {
        requests.push_back(comm.irecv(output(size_ * senders).block(index, senders), comm.ahead(index + 1)));
      }
      co_await comm.wait_all(requests);
    } else if (comm.ahead(-root_) <= senders) {
      co_await comm.send(input(size_), root_);
    }
  }

 private:
  Bytes size_{8};
  int root_ = 0;
  std::optional<int> senders_;
};

class Permutation final : public IndependentWorkload {
 public:
  Parameters parameters() override {
    return {size_parameter(size_),
            value("shift", shift_, "Each rank r sends to r + shift; by default the seed draws the pairs",
                  {{1, most_ranks}})};
  }

  void prepare(const Job& job) override {
    check_ranks_at_least("this permutation", shift_.value_or(1) + 1, job);
    // One cycle through all the ranks, so that none sends to itself.
    const std::vector<int> cycle =
        RandomStream(job.machine.seed, "permutation", job.first).permutation(job.ranks);
    destinations_.resize(job.ranks);
    sources_.resize(job.ranks);
    for (int place = 0; place < job.ranks; ++place) {
      const int rank = cycle[place];
      destinations_[rank] = shift_ ? (rank + *shift_) % job.ranks : cycle[(place + 1) % job.ranks];
      sources_[destinations_[rank]] = rank;
    }
  }

  Task run(Communicator& comm) const override {
    co_await comm.sendrecv(input(size_), destinations_[comm.rank()], output(size_), sources_[comm.rank()]);
  }

 private:
  Bytes size_{8};
  std::optional<int> shift_;
  std::vector<int> destinations_;
  std::vector<int> sources_;
};

}  // namespace

std::unique_ptr<Workload> make_incast() { return std::make_unique<Incast>(); }
std::unique_ptr<Workload> make_permutation() { return std::make_unique<Permutation>(); }

}  // namespace hopcast
