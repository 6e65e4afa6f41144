// SimGrid's time-independent traces, as its tracer writes them (instr_private.hpp, smpi_pmpi_*.cpp) and as
// its smpi_replay.cpp reads them.

#include <fmt/format.h>

#include <utility>

#include "scenarios/traces/simgrid_messages.hpp"
#include "scenarios/traces/simgrid_requests.hpp"
#include "scenarios/traces/simgrid_windows.hpp"
#include "scenarios/traces/trace_files.hpp"
#include "sim/units/error.hpp"
#include "sim/units/text.hpp"
#include "sim/units/units.hpp"

namespace hopcast {
namespace {

using Kind = TraceStep::Kind;

class SimgridReader {
 public:
  explicit SimgridReader(std::int64_t ranks) : recorder_(ranks), ranks_(static_cast<int>(ranks)) {
    recorder_.add_group(Group::range(0, ranks_));
    recorder_.recording().is_in_flops = true;
    states_.reserve(ranks);
    for (int rank = 0; rank < ranks_; ++rank) {
      states_.push_back({SimgridRequests(recorder_, rank)});
    }
  }
  SimgridReader(const SimgridReader&) = delete;
  SimgridReader& operator=(const SimgridReader&) = delete;

  /// Counts a line's messages, in a pass before `read`.
  void survey(std::string_view line) {
    SimgridLine words(line);
    const int rank = words.index();
    const std::string action = lower_case(words.word());
    states_.at(rank).has_starts = states_.at(rank).has_starts || action == "start";
    for (const SimgridTransfer& transfer : read_simgrid_transfers(action, words, rank)) {
      envelopes_.count(rank, transfer);
    }
  }
  void end_survey() { envelopes_.infer(); }

  void read(std::string_view line) {
    SimgridLine words(line);
    rank_ = words.index();
    words.usual_type = own().usual_type;
    const std::string action = lower_case(words.word());
    own().has_lines = true;
    if (own().has_ended) {
      if (action == "compute" || action == "sleep" || action == "location") {
        return;
      }
      throw InputError(fmt::format(
          "rank {} goes on after its finalize; if the files are of several runs, name the list of one",
          rank_));
    }
    if (!local(action, words)) {
      own().requests.call = recorder_.count_call(action);
      if (!message(action, words) && !completion(action, words) &&
          !own().windows.read(action, words, call()) && !record_simgrid_collective(action, words, call())) {
        throw InputError(fmt::format("the action {} of rank {} cannot be replayed{}", quote(action), rank_,
                                     action == "startall" ? ": SimGrid does not record its messages" : ""));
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
    if (may_lack_messages_) {
      recorder_.check_messages(
          "SimGrid does not record MPI_Cancel, or an MPI_Sendrecv with MPI_PROC_NULL on one side");
    }
    try {
      return recorder_.finish();
    } catch (const InputError& error) {
      throw InputError(fmt::format(
          "{}; SimGrid records no communicator, so a collective must be over all ranks", error.what()));
    }
  }

 private:
  struct State {
    SimgridRequests requests;
    SimgridWindows windows;
    int usual_type = SimgridLine::byte_code;
    bool has_lines = false;
    bool has_starts = false;
    bool has_ended = false;
  };

  State& own() { return states_[rank_]; }
  RecordedCall call() { return {recorder_, rank_, ranks_, own().requests.call, &own().requests}; }

  bool local(std::string_view action, SimgridLine& words) {
    if (action == "init") {
      own().usual_type =
          words.left() > 0 && !words.word().empty() ? SimgridLine::double_code : SimgridLine::byte_code;
    } else if (action == "finalize") {
      own().has_ended = true;
      own().requests.finish();
    } else if (action == "compute") {
      recorder_.compute(rank_, words.number());
    } else if (action == "sleep") {
      recorder_.add(rank_, {.kind = Kind::sleep, .size = Time::rounded(words.number() * 1e12).count()});
    } else if (action == "comm_size") {
      if (const std::int64_t size = words.whole(); size != ranks_) {
        throw InputError(fmt::format("comm_size is {}, but the trace has {}, and names no other communicator",
                                     size, counted(ranks_, "rank")));
      }
    } else if (action == "io") {
      recorder_.note("the trace has calls of MPI-IO, which take no time in the replay");
      words.skip(words.left());
    } else if (action == "location" || action == "iteration_in" || action == "iteration_out") {
      words.skip(words.left());
    } else {
      return false;
    }
    return true;
  }

  /// The step of a transfer, unless its peer is MPI_PROC_NULL.
  std::optional<TraceStep> step_of(SimgridTransfer transfer) {
    constexpr Tag sendrecv_tag = std::numeric_limits<int>::max();
    if (transfer.peer == SimgridTransfer::any_or_no_peer) {
      transfer.peer =
          envelopes_.is_wildcard(rank_, transfer.tag) ? SimgridTransfer::any_peer : SimgridTransfer::no_peer;
    }
    if (transfer.peer == SimgridTransfer::no_peer) {
      return std::nullopt;
    }
    if (envelopes_.meets_sendrecv(rank_, transfer)) {
      recorder_.note(
          "sendRecv records no tag, so it matches calls with any tag, in the order of their lines");
      transfer.tag = SimgridTransfer::unrecorded_tag;
    }
    const Tag tag = transfer.tag == SimgridTransfer::wildcard_tag ? any_tag : static_cast<Tag>(transfer.tag);
    return TraceStep{.kind = transfer.receives ? Kind::receive : Kind::send,
                     .flags = transfer.flags,
                     .peer = transfer.peer == SimgridTransfer::any_peer ? any_source : transfer.peer,
                     .tag = transfer.tag == SimgridTransfer::unrecorded_tag ? sendrecv_tag : tag,
                     .size = transfer.size};
  }

  bool message(std::string_view action, SimgridLine& words) {
    const std::vector<SimgridTransfer> transfers = read_simgrid_transfers(action, words, rank_);
    if (transfers.empty()) {
      return false;
    }
    if (action == "start") {
      recorder_.note(
          "Start records no source or send mode, so a send is standard, and a receive is from any rank "
          "unless a wait or test names one");
    }
    std::vector<TraceStep> steps;
    for (const SimgridTransfer& transfer : transfers) {
      if (const std::optional<TraceStep> step = step_of(transfer)) {
        steps.push_back(*step);
      }
    }
    const SimgridTransfer& last = transfers.back();
    if (action == "start" && last.receives && steps.empty()) {
      recorder_.note(
          "a Start that no message fits is left out, as a receive from MPI_PROC_NULL; a persistent send to "
          "the rank itself looks the same, and is then missing");
    }
    const bool blocks = (last.flags & TraceStep::blocking) != 0;
    const int peer = std::max(last.peer, -1);
    may_lack_messages_ = may_lack_messages_ || transfers.size() > 1 || (last.receives && !blocks);
    if (blocks) {
      own().requests.run(steps);
    } else if (transfers.size() > 1) {
      own().requests.begin(SimgridRequests::exchange_key, steps);
    } else {
      own().requests.begin({last.receives ? peer : rank_, last.receives ? rank_ : peer, last.tag}, steps);
    }
    return true;
  }

  bool completion(std::string_view action, SimgridLine& words) {
    SimgridRequests& requests = own().requests;
    if ((action == "wait" || action == "test") && words.left() > 0) {
      const int source = words.index();
      const int destination = words.index();
      if (const std::int64_t tag = words.whole(); SimgridWindows::is_request_tag(tag)) {
        own().windows.complete_requests(call());
      } else {
        action == "wait" ? requests.wait(source, destination, tag, own().has_starts)
                         : requests.test(source, destination, tag);
      }
    } else if (action == "waitall" || action == "waitany") {
      const int count = words.index_or(-1);
      own().windows.complete_requests(call());
      action == "waitall" ? requests.wait_all(count) : requests.wait_any();
    } else if (action == "test" || action == "testany" || action == "testsome" || action == "testall") {
      requests.test_unnamed();
    } else {
      return false;
    }
    return true;
  }

  Recorder recorder_;
  int ranks_;
  SimgridEnvelopes envelopes_;
  std::vector<State> states_;
  int rank_ = 0;
  /// Whether the trace has a call whose partner SimGrid may not have recorded.
  bool may_lack_messages_ = false;
};

/// Whether a line may leave out a source or a tag, which only the other ranks' lines can supply.
bool needs_survey(std::string_view line) {
  const std::string text = lower_case(line);
  const auto has = [&text](std::string_view part) { return text.find(part) != std::string::npos; };
  return has("sendrecv") || has("start") || (has("irecv") && has("-"));
}

}  // namespace

Recording read_simgrid(std::span<const std::filesystem::path> files) {
  const auto visit_lines = [files](const auto& visit) {
    for (const std::filesystem::path& file : files) {
      for_each_line(file, [&visit](std::string_view line) {
        visit(line);
        return true;
      });
    }
  };
  std::int64_t ranks = 0;
  bool surveys = false;
  visit_lines([&](std::string_view line) {
    const std::string_view first = line.substr(0, line.find_first_of(" \t"));
    ranks = std::max(ranks, 1 + std::min<std::int64_t>(
                                    in_context("expected a rank", [first] { return parse_count(first); }),
                                    std::int64_t{1} << 62));
    surveys = surveys || needs_survey(line);
  });
  if (ranks == 0) {
    throw InputError(fmt::format("{} has no action", files.front().string()));
  }
  const std::string name = (files.size() == 1 ? files.front() : files.front().parent_path()).string();
  SimgridReader reader = in_context(name, [ranks] { return SimgridReader(ranks); });
  if (surveys) {
    visit_lines([&reader](std::string_view line) { reader.survey(line); });
    reader.end_survey();
  }
  visit_lines([&reader](std::string_view line) { reader.read(line); });
  return in_context(name, [&reader] { return reader.finish(); });
}

}  // namespace hopcast
