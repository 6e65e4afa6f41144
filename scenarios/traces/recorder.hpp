#pragma once

#include <map>

#include "scenarios/traces/recording.hpp"

namespace hopcast {

/// Makes a Recording of what a reader finds. Ranks may come in any order, but each rank's steps in theirs.
/// Each method throws InputError, without a place.
class Recorder {
 public:
  explicit Recorder(std::int64_t ranks);

  Recording& recording() { return recording_; }
  int add_group(Group group);
  /// Counts one call of this name, and returns the name's index in Profile::calls.
  std::uint16_t count_call(std::string_view name);
  void note(const std::string& text);

  void compute(int rank, double work) { work_[rank] += work; }
  /// Appends a step, and returns its number among the rank's steps.
  std::int64_t add(int rank, TraceStep step);
  /// Fills in a step whose details a trace gives only when the operation ends. It keeps its call and work.
  void replace(int rank, std::int64_t number, TraceStep step);
  /// Sets a collective's size, and counts it among those of its communicator, where a rank's must come in
  /// order. `is_exact` says that the amounts count a rank's own block even where that stays in place.
  void size_collective(int rank, TraceStep& step, Amounts amounts, bool is_exact);

  /// Checks that each rank has as many receives as there are messages to it. `cause` ends the error's text.
  void check_messages(std::string_view cause) const;
  /// Checks that the members of each communicator agree on its collectives.
  Recording finish();

 private:
  struct Sequence {
    std::int64_t count = 0;
    std::size_t digest = 0;
    std::size_t tables = 0;
  };
  struct GroupCollectives {
    std::vector<Sequence> members;
    std::vector<std::int64_t> tables;
  };

  void check(int rank, const TraceStep& step) const;
  void tally(int rank, const TraceStep& step, int change);

  Recording recording_;
  std::vector<double> work_;
  std::map<std::string, std::uint16_t, std::less<>> calls_;
  std::map<int, GroupCollectives> collectives_;  // by group
  /// For each rank, the messages to it and its receives.
  std::vector<Amounts> messages_;
};

}  // namespace hopcast
