// SimGrid's time-independent traces, as its smpi_replay.cpp reads them.

#include <fmt/format.h>

#include <utility>

#include "scenarios/format/limits.hpp"
#include "scenarios/traces/simgrid_collectives.hpp"
#include "scenarios/traces/trace_files.hpp"
#include "sim/units/error.hpp"
#include "sim/units/text.hpp"
#include "sim/units/units.hpp"

namespace hopcast {
namespace {

using Kind = TraceStep::Kind;

class SimgridReader {
 public:
  explicit SimgridReader(std::int64_t ranks)
      : recorder_(ranks), ranks_(static_cast<int>(ranks)), states_(ranks) {
    recorder_.add_group(Group::range(0, ranks_));
    recorder_.recording().is_in_flops = true;
  }

  void read(std::string_view line) {
    SimgridLine words(line);
    rank_ = words.index();
    words.usual_type = own().usual_type;
    const std::string action = lower_case(words.word());
    if (std::exchange(own().has_lines, true) && own().has_ended) {
      throw InputError(fmt::format("rank {} goes on after its finalize", rank_));
    }
    if (!local(action, words)) {
      call_ = recorder_.count_call(action);
      if (!message(action, words) &&
          !record_simgrid_collective(action, words, {recorder_, rank_, ranks_, call_})) {
        throw InputError(fmt::format("the action {} of rank {} cannot be replayed", quote(action), rank_));
      }
    }
    if (words.left() > 0) {
      throw InputError(fmt::format("{} has {} too many", action,
                                   counted(static_cast<std::int64_t>(words.left()), "value")));
    }
  }

  Recording finish() {
    for (rank_ = 0; rank_ < ranks_; ++rank_) {
      if (!own().has_ended) {
        throw InputError(fmt::format("the trace is cut off: rank {} has no {}", rank_,
                                     own().has_lines ? "finalize" : "line"));
      }
    }
    return recorder_.finish();
  }

 private:
  using Envelope = std::array<int, 3>;  // the source, the destination and the tag; -1 for any
  struct Begun {
    std::uint64_t request;
    /// The step number of the request's latest test.
    std::optional<std::int64_t> last_test;
  };
  using Pending = std::multimap<Envelope, Begun>;
  struct State {
    int usual_type = SimgridLine::byte_code;
    bool has_lines = false;
    bool has_ended = false;
    std::uint64_t requests = 0;
    Pending pending;
    /// The envelopes of requests that a test is taken to have ended. A wait may still follow.
    std::set<Envelope> tested;
  };

  State& own() { return states_[rank_]; }
  std::int64_t add(TraceStep step) {
    step.call = call_;
    return recorder_.add(rank_, step);
  }
  bool local(std::string_view action, SimgridLine& words) {
    if (action == "init") {
      own().usual_type =
          words.left() > 0 && !words.word().empty() ? SimgridLine::double_code : SimgridLine::byte_code;
    } else if (action == "finalize") {
      own().has_ended = true;
      end_tested(own().pending.begin(), own().pending.end());
    } else if (action == "compute") {
      recorder_.compute(rank_, words.number());
    } else if (action == "sleep") {
      add({.kind = Kind::sleep, .size = Time::rounded(words.number() * 1e12).count()});
    } else if (action == "comm_size") {
      if (const std::int64_t size = words.whole(); size != ranks_) {
        throw InputError(fmt::format("comm_size is {}, but the trace has {}, and names no other communicator",
                                     size, counted(ranks_, "rank")));
      }
    } else if (action == "location") {
      words = SimgridLine("");
    } else {
      return false;
    }
    return true;
  }

  std::uint64_t post(Kind kind, int peer, int tag, std::int64_t size, std::uint8_t flags) {
    constexpr int null_peer = -666;
    const bool receives = kind == Kind::receive;
    if (peer != null_peer) {
      add({.kind = kind,
           .flags = flags,
           .peer = receives && peer < 0 ? any_source : peer,
           .tag = receives && tag < 0 ? any_tag : static_cast<Tag>(tag),
           .size = receives && size < 0 ? largest_message.count() : size,
           .request = own().requests});
    }
    return own().requests++;
  }
  void wait(std::uint64_t request) { add({.kind = Kind::wait, .request = request}); }

  void transfer(std::string_view action, SimgridLine& words) {
    const Kind kind = action.ends_with("recv") ? Kind::receive : Kind::send;
    const bool blocks = !action.starts_with('i');
    const int peer = words.index();
    const int tag = words.index();
    const std::int64_t count = words.whole();
    const auto flag_if = [](bool holds, std::uint8_t flag) { return holds ? flag : 0; };
    const auto flags = static_cast<std::uint8_t>(flag_if(blocks, TraceStep::blocking) |
                                                 flag_if(action.ends_with("ssend"), TraceStep::synchronous) |
                                                 flag_if(action.ends_with("bsend"), TraceStep::buffered));
    const std::uint64_t request = post(kind, peer, tag, SimgridLine::bytes(count, words.type()), flags);
    if (blocks) {
      wait(request);
    } else {
      const int other = std::max(peer, -1);
      const Envelope envelope =
          kind == Kind::send ? Envelope{rank_, other, tag} : Envelope{other, rank_, std::max(tag, -1)};
      if (const auto oldest = find(envelope); oldest != own().pending.end()) {
        end_tested(oldest, std::next(oldest));
      }
      own().pending.emplace(envelope, Begun{request});
    }
  }

  /// The oldest pending request with exactly this envelope.
  Pending::iterator find(const Envelope& envelope) {
    const auto found = own().pending.lower_bound(envelope);
    return found != own().pending.end() && found->first == envelope ? found : own().pending.end();
  }

  /// The trace does not say whether a test succeeded. These requests get no wait, so their last test did.
  void end_tested(Pending::iterator first, Pending::iterator last) {
    while (first != last) {
      if (const auto each = first++; const std::optional<std::int64_t> test = each->second.last_test) {
        recorder_.replace(rank_, *test, {.kind = Kind::wait, .request = each->second.request});
        recorder_.note("a request that is tested and not waited for is taken to end at its last test");
        own().tested.insert(each->first);
        own().pending.erase(each);
      }
    }
  }

  /// A wait or test names its request by envelope, which may be the message's if the receive had wildcards.
  void wait_or_test(SimgridLine& words, bool is_test) {
    const int source = std::max(words.index(), -1);
    const int destination = std::max(words.index(), -1);
    const int tag = std::max(words.index(), -1);
    bool may_have_ended = is_test;
    for (const Envelope& envelope : {Envelope{source, destination, tag},
                                     {-1, destination, tag},
                                     {source, destination, -1},
                                     {-1, destination, -1}}) {
      if (const auto found = find(envelope); found != own().pending.end()) {
        if (is_test) {
          found->second.last_test = add({.kind = Kind::poll});
        } else {
          wait(own().pending.extract(found).mapped().request);
        }
        return;
      }
      may_have_ended = may_have_ended || own().tested.contains(envelope);
    }
    if (!may_have_ended) {
      throw InputError(
          fmt::format("rank {} waits for a message from {} to {} with tag {}, which it has not begun", rank_,
                      source, destination, tag));
    }
    add({.kind = Kind::poll});
  }

  void exchange(SimgridLine& words) {
    const std::int64_t sent = words.whole();
    const int destination = words.index();
    const std::int64_t received = words.whole();
    const int source = words.index();
    const std::uint64_t send =
        post(Kind::send, destination, 0, SimgridLine::bytes(sent, words.type()), TraceStep::blocking);
    wait(post(Kind::receive, source, 0, SimgridLine::bytes(received, words.type()), TraceStep::blocking));
    wait(send);
  }

  bool message(std::string_view action, SimgridLine& words) {
    constexpr auto transfers = std::to_array<std::string_view>({"send", "ssend", "bsend", "recv"});
    if (std::ranges::count(transfers, action.substr(action.starts_with('i') ? 1 : 0)) > 0) {
      transfer(action, words);
    } else if (action == "sendrecv") {
      exchange(words);
    } else if (action == "wait") {
      wait_or_test(words, false);
    } else if (action == "waitall") {
      if (const int count = words.index_or(-1);
          count >= 0 && count < std::ssize(own().pending)) {  // it does not say which
        end_tested(own().pending.begin(), own().pending.end());
      }
      for (const auto& entry : std::exchange(own().pending, {})) {
        wait(entry.second.request);
      }
    } else if (action == "test") {
      wait_or_test(words, true);
    } else {
      return false;
    }
    return true;
  }

  Recorder recorder_;
  int ranks_;
  std::vector<State> states_;
  int rank_ = 0;
  std::uint16_t call_ = 0;
};

}  // namespace

Recording read_simgrid(std::span<const std::filesystem::path> files) {
  std::int64_t ranks = 0;
  for (const std::filesystem::path& file : files) {
    for_each_line(file, [&ranks](std::string_view line) {
      const std::string_view first = line.substr(0, line.find_first_of(" \t"));
      ranks = std::max(ranks, 1 + std::min<std::int64_t>(
                                      in_context("expected a rank", [first] { return parse_count(first); }),
                                      std::int64_t{1} << 62));
      return true;
    });
  }
  if (ranks == 0) {
    throw InputError(fmt::format("{} has no action", files.front().string()));
  }
  const std::string name = (files.size() == 1 ? files.front() : files.front().parent_path()).string();
  SimgridReader reader = in_context(name, [ranks] { return SimgridReader(ranks); });
  for (const std::filesystem::path& file : files) {
    for_each_line(file, [&reader](std::string_view line) {
      reader.read(line);
      return true;
    });
  }
  return in_context(name, [&reader] { return reader.finish(); });
}

}  // namespace hopcast
