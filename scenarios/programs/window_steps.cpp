// One-sided steps, on one window over all ranks.

#include "protocols/one_sided/window.hpp"
#include "scenarios/programs/step.hpp"
#include "scenarios/workloads/one_sided_keys.hpp"

namespace hopcast {
namespace {

struct WindowCallTraits {
  WindowCall call;
  std::optional<RmaKind> operation;  ///< What it issues to each target, if it moves data
  bool names_peers = true;
  bool takes_no_check = false;
  bool ends_operations = false;
};

constexpr auto window_calls = std::to_array<WindowCallTraits>({
    {WindowCall::put, RmaKind::put},
    {WindowCall::get, RmaKind::get},
    {WindowCall::accumulate, RmaKind::accumulate},
    {WindowCall::get_accumulate, RmaKind::get_accumulate},
    {WindowCall::fetch_and_op, RmaKind::fetch_and_op},
    {WindowCall::compare_and_swap, RmaKind::compare_and_swap},
    {.call = WindowCall::post, .takes_no_check = true},
    {.call = WindowCall::start, .takes_no_check = true},
    {.call = WindowCall::lock, .takes_no_check = true},
    {.call = WindowCall::flush, .ends_operations = true},
    {.call = WindowCall::unlock, .ends_operations = true},
    {.call = WindowCall::fence, .names_peers = false, .ends_operations = true},
    {.call = WindowCall::complete, .names_peers = false, .ends_operations = true},
    {.call = WindowCall::wait, .names_peers = false, .ends_operations = true},
});

class WindowStep final : public Step {
 public:
  explicit WindowStep(WindowCall call)
      : call_(call), traits_(*std::ranges::find(window_calls, call, &WindowCallTraits::call)) {}

  Parameters parameters() override {
    using enum WindowCall;
    Parameters members;
    if (traits_.names_peers) {
      members.push_back(call_ == post ? peers_.parameter("origin", "The ranks that may access the window")
                                      : peers_.parameter("target", "Ranks, or offsets such as r+1 and x-1"));
    }
    if (traits_.operation) {
      members.push_back(size_parameter(size_));
    } else if (traits_.takes_no_check) {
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

  Task run(ProgramRank& self) const override {
    Window window(self.comm);
    const std::vector<int> peers = peers_.of(self.comm.rank());
    if (traits_.operation) {
      self.in_window += size_ * std::ssize(peers) * 2;  // its own, and as much of the window
      self.set_working_set();
    } else if (traits_.ends_operations) {
      self.in_window = {};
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
      } else if (traits_.operation) {
        window.issue({*traits_.operation, size_}, target);
      }
    }
  }

  WindowCall call_;
  WindowCallTraits traits_;
  Peers peers_;
  Bytes size_{8};
  bool no_check_ = false;
  FenceAssertions assertions_;
  LockKind lock_ = LockKind::exclusive;
};

}  // namespace

std::unique_ptr<Step> make_window_step(WindowCall call) { return std::make_unique<WindowStep>(call); }

}  // namespace hopcast
