#include "scenarios/traces/simgrid_requests.hpp"

#include <fmt/format.h>

#include <utility>

#include "sim/units/error.hpp"

namespace hopcast {
namespace {

using Kind = TraceStep::Kind;

/// The source and the destination in a collective's key.
constexpr int collective_peer = -2;
constexpr int simgrid_any_tag = -444;

/// The collective whose requests have this tag in SimGrid, if any has.
std::optional<Collective> collective_tagged(std::int64_t tag) {
  using enum Collective;
  static const std::map<std::int64_t, Collective> tags{
      {-113, reduce},     {-224, scatter},   {-335, scatterv}, {-446, gather},         {-557, allgather},
      {-668, allgatherv}, {-779, barrier},   {-889, scan},     {-890, reduce_scatter}, {-1001, alltoallv},
      {-1021, alltoallv}, {-1113, alltoall}, {-2224, gatherv}, {-3335, bcast},         {-4446, allreduce}};
  return tags.contains(tag) ? std::optional(tags.at(tag)) : std::nullopt;
}

}  // namespace

SimgridRequests::Key SimgridRequests::key_of(Collective operation) {
  return {collective_peer, collective_peer,
          static_cast<int>(operation == Collective::reduce_scatter_block ? Collective::reduce_scatter
                                                                         : operation)};
}

std::int64_t SimgridRequests::add(TraceStep step) {
  step.call = call;
  return recorder_.add(rank_, step);
}

void SimgridRequests::run(const std::vector<TraceStep>& steps) {
  for (TraceStep step : steps) {
    step.request = requests_;
    add(step);
  }
  add({.kind = Kind::wait, .request = requests_++});
}

void SimgridRequests::begin(const Key& key, const std::vector<TraceStep>& steps) {
  // A program that begins the same request again has most likely seen the last one end.
  if (const auto oldest = pending_.lower_bound(key); oldest != pending_.end() && oldest->first == key) {
    infer_end(oldest, ended_by_any_ > 0);
  }
  Begun begun{requests_++};
  for (TraceStep step : steps) {
    step.request = begun.request;
    begun.steps.emplace_back(add(step), step);
  }
  pending_.emplace(key, std::move(begun));
}

void SimgridRequests::renumber(Begun& begun, std::uint64_t request) {
  for (auto& [number, step] : begun.steps) {
    step.request = request;
    recorder_.replace(rank_, number, step);
  }
}

/// Finds the oldest request that a wait or test may name. A receive with no source takes the one named.
SimgridRequests::Table::iterator SimgridRequests::find(Table& table, int source, int destination,
                                                       std::int64_t tag) {
  if (tag < -1 && tag != simgrid_any_tag) {
    const auto of_any_kind = table.lower_bound({collective_peer, collective_peer, 0});
    const std::optional<Collective> operation = collective_tagged(tag);
    const auto found = operation ? table.lower_bound(key_of(*operation)) : of_any_kind;
    return found != table.end() &&
                   (operation ? found->first == key_of(*operation) : found->first[0] == collective_peer)
               ? found
               : table.end();
  }
  const Key named{std::max(source, -1), std::max(destination, -1),
                  static_cast<int>(std::clamp<std::int64_t>(tag, -1, std::numeric_limits<int>::max()))};
  for (const Key& key :
       {named, {-1, named[1], named[2]}, {named[0], named[1], -1}, {-1, named[1], -1}, exchange_key}) {
    const auto found = table.lower_bound(key);
    if (found == table.end() || found->first != key) {
      continue;
    }
    if (key[0] != -1 || source < 0 || found->second.steps.empty()) {
      return found;
    }
    auto entry = table.extract(found);
    auto& [number, receive] = entry.mapped().steps.front();
    entry.key()[0] = receive.peer = source;
    recorder_.replace(rank_, number, receive);
    return table.insert(std::move(entry));
  }
  return table.end();
}

void SimgridRequests::wait(int source, int destination, std::int64_t tag, bool may_be_inactive) {
  if (const auto found = find(pending_, source, destination, tag); found != pending_.end()) {
    add({.kind = Kind::wait, .request = pending_.extract(found).mapped().request});
    if (ended_by_any_ > 0 && ended_by_any_ >= pending_.size()) {
      infer_ends(true);
    }
  } else if (const auto assumed = find(assumed_, source, destination, tag); assumed != assumed_.end()) {
    if (Begun& begun = assumed->second; !begun.steps.empty()) {
      renumber(begun, requests_);
      begun.steps.clear();
      left_open_ -= left_open_ > 0 ? 1 : 0;
    }
    add({.kind = Kind::wait, .request = requests_++});
  } else if (!may_be_inactive) {
    throw InputError(
        fmt::format("rank {} waits for a message from {} to {} with tag {}, which it has not begun", rank_,
                    source, destination, tag));
  }
}

void SimgridRequests::test(int source, int destination, std::int64_t tag) {
  const Ending ending = poll();
  if (const auto found = find(pending_, source, destination, tag); found != pending_.end()) {
    found->second.last_test = ending;
  }
}

void SimgridRequests::test_unnamed() { last_unnamed_test_ = poll(); }

void SimgridRequests::wait_any() {
  if (pending_.size() > 1) {
    recorder_.note(
        "the trace does not say which request a waitAny got, so it ends the first that is complete");
  }
  last_wait_any_ = {add({.kind = Kind::wait_any}), requests_++};
  if (++ended_by_any_ >= pending_.size()) {
    infer_ends(true);
  }
}

void SimgridRequests::wait_all(int count) {
  const bool follows_any = ended_by_any_ > 0;
  if (follows_any || (count >= 0 && count < std::ssize(pending_))) {
    infer_ends(follows_any);
  }
  if (follows_any) {
    add({.kind = Kind::wait, .request = TraceStep::unnamed_request});
  }
  const std::int64_t open = std::ssize(pending_) + left_open_;
  const bool is_doubtful = count >= 0 && count < open;
  if (is_doubtful) {
    recorder_.recording().has_doubtful_waits = true;
    recorder_.note(
        "the trace does not say which requests a waitall is for, so it waits for all that no later wait "
        "names or, if that deadlocks, for the first to complete");
  }
  while (!pending_.empty()) {
    const std::uint64_t request = pending_.begin()->second.request;
    add({.kind = is_doubtful ? Kind::doubtful_wait : Kind::wait, .request = request});
    if (is_doubtful) {
      assume_ended(pending_.begin(), request);
    } else {
      pending_.erase(pending_.begin());
    }
  }
  if (is_doubtful || left_open_ > 0) {
    add({.kind = Kind::wait_some, .size = is_doubtful ? count : open});
  }
  left_open_ = is_doubtful ? open - count : 0;
}

void SimgridRequests::finish() {
  infer_ends(ended_by_any_ > 0);
  for (const auto& [key, begun] : std::exchange(pending_, {})) {
    if (!begun.steps.empty() && begun.steps.back().second.kind != Kind::send) {
      recorder_.note(
          "a receive or a collective is never waited for, so it ends at finalize and the time may be too "
          "short; SimGrid does not record MPI_Waitsome");
    }
  }
  assumed_.clear();
}

void SimgridRequests::assume_ended(Table::iterator entry, std::uint64_t request) {
  renumber(entry->second, request);
  assumed_.erase(entry->first);
  assumed_.insert(pending_.extract(entry));
}

/// Ends a request at the latest call that may have ended it. If there is none, the request stays pending.
void SimgridRequests::infer_end(Table::iterator entry, bool may_be_any) {
  const Begun& begun = entry->second;
  const auto follows = [&begun](Ending ending) { return ending.step >= 0 && ending.request > begun.request; };
  const Ending test = follows(last_unnamed_test_) && last_unnamed_test_.step > begun.last_test.step
                          ? last_unnamed_test_
                          : begun.last_test;
  if (may_be_any && follows(last_wait_any_) && last_wait_any_.step > begun.last_test.step) {
    ended_by_any_ -= ended_by_any_ > 0 ? 1 : 0;
    assume_ended(entry, TraceStep::unnamed_request);
  } else if (test.step >= 0) {
    recorder_.note("a request that is tested and not waited for is taken to end at its last test");
    recorder_.replace(rank_, test.step, {.kind = Kind::wait, .request = test.request});
    assume_ended(entry, test.request);
  }
}

void SimgridRequests::infer_ends(bool may_be_any) {
  for (auto entry = pending_.begin(); entry != pending_.end();) {
    infer_end(entry++, may_be_any);
  }
  ended_by_any_ = 0;
}

}  // namespace hopcast
