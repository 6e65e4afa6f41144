// Steps that send, receive and wait.

#include "protocols/runtime/limits.hpp"
#include "scenarios/programs/grid_slices.hpp"
#include "scenarios/programs/step.hpp"
#include "scenarios/workloads/collective_call.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

class MessageStep final : public Step {
 public:
  explicit MessageStep(Messaging kind)
      : sends_(kind != Messaging::recv && kind != Messaging::irecv),
        receives_(kind != Messaging::send && kind != Messaging::isend),
        blocks_(kind != Messaging::isend && kind != Messaging::irecv) {}

  Parameters parameters() override {
    Parameters members{size_parameter(size_), value("tag", tag_text_, "A number; for a receive also any")};
    if (sends_) {
      members.push_back(to_.parameter("to", "Ranks, or offsets such as r+1 and x-1"));
      members.push_back(value("synchronous", synchronous_, "The send waits for its receive to match"));
    }
    if (receives_) {
      members.push_back(from_.parameter("from", "Ranks, offsets such as r-1 and x+1, or any"));
    }
    return members;
  }

  double prepare(const Stage& stage) override {
    prepare_peers(to_, stage);
    prepare_peers(from_, stage, true);
    if (sends_ && receives_ && to_.size() != from_.size()) {
      throw InputError("to and from must name as many peers as each other");
    }
    const bool is_any = same_name(tag_text_, "any");
    const std::int64_t tag = is_any ? any_tag : in_context("tag", [this] { return parse_count(tag_text_); });
    if (is_any ? sends_ : tag > std::numeric_limits<int>::max()) {
      throw InputError(is_any ? "only a receive can have any tag" : "a tag is at most 2147483647");
    }
    tag_ = static_cast<Tag>(tag);
    ranks_ = stage.cast.count;
    return static_cast<double>(ranks_) * static_cast<double>(std::max(to_.size(), from_.size()));
  }

  bool starts_requests() const override { return !blocks_; }

  Task run(ProgramRank& self) const override {
    const Communicator& comm = self.comm;
    std::vector<Request>& requests = self.requests;
    const Bytes buffers = size_ * static_cast<std::int64_t>(to_.size() + from_.size());
    self.in_messages += blocks_ ? Bytes() : buffers;
    self.set_working_set(blocks_ ? buffers : Bytes());
    for (std::size_t index = 0; index < std::max(to_.size(), from_.size()); ++index) {
      const std::size_t earlier = requests.size();
      if (const std::optional<int> peer = sends_ ? to_.at(index, comm.rank()) : std::nullopt) {
        requests.push_back(
            comm.isend(input(size_), *peer, tag_, {.synchronous = synchronous_, .blocking = blocks_}));
      }
      if (const std::optional<int> peer = receives_ ? from_.at(index, comm.rank()) : std::nullopt) {
        requests.push_back(comm.irecv(output(size_), *peer, tag_));
      }
      if (blocks_) {
        co_await comm.wait_all(std::span(requests).subspan(earlier));
        requests.resize(earlier);
      }
    }
    check_in_flight(std::ssize(requests) * ranks_ / 2);
  }

 private:
  bool sends_;
  bool receives_;
  bool blocks_;
  Bytes size_{8};
  std::string tag_text_ = "0";
  Tag tag_ = 0;
  Peers to_;
  Peers from_;
  bool synchronous_ = false;
  int ranks_ = 0;
};

class CollectiveStep final : public Step {
 public:
  Parameters parameters() override {
    Parameters members = call_.parameters();
    members.push_back(
        value("along", along_, "Axes of the grid, such as x or xy: it runs in each line or plane of ranks"));
    return members;
  }

  double prepare(const Stage& stage) override {
    if (stage.cast.count < stage.job.ranks) {
      group_ = Group::of(stage.cast.members());
    }
    if (!along_.empty() && group_) {
      throw InputError("all ranks must take a collective along an axis");
    }
    if (!along_.empty()) {
      slices_.emplace(stage.grid, along_);
    }
    call_.prepare(
        {stage.job.first, slices_ ? slices_->size() : stage.cast.count, stage.job.machine, stage.job.mpi});
    for (const std::string& note : call_.notes()) {
      stage.note(note);
    }
    if (stage.cast.count == 1 && stage.job.ranks > 1) {
      stage.note(
          "the collective has one rank, and so sends nothing; all its members must take the same step");
    }
    return stage.cast.count;
  }

  bool starts_requests() const override { return call_.is_nonblocking(); }
  std::string label(const std::string& /*type*/) const override {
    return call_.operation() + (along_.empty() ? "" : " along " + along_);
  }

  Task run(ProgramRank& self) const override {
    const Communicator comm = members_of(self.comm);
    co_await call_.run(comm, self.requests);
    check_in_flight(std::ssize(self.requests) * comm.size() / 2);
    if (!call_.is_nonblocking()) {
      self.set_working_set();
    }
  }

 private:
  Communicator members_of(const Communicator& all) const {
    if (slices_) {
      return slices_->of(all);
    }
    return group_ ? all.subgroup(*group_) : all;
  }

  CollectiveCall call_;
  std::string along_;
  std::optional<GridSlices> slices_;
  std::optional<Group> group_;
};

class WaitStep final : public Step {
 public:
  Parameters parameters() override {
    return {list("for", names_, "The requests, by the names that their steps give them; by default all",
                 [](std::string& name) { return value("", name, "A request"); })};
  }

  double prepare(const Stage& stage) override {
    for (const std::string& name : names_) {
      numbers_.push_back(stage.names->request(name).number);
    }
    return stage.cast.count;
  }

  Task run(ProgramRank& self) const override {
    const std::size_t kept = names_.empty() ? 0 : self.requests.size();
    const auto chosen = std::ranges::stable_partition(self.named, [this](const auto& each) {
      return !names_.empty() && std::ranges::count(numbers_, each.first) == 0;
    });
    for (auto& [number, request] : chosen) {
      self.requests.push_back(std::move(request));
    }
    self.named.erase(chosen.begin(), chosen.end());
    co_await self.comm.wait_all(std::span(self.requests).subspan(kept));
    self.requests.resize(kept);
    self.in_messages = self.requests.empty() && self.named.empty() ? Bytes() : self.in_messages;
  }

 private:
  std::vector<std::string> names_;
  std::vector<int> numbers_;
};

class TestStep final : public Step {
 public:
  Task run(ProgramRank& self) const override { return self.comm.make_progress(); }
};

}  // namespace

std::unique_ptr<Step> make_message_step(Messaging kind) { return std::make_unique<MessageStep>(kind); }
std::unique_ptr<Step> make_collective_step() { return std::make_unique<CollectiveStep>(); }
std::unique_ptr<Step> make_wait_step() { return std::make_unique<WaitStep>(); }
std::unique_ptr<Step> make_test_step() { return std::make_unique<TestStep>(); }

}  // namespace hopcast
