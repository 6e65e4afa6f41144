#include "scenarios/traces/chakra_player.hpp"

#include "protocols/runtime/world.hpp"

namespace hopcast {

/// Starts each of one rank's nodes when those before it have ended.
class ChakraPlayback::Player {
 public:
  Player(const ChakraPlayback& playback, const Communicator& comm, bool buffers_sends)
      : playback_(playback),
        graph_(playback.graph_of(comm.rank())),
        comm_(comm),
        buffers_sends_(buffers_sends),
        waiting_(graph_.predecessor_counts()),
        left_(waiting_.size()),
        changed_at_(comm.now()) {
    // A collective's place among those of its group is that in the file.
    std::vector<std::size_t> seen(graph_.groups.size());
    layouts_.resize(graph_.calls.size());
    for (const ChakraGraph::Node& node : graph_.nodes) {
      if (node.kind == Kind::collective) {
        const int group = graph_.calls[node.call].group_or_peer;
        layouts_[node.call] = playback.teams_.at(graph_.groups[group]).calls[seen[group]++];
      }
    }
  }

  Task run() {
    for (std::uint32_t node = 0; node < waiting_.size(); ++node) {
      if (waiting_[node] == 0) {
        ready_.push_back(node);
      }
    }
    start_ready();
    if (left_ > 0) {
      co_await comm_.wait_until([this](Action done) { when_done_ = done; });
    }
    co_await comm_.wait_all(buffered_);
  }

 private:
  using Kind = ChakraGraph::Kind;

  Time duration_of(const ChakraGraph::Node& node) const {
    const Rates& rates = playback_.rates_;
    const double picoseconds =
        node.kind == Kind::timed
            ? node.microseconds * 1e6
            : std::max(node.flops / rates.flops * 1e12, node.bytes * rates.memory.picoseconds_per_byte());
    return Time::rounded(picoseconds * rates.compute_scale);
  }

  /// Accounts for the time since the last change, and then changes a count.
  void count(int& open, int change) {
    if (open_calls_ > 0 && open_kernels_ == 0) {
      comm_.world().account(comm_.member(comm_.rank()), 0, comm_.now() - changed_at_);
    }
    changed_at_ = comm_.now();
    open += change;
  }

  void start_ready() {
    if (std::exchange(is_starting_, true)) {
      return;
    }
    for (; !ready_.empty(); ready_.pop_front()) {
      const std::uint32_t index = ready_.front();
      const ChakraGraph::Node& node = graph_.nodes[index];
      if (node.kind != Kind::timed && node.kind != Kind::counted) {
        comm_.world().simulator().spawn_at_once(communicate(index));
      } else if (const Time duration = duration_of(node); duration > Time()) {
        count(open_kernels_, node.is_on_cpu ? 0 : 1);
        comm_.on_core(node.stream + 1)
            .compute(duration)
            .start(Action::of<&Player::computed>(this, waiting_[index]));
      } else {
        end(index);
      }
    }
    is_starting_ = false;
    comm_.test({});  // the first core goes on polling
    if (left_ == 0 && when_done_) {
      comm_.world().simulator().after(Time(), *std::exchange(when_done_, std::nullopt));
    }
  }

  void end(std::uint32_t index) {
    --left_;
    std::ranges::copy_if(graph_.successors_of(index), std::back_inserter(ready_),
                         [this](std::uint32_t next) { return --waiting_[next] == 0; });
  }

  void computed(const std::uint32_t& place) {
    const auto index = static_cast<std::uint32_t>(&place - waiting_.data());
    count(open_kernels_, graph_.nodes[index].is_on_cpu ? 0 : -1);
    end(index);
    start_ready();
  }

  Task communicate(std::uint32_t index) {
    const ChakraGraph::Node& node = graph_.nodes[index];
    const ChakraGraph::Call& call = graph_.calls[node.call];
    count(open_calls_, 1);
    if (node.kind == Kind::collective) {
      const Team& team = playback_.teams_.at(graph_.groups[call.group_or_peer]);
      co_await run_collective(comm_.subgroup(team.members), *layouts_[node.call]);
    } else if (node.kind == Kind::receive) {
      co_await comm_.recv(output(call.size), call.group_or_peer, call.tag);
    } else if (buffers_sends_) {
      buffered_.push_back(comm_.isend(input(call.size), call.group_or_peer, call.tag));
    } else {
      co_await comm_.send(input(call.size), call.group_or_peer, call.tag);
    }
    count(open_calls_, -1);
    end(index);
    start_ready();
  }

  const ChakraPlayback& playback_;
  const ChakraGraph& graph_;
  Communicator comm_;
  bool buffers_sends_;
  bool is_starting_ = false;
  std::vector<std::uint32_t> waiting_;
  std::size_t left_;
  std::vector<const Layout*> layouts_;  // by call
  std::deque<std::uint32_t> ready_;
  std::vector<Request> buffered_;
  std::optional<Action> when_done_;
  int open_calls_ = 0;
  int open_kernels_ = 0;
  Time changed_at_;
};

Task ChakraPlayback::run(Communicator& comm, bool buffers_sends) const {
  Player player(*this, comm, buffers_sends);
  co_await player.run();
}

}  // namespace hopcast
