// SimGrid's time-independent traces, as its smpi_replay.cpp reads them.

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "scenarios/limits.hpp"
#include "scenarios/traces/recorder.hpp"
#include "scenarios/traces/trace_files.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"
#include "sim/units.hpp"

namespace hopcast {
namespace {

using Kind = TraceStep::Kind;
using enum Collective;

/// By SimGrid's codes, on Linux x86-64; 0 where there is no type.
constexpr auto type_sizes = std::to_array<int>(
    {8, 4, 1,  2,  8, 4, 1, 8,  1,  1, 2, 4, 8,  8, 16, 4,  1, 1, 2, 4, 8,  1,  2, 4, 8,  8,  16, 32, 8,
     8, 8, 16, 16, 8, 8, 8, 16, 16, 4, 4, 8, 16, 8, 16, 16, 4, 2, 4, 8, 16, 32, 1, 8, 16, 32, 0,  0,  1});
constexpr int double_code = 0;
constexpr int float_code = 5;
constexpr int byte_code = 6;

/// The words of a line, taken from the left.
class Words {
 public:
  explicit Words(std::string_view line) {
    for (line = trim(line.substr(0, line.find('#'))); !line.empty();) {
      const std::size_t end = std::min(line.find_first_of(" \t"), line.size());
      words_.push_back(line.substr(0, end));
      line = trim(line.substr(end));
    }
  }

  std::size_t left() const { return words_.size() - next_; }
  std::string_view word() {
    if (left() == 0) {
      throw InputError("the line ends too soon");
    }
    return words_[next_++];
  }
  double number() { return parse_number(word()); }
  /// SimGrid writes wildcards and unknown sizes as negative numbers.
  std::int64_t whole() {
    const std::string_view text = word();
    return text.starts_with('-') ? -parse_count(text.substr(1)) : parse_count(text);
  }
  int index() {
    return static_cast<int>(std::clamp<std::int64_t>(whole(), -1000, std::numeric_limits<int>::max()));
  }
  int index_or(int absent) { return left() == 0 ? absent : index(); }
  std::vector<std::int64_t> counts(int ranks) {
    std::vector<std::int64_t> all(std::min<std::size_t>(ranks, left() + 1));
    std::ranges::generate(all, [this] { return parse_count(word()); });
    return all;
  }

 private:
  std::vector<std::string_view> words_;
  std::size_t next_ = 0;
};

class Reader {
 public:
  explicit Reader(std::int64_t ranks) : recorder_(ranks), ranks_(static_cast<int>(ranks)), states_(ranks) {
    recorder_.add_group(Group::range(0, ranks_));
    recorder_.recording().is_in_flops = true;
  }

  void read(std::string_view line) {
    Words words(line);
    rank_ = words.index();
    const std::string action = lower_case(words.word());
    if (std::exchange(own().has_lines, true) && own().has_ended) {
      throw InputError(fmt::format("rank {} goes on after its finalize", rank_));
    }
    if (!local(action, words)) {
      call_ = recorder_.count_call(action);
      if (!message(action, words) && !collective(action, words)) {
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
    /// The number of the step.
    std::optional<std::int64_t> last_test;
  };
  using Pending = std::multimap<Envelope, Begun>;
  struct State {
    int usual_type = byte_code;
    bool has_lines = false;
    bool has_ended = false;
    std::uint64_t requests = 0;
    Pending pending;
    /// Of requests that a test is taken to have ended. A wait may follow all the same.
    std::set<Envelope> tested;
  };

  State& own() { return states_[rank_]; }
  std::int64_t add(TraceStep step) {
    step.call = call_;
    return recorder_.add(rank_, step);
  }
  int type(Words& words) {
    const int code = words.index_or(own().usual_type);
    if (code < 0 || code >= std::ssize(type_sizes) || type_sizes.at(code) == 0) {
      throw InputError(
          fmt::format("the datatype {} is none of SimGrid's predefined ones, so its size is unknown", code));
    }
    return code;
  }
  static std::int64_t bytes(std::int64_t count, int code) {
    return (Bytes(count) * type_sizes.at(code)).count();
  }

  bool local(std::string_view action, Words& words) {
    if (action == "init") {
      own().usual_type = words.left() > 0 && !words.word().empty() ? double_code : byte_code;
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
      words = Words("");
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

  void transfer(std::string_view action, Words& words) {
    const Kind kind = action.ends_with("recv") ? Kind::receive : Kind::send;
    const bool blocks = !action.starts_with('i');
    const int peer = words.index();
    const int tag = words.index();
    const std::int64_t count = words.whole();
    const auto flag_if = [](bool holds, std::uint8_t flag) { return holds ? flag : 0; };
    const auto flags = static_cast<std::uint8_t>(flag_if(blocks, TraceStep::blocking) |
                                                 flag_if(action.ends_with("ssend"), TraceStep::synchronous) |
                                                 flag_if(action.ends_with("bsend"), TraceStep::buffered));
    const std::uint64_t request = post(kind, peer, tag, bytes(count, type(words)), flags);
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

  /// The oldest with just that envelope.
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

  /// Either names its request by the envelope, which may be the message's where the receive had wildcards.
  void wait_or_test(Words& words, bool is_test) {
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

  void exchange(Words& words) {
    const std::int64_t sent = words.whole();
    const int destination = words.index();
    const std::int64_t received = words.whole();
    const int source = words.index();
    const std::uint64_t send =
        post(Kind::send, destination, 0, bytes(sent, type(words)), TraceStep::blocking);
    wait(post(Kind::receive, source, 0, bytes(received, type(words)), TraceStep::blocking));
    wait(send);
  }

  bool message(std::string_view action, Words& words) {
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

  /// The amounts are as Score-P would count them.
  void meet(Collective operation, Amounts amounts, int root = 0, int code = byte_code) {
    const std::map<int, Datatype> by_size{{2, Datatype::int16},
                                          {4, code == float_code ? Datatype::single : Datatype::int32},
                                          {8, code == double_code ? Datatype::real : Datatype::int64}};
    TraceStep step{.kind = Kind::collective,
                   .flags = TraceStep::blocking,
                   .operation = static_cast<std::uint8_t>(operation),
                   .peer = root};
    step.datatype = by_size.contains(type_sizes.at(code)) ? by_size.at(type_sizes.at(code)) : Datatype::byte;
    recorder_.size_collective(rank_, step, amounts, true);
    add(step);
  }
  std::int64_t to_all(std::int64_t size) const { return (Bytes(size) * ranks_).count(); }

  /// The line also has the flops of the operator.
  void reduction(Collective operation, Words& words) {
    const std::vector<std::int64_t> counts = words.counts(operation == reduce_scatter ? ranks_ : 1);
    const double flops = words.number();
    const int root = operation == reduce ? words.index_or(0) : 0;
    const int code = type(words);
    const std::int64_t size = bytes(counts[operation == reduce_scatter ? rank_ : 0], code);
    meet(operation,
         operation == reduce_scatter ? Amounts{0, to_all(size)}
                                     : Amounts{operation == reduce ? size : to_all(size), size},
         root, code);
    recorder_.compute(rank_, flops);
  }

  void blocks(Collective operation, Words& words) {
    const std::int64_t sent =
        words.counts(operation == scatterv ? ranks_ : 1)[operation == scatterv ? rank_ : 0];
    const bool lists_received = operation == gatherv || operation == allgatherv;
    const std::int64_t received = words.counts(lists_received ? ranks_ : 1)[lists_received ? rank_ : 0];
    const int root = has_root(operation) ? words.index_or(0) : 0;
    const std::int64_t out = bytes(sent, type(words));
    const std::int64_t in = bytes(received, type(words));
    // Only some of the two counts mean something at each rank, and with MPI_IN_PLACE.
    const bool scatters = operation == scatter || operation == scatterv;
    const std::int64_t block = !has_root(operation) || (rank_ == root) != scatters ? in : out;
    meet(operation, has_root(operation) ? Amounts{block, block} : Amounts{to_all(block), 0}, root);
  }

  void pairs(Words& words) {
    words.word();
    const std::vector<std::int64_t> sent = words.counts(ranks_);
    words.word();
    const std::vector<std::int64_t> received = words.counts(ranks_);
    const int out = type(words);
    const int in = type(words);
    for (int peer = 0; peer < ranks_; ++peer) {
      add({.kind = Kind::counts,
           .size = bytes(sent[peer], out),
           .request = static_cast<std::uint64_t>(bytes(received[peer], in))});
    }
    meet(alltoallv, {});
  }

  bool collective(std::string_view action, Words& words) {
    const auto* const name = std::ranges::find_if(collective_names, [action](std::string_view each) {
      return same_name(each, action == "exscan" ? "scan" : action);
    });
    const auto operation = static_cast<Collective>(name - collective_names.begin());
    if (action == "comm_dup") {
      meet(allreduce, {to_all(4), 0});
    } else if (name == collective_names.end()) {
      return false;
    } else if (operation == barrier) {
      meet(barrier, {});
    } else if (operation == bcast) {
      const std::int64_t count = words.counts(1)[0];
      const int root = words.index_or(0);
      meet(bcast, {0, bytes(count, type(words))}, root);
    } else if (operation == alltoallv) {
      pairs(words);
    } else {
      is_reduction(operation) ? reduction(operation, words) : blocks(operation, words);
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
      ranks = std::max(
          ranks, 1 + std::min<std::int64_t>(
                         in_context("expected a rank", [first] { return parse_count(first); }), 1 << 30));
      return true;
    });
  }
  if (ranks == 0) {
    throw InputError(fmt::format("{} has no action", files.front().string()));
  }
  const std::string name = (files.size() == 1 ? files.front() : files.front().parent_path()).string();
  Reader reader = in_context(name, [ranks] { return Reader(ranks); });
  for (const std::filesystem::path& file : files) {
    for_each_line(file, [&reader](std::string_view line) {
      reader.read(line);
      return true;
    });
  }
  return in_context(name, [&reader] { return reader.finish(); });
}

}  // namespace hopcast
