#include "scenarios/traces/recorder.hpp"

#include <fmt/format.h>

#include "scenarios/format/limits.hpp"
#include "scenarios/traces/collective_sizes.hpp"
#include "sim/units/error.hpp"
#include "sim/units/text.hpp"

namespace hopcast {

Recorder::Recorder(std::int64_t ranks) {
  if (ranks > most_ranks) {
    throw InputError(fmt::format("{} ranks are past the limit of {}", ranks, most_ranks));
  }
  recording_.ranks.resize(ranks);
  work_.resize(ranks);
  messages_.resize(ranks);
}

int Recorder::add_group(Group group) {
  for (int rank = 0; rank < group.size(); ++rank) {
    if (group[rank] < 0 || group[rank] >= std::ssize(work_)) {
      throw InputError(fmt::format("a group has rank {}, but there are {}", group[rank], work_.size()));
    }
  }
  recording_.groups.push_back(std::move(group));
  return static_cast<int>(recording_.groups.size() - 1);
}

std::uint16_t Recorder::count_call(std::string_view name) {
  constexpr std::size_t most_kinds = 4096;
  Profile& profile = recording_.measured;
  auto known = calls_.find(name);
  if (known == calls_.end()) {
    if (calls_.size() == most_kinds) {
      throw InputError(fmt::format("there are more than {} kinds of call", most_kinds));
    }
    known = calls_.emplace(name, calls_.size()).first;
    profile.calls.emplace_back(name);
    profile.counts.push_back(0);
  }
  ++profile.counts[known->second];
  return known->second;
}

void Recorder::note(const std::string& text) {
  if (std::ranges::count(recording_.notes, text) == 0) {
    recording_.notes.push_back(text);
  }
}

void Recorder::check(int rank, const TraceStep& step) const {
  if (!step.has_communicator() || step.group == TraceStep::every) {
    return;
  }
  const Group& group = recording_.groups[step.group];
  if (!group.rank_of(rank)) {
    throw InputError("the rank is no member of the communicator");
  }
  if (step.peer >= group.size() || step.peer < (step.allows_any_peer() ? -1 : 0)) {
    throw InputError(
        fmt::format("rank {} is not among the communicator's {}", step.peer, counted(group.size(), "rank")));
  }
  if (step.size < 0 || (Bytes(step.size) > largest_message && !step.has(TraceStep::in_table))) {
    throw InputError(fmt::format("a size is past the limit of {} B", largest_message.count()));
  }
}

void Recorder::tally(int rank, const TraceStep& step, int change) {
  if (step.kind == TraceStep::Kind::send) {
    messages_[recording_.groups[step.group][step.peer]].sent += change;
  } else if (step.kind == TraceStep::Kind::receive) {
    messages_[rank].received += change;
  }
}

void Recorder::check_messages(std::string_view cause) const {
  for (std::size_t rank = 0; rank < messages_.size(); ++rank) {
    if (const auto [sent, received] = messages_[rank]; sent != received) {
      throw InputError(fmt::format("rank {} has {} for {}, so the replay would {}; {}", rank,
                                   counted(received, "receive"), counted(sent, "message"),
                                   sent < received ? "deadlock" : "leave a message unmatched", cause));
    }
  }
}

std::int64_t Recorder::add(int rank, TraceStep step) {
  check(rank, step);
  tally(rank, step, 1);
  Recording::Rank& own = recording_.ranks[rank];
  if (own.rest.size() == Recording::block_steps) {
    const std::span<const std::byte> bytes = std::as_bytes(std::span(own.rest));
    recording_.spool->write(own.blocks.emplace_back(recording_.spool->reserve(bytes.size())), bytes);
    own.rest.clear();
  }
  step.work = std::exchange(work_[rank], 0);
  own.rest.push_back(step);
  return static_cast<std::int64_t>(own.blocks.size() * Recording::block_steps + own.rest.size()) - 1;
}

void Recorder::replace(int rank, std::int64_t number, TraceStep step) {
  check(rank, step);
  Recording::Rank& own = recording_.ranks[rank];
  const std::size_t block = number / Recording::block_steps;
  const std::size_t place = number % Recording::block_steps;
  const auto take_over = [&](TraceStep& old) {
    tally(rank, old, -1);
    tally(rank, step, 1);
    step.call = old.call;
    step.work = old.work;
    old = step;
  };
  if (block == own.blocks.size()) {
    take_over(own.rest[place]);
    return;
  }
  TraceStep old;
  const std::int64_t offset = own.blocks[block] + static_cast<std::int64_t>(place * sizeof old);
  recording_.spool->read(offset, std::as_writable_bytes(std::span(&old, 1)));
  take_over(old);
  recording_.spool->write(offset, std::as_bytes(std::span(&old, 1)));
}

void Recorder::size_collective(int rank, TraceStep& step, Amounts amounts, bool is_exact) {
  check(rank, step);
  const Group& group = recording_.groups[step.group];
  const int place = *group.rank_of(rank);
  const auto operation = static_cast<Collective>(step.operation);
  GroupCollectives& collectives = collectives_[step.group];
  collectives.members.resize(group.size());
  Sequence& sequence = collectives.members[place];
  if (Bytes(std::max(amounts.sent, amounts.received) / group.size()) > largest_message ||
      std::min(amounts.sent, amounts.received) < 0) {
    throw InputError(fmt::format("a size is past the limit of {} B", largest_message.count()));
  }

  const std::optional<Bytes> size = own_size(operation, amounts, group.size(), place == step.peer, is_exact);
  if (size) {
    step.size = size->count();
  } else {
    if (sequence.tables == collectives.tables.size()) {
      collectives.tables.push_back(recording_.spool->reserve(group.size() * sizeof amounts));
    }
    step.flags |= TraceStep::in_table;
    step.size = collectives.tables[sequence.tables++];
    recording_.spool->write(step.size + static_cast<std::int64_t>(place * sizeof amounts),
                            std::as_bytes(std::span(&amounts, 1)));
  }
  ++sequence.count;
  for (const std::int64_t part : {std::int64_t{step.operation}, std::int64_t{step.peer}, step.size}) {
    sequence.digest = (sequence.digest ^ static_cast<std::size_t>(part)) * 0x100000001b3 + 1;  // FNV's prime
  }
}

Recording Recorder::finish() {
  for (int rank = 0; rank < std::ssize(work_); ++rank) {
    add(rank, {});  // with the last computation
  }
  for (const auto& [index, collectives] : collectives_) {
    const Group& group = recording_.groups[index];
    const Sequence& first = collectives.members.front();
    for (int place = 1; place < group.size(); ++place) {
      const Sequence& other = collectives.members[place];
      if (other.count != first.count) {
        throw InputError(fmt::format("rank {} calls {} on a communicator, and rank {} calls {}", group[0],
                                     counted(first.count, "collective"), group[place], other.count));
      }
      if (other.digest != first.digest) {
        throw InputError(
            fmt::format("the collectives of ranks {} and {} on one communicator differ in kind, root or size",
                        group[0], group[place]));
      }
    }
  }
  return std::move(recording_);
}

}  // namespace hopcast
