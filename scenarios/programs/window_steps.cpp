// One-sided steps, on one window over all ranks.

#include "protocols/one_sided/window.hpp"
#include "scenarios/programs/step.hpp"
#include "scenarios/workloads/one_sided_keys.hpp"

namespace hopcast {
namespace {

class WindowStep final : public Step {
 public:
  explicit WindowStep(WindowCall call) : call_(call) {}

  Parameters parameters() override {
    using enum WindowCall;
    Parameters members;
    if (call_ < fence) {
      members.push_back(call_ == post ? peers_.parameter("origin", "The ranks that may access the window")
                                      : peers_.parameter("target", "Ranks, or offsets such as r+1 and x-1"));
    }
    if (call_ < post) {
      members.push_back(size_parameter(size_));
    } else if (call_ <= lock) {
      members.push_back(
          value("no_check", no_check_, "MPI_MODE_NOCHECK: the other side is known to be ready"));
    } else if (call_ == fence) {
      members.push_back(value("no_precede", assertions_.no_precede, "It ends no operation"));
      members.push_back(value("no_succeed", assertions_.no_succeed, "No operation follows it"));
    }
    if (call_ == lock) {
      members.push_back(lock_parameter(lock_));
    }
    return members;
  }

  double prepare(const Stage& stage) override {
    prepare_peers(peers_, stage);
    if (call_ == WindowCall::fence && stage.cast.count < stage.job.ranks) {
      throw InputError("all ranks must take a fence");
    }
    return static_cast<double>(stage.cast.count) *
           static_cast<double>(std::max<std::size_t>(peers_.size(), 1));
  }

  Task run(ProgramRank& actor) const override {
    Window window(actor.comm);
    const std::vector<int> peers = peers_.of(actor.comm.rank());
    if (call_ < WindowCall::post) {
      actor.in_window += size_ * std::ssize(peers) * 2;  // its own, and as much of the window
      actor.set_working_set();
    } else if (call_ >= WindowCall::flush) {
      actor.in_window = {};
    }
    switch (call_) {
      case WindowCall::fence:
        co_await window.fence(assertions_);
        break;
      case WindowCall::post:
        window.post(peers, no_check_);
        break;
      case WindowCall::start:
        co_await window.start(peers, no_check_);
        break;
      case WindowCall::complete:
        co_await window.complete();
        break;
      case WindowCall::wait:
        co_await window.wait();
        break;
      default:
        co_await on_each(window, peers);
    }
  }

 private:
  Task on_each(Window& window, const std::vector<int>& targets) const {
    for (const int target : targets) {
      if (call_ == WindowCall::lock) {
        co_await window.lock(target, lock_, no_check_);
      } else if (call_ == WindowCall::flush) {
        co_await window.flush(target);
      } else if (call_ == WindowCall::unlock) {
        co_await window.unlock(target);
      } else {
        window.issue({static_cast<RmaKind>(call_), size_}, target);  // WindowCall begins as RmaKind does
      }
    }
  }

  WindowCall call_;
  Peers peers_;
  Bytes size_{8};
  bool no_check_ = false;
  FenceAssertions assertions_;
  LockKind lock_ = LockKind::exclusive;
};

}  // namespace

std::unique_ptr<Step> make_window_step(WindowCall call) { return std::make_unique<WindowStep>(call); }

}  // namespace hopcast
