#pragma once

#include <array>
#include <map>

#include "scenarios/traces/recorder.hpp"

namespace hopcast {

/// One rank's requests in a trace of SimGrid. Only a wait says for certain which request ends. Any other end
/// is inferred later, and the step that began the request is then given the number of the step that ends it.
class SimgridRequests {
 public:
  /// What a wait names a request by: the source, the destination and the tag, each -1 if it is none.
  using Key = std::array<int, 3>;
  /// The key of every isendRecv, whose wait names nothing of use.
  static constexpr Key exchange_key{-3, -3, 0};
  static Key key_of(Collective operation);

  SimgridRequests(Recorder& recorder, int rank) : recorder_(recorder), rank_(rank) {}

  /// Adds the steps of a blocking call, and a wait for them.
  void run(const std::vector<TraceStep>& steps);
  /// Adds the steps of one request. A request with MPI_PROC_NULL has none.
  void begin(const Key& key, const std::vector<TraceStep>& steps);

  /// Throws InputError if there is no such request, unless it may be a persistent one that is inactive.
  void wait(int source, int destination, std::int64_t tag, bool may_be_inactive);
  void test(int source, int destination, std::int64_t tag);
  /// A testany, testsome or testall.
  void test_unnamed();
  void wait_any();
  /// `count` is negative if the line has none.
  void wait_all(int count);
  void finish();

  /// The current call's index, from Recorder::count_call.
  std::uint16_t call = 0;

 private:
  /// A step that may turn out to be a wait, and the request number that it then waits for.
  struct Ending {
    std::int64_t step = -1;
    std::uint64_t request = 0;
  };
  struct Begun {
    std::uint64_t request;
    /// The steps, with their numbers among the rank's.
    std::vector<std::pair<std::int64_t, TraceStep>> steps;
    Ending last_test;
  };
  using Table = std::multimap<Key, Begun>;

  std::int64_t add(TraceStep step);
  Ending poll() { return {add({.kind = TraceStep::Kind::poll}), requests_++}; }
  void renumber(Begun& begun, std::uint64_t request);
  Table::iterator find(Table& table, int source, int destination, std::int64_t tag);
  void assume_ended(Table::iterator entry, std::uint64_t request);
  void infer_end(Table::iterator entry, bool may_be_any);
  void infer_ends(bool may_be_any);

  Recorder& recorder_;
  int rank_;
  std::uint64_t requests_ = 0;
  Table pending_;
  /// The latest request of each key that is taken to have ended. A wait may yet prove otherwise.
  Table assumed_;
  Ending last_unnamed_test_;
  Ending last_wait_any_;
  /// How many of the pending requests a waitAny has ended.
  std::size_t ended_by_any_ = 0;
  /// How many of the assumed requests cannot have ended, by the counts of the waitalls.
  std::int64_t left_open_ = 0;
};

}  // namespace hopcast
