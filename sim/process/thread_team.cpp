#include "sim/process/thread_team.hpp"

#include <chrono>
#include <utility>

namespace hopcast {
namespace {

/// Waits until `word` is no longer `old`. Waking a thread takes about as long as this spins.
void await_change(const std::atomic<std::uint32_t>& word, std::uint32_t old) {
  const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
  while (word == old) {
    if (std::chrono::steady_clock::now() > until) {
      word.wait(old);
    }
  }
}

}  // namespace

ThreadTeam::~ThreadTeam() {
  is_over_ = true;
  ++round_;
  round_.notify_all();
}

/// The caller takes tasks from the start and the helpers from the end, so a task tends to stay with one core.
void ThreadTeam::take_tasks(bool from_end) {
  constexpr std::uint64_t half = std::uint64_t{1} << 32;
  for (std::uint64_t open = open_; open % half < open / half;) {
    if (open_.compare_exchange_weak(open, from_end ? open - half : open + 1)) {
      (*work_)(from_end ? open / half - 1 : open % half);
      if (--unfinished_ == 0) {
        unfinished_.notify_one();
      }
      open = open_;
    }
  }
}

void ThreadTeam::help() {
  for (std::uint32_t round = round_; !is_over_; round = round_) {
    take_tasks(true);
    await_change(round_, round);
  }
}

void ThreadTeam::run(std::size_t count, const std::function<void(std::size_t)>& work, bool is_shared) {
  if (!is_shared || threads_ < 2 || count < 2) {
    for (std::size_t index = 0; index < count; ++index) {
      work(index);
    }
    return;
  }
  while (std::cmp_less(helpers_.size() + 1, threads_)) {
    helpers_.emplace_back([this] { help(); });
  }
  work_ = &work;
  unfinished_ = static_cast<std::uint32_t>(count - 1);
  open_ = std::uint64_t{count} << 32 | 1;
  ++round_;
  round_.notify_all();
  work(0);
  take_tasks(false);
  for (std::uint32_t left = unfinished_; left > 0; left = unfinished_) {
    await_change(unfinished_, left);
  }
}

}  // namespace hopcast
