#include "scenarios/traces/simgrid_messages.hpp"

#include <fmt/format.h>

#include "scenarios/format/limits.hpp"
#include "scenarios/traces/recording.hpp"
#include "sim/units/error.hpp"

namespace hopcast {
namespace {

/// SimGrid's MPI_UNDEFINED, which it writes for any peer that is no rank, and its MPI_PROC_NULL.
constexpr int undefined_peer = -333;
constexpr int null_peer = -666;

SimgridTransfer send_of(int peer, int tag, std::int64_t size, std::uint8_t flags) {
  if (peer == undefined_peer || peer == null_peer) {
    return {false, SimgridTransfer::no_peer, tag, 0, flags};
  }
  if (peer < 0) {
    throw InputError(fmt::format("{} is no rank to send to", peer));
  }
  return {false, peer, tag, size, flags};
}

/// Takes a send's datatype from the line.
SimgridTransfer typed_send(int peer, int tag, std::int64_t count, SimgridLine& words, std::uint8_t flags) {
  const int type = words.type_or_derived();
  return send_of(peer, tag, peer < 0 ? 0 : SimgridLine::known_bytes(count, type), flags);
}

/// Takes a receive's datatype from the line. A receive of unknown size takes whatever is sent.
SimgridTransfer typed_receive(int peer, int tag, std::int64_t count, SimgridLine& words, std::uint8_t flags) {
  const int type = words.type_or_derived();
  const bool is_known = count >= 0 && type != SimgridLine::derived_code;
  return {true, peer == null_peer ? SimgridTransfer::no_peer : std::max(peer, SimgridTransfer::any_peer), tag,
          is_known ? SimgridLine::bytes(count, type) : largest_message.count(), flags};
}

/// A Start names the destination, even of a receive, and counts bytes whatever the datatype.
SimgridTransfer started(SimgridLine& words, int rank) {
  const int destination = words.index();
  const int tag = std::max(words.index(), SimgridTransfer::wildcard_tag);
  const std::int64_t size = words.whole();
  words.type_or_derived();
  return destination == rank
             ? SimgridTransfer{true, SimgridTransfer::any_or_no_peer, tag, largest_message.count()}
             : send_of(destination, tag, size, 0);
}

}  // namespace

std::vector<SimgridTransfer> read_simgrid_transfers(std::string_view action, SimgridLine& words, int rank) {
  const bool blocks = !action.starts_with('i');
  const std::string_view mode = action.substr(blocks ? 0 : 1);
  const auto flags = static_cast<std::uint8_t>((blocks ? TraceStep::blocking : 0) |
                                               (mode == "ssend" ? TraceStep::synchronous : 0) |
                                               (mode == "bsend" ? TraceStep::buffered : 0));
  if (action == "start") {
    return {started(words, rank)};
  }
  if (mode == "sendrecv") {
    const std::int64_t sent = words.whole();
    const int destination = words.index();
    const std::int64_t received = words.whole();
    const int source = words.index();
    return {typed_send(destination, SimgridTransfer::unrecorded_tag, sent, words, flags),
            typed_receive(source, SimgridTransfer::unrecorded_tag, received, words, flags)};
  }
  if (mode != "send" && mode != "ssend" && mode != "bsend" && mode != "recv") {
    return {};
  }
  const int peer = words.index();
  const int tag = std::max(words.index(), SimgridTransfer::wildcard_tag);
  const std::int64_t count = words.whole();
  if (mode != "recv") {
    return {typed_send(peer, tag, count, words, flags)};
  }
  SimgridTransfer receive = typed_receive(peer, tag, count, words, flags);
  if (!blocks && peer == undefined_peer) {  // a blocking receive from MPI_PROC_NULL has no line
    receive.peer = SimgridTransfer::any_or_no_peer;
  }
  return {receive};
}

void SimgridEnvelopes::count(int rank, const SimgridTransfer& transfer) {
  if (transfer.peer == SimgridTransfer::no_peer) {
    return;
  }
  Inbox& inbox = inboxes_[transfer.receives ? rank : transfer.peer];
  Balance& balance = inbox.by_tag[transfer.tag];
  if (transfer.peer == SimgridTransfer::any_or_no_peer) {
    ++balance.doubtful;
    return;
  }
  balance.spare += transfer.receives ? -1 : 1;
  if (transfer.peer == SimgridTransfer::any_peer) {
    balance.has_any_source = true;
    return;
  }
  Channel& channel = inbox.by_source[transfer.receives ? transfer.peer : rank];
  std::uint32_t& untagged = transfer.receives ? channel.untagged_receives : channel.untagged_sends;
  if (transfer.tag == SimgridTransfer::unrecorded_tag) {
    ++untagged;
  } else if (transfer.tag >= 0) {
    Ends& ends = channel.by_tag[transfer.tag];
    const bool blocks = (transfer.flags & (TraceStep::blocking | TraceStep::buffered)) == TraceStep::blocking;
    (transfer.receives ? ends.receives : ends.sends).push_back({untagged, blocks});
  }
}

void SimgridEnvelopes::infer() {
  for (auto& [rank, inbox] : inboxes_) {
    infer_sources(inbox);
    if (inbox.by_tag.contains(SimgridTransfer::unrecorded_tag)) {
      infer_tags(inbox);
    }
    inbox.by_source.clear();
    inbox.by_tag.clear();
  }
}

/// The doubtful receives get as many messages as the others leave: in all, or else tag by tag.
void SimgridEnvelopes::infer_sources(Inbox& inbox) {
  Balance all;
  std::int64_t left_for_any_tag = 0;
  for (const auto& [tag, balance] : inbox.by_tag) {
    all.spare += balance.spare;
    all.doubtful += balance.doubtful;
    left_for_any_tag += tag >= 0 && balance.doubtful > 0 ? 0 : balance.spare;
  }
  for (auto& [tag, balance] : inbox.by_tag) {
    const Balance own{tag < 0 ? left_for_any_tag : balance.spare, balance.doubtful};
    const Balance& decisive = all.spare <= 0 || all.spare >= all.doubtful ? all : own;
    if (balance.doubtful == 0 || (decisive.spare > 0 && decisive.spare < decisive.doubtful)) {
      continue;
    }
    if (inbox.wildcards[tag] = decisive.spare > 0; decisive.spare > 0) {
      balance.spare -= balance.doubtful;
      balance.has_any_source = true;
    }
  }
}

/// Whether the sends and receives of one tag can match each other, without a blocking call that waits for one
/// beyond a sendRecv.
bool SimgridEnvelopes::pair_off(const Ends& ends) {
  return std::ranges::equal(ends.sends, ends.receives, [](End send, End receive) {
    return send.untagged_before == receive.untagged_before ||
           !(send.untagged_before < receive.untagged_before ? send : receive).blocks;
  });
}

void SimgridEnvelopes::infer_tags(Inbox& inbox) {
  const bool takes_any_source = inbox.by_tag.at(SimgridTransfer::unrecorded_tag).has_any_source;
  for (const auto& [tag, balance] : inbox.by_tag) {
    if (tag >= 0 && balance.has_any_source && balance.spare != 0) {
      inbox.merged.emplace(SimgridTransfer::any_peer, tag);
    }
  }
  for (const auto& [source, channel] : inbox.by_source) {
    const bool has_sendrecv = takes_any_source || channel.untagged_sends > 0 || channel.untagged_receives > 0;
    for (const auto& [tag, ends] : channel.by_tag) {
      if (has_sendrecv && !inbox.by_tag.at(tag).has_any_source && !pair_off(ends)) {
        inbox.merged.emplace(source, tag);
      }
    }
  }
}

bool SimgridEnvelopes::is_wildcard(int rank, int tag) const {
  const auto inbox = inboxes_.find(rank);
  if (inbox == inboxes_.end() || !inbox->second.wildcards.contains(tag)) {
    throw InputError(
        "the trace does not say whether this receive is from MPI_PROC_NULL: only some of the rank's receives "
        "with this tag and no source get a message");
  }
  return inbox->second.wildcards.at(tag);
}

bool SimgridEnvelopes::meets_sendrecv(int rank, const SimgridTransfer& transfer) const {
  const auto inbox = inboxes_.find(transfer.receives ? rank : transfer.peer);
  return inbox != inboxes_.end() &&
         (inbox->second.merged.contains({transfer.receives ? transfer.peer : rank, transfer.tag}) ||
          inbox->second.merged.contains({SimgridTransfer::any_peer, transfer.tag}));
}

}  // namespace hopcast
