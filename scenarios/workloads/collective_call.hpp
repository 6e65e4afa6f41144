#pragma once

#include <map>

#include "protocols/checker/checker.hpp"
#include "scenarios/workloads/groups.hpp"

namespace hopcast {

/// A collective as a scenario describes it, on all ranks of a communicator or on groups of them.
class CollectiveCall {
 public:
  Parameters parameters();
  /// Checks the keys against the job, and lays out the buffers. Throws InputError.
  void prepare(const Job& job);

  const std::string& operation() const { return operation_; }
  bool is_nonblocking() const { return nonblocking_; }
  bool involves(int rank) const { return groups_.is_whole() || !groups_.of(rank).empty(); }

  /// Runs the collective to its end. A non-blocking one is only started, and added to `requests`.
  Task run(const Communicator& comm, std::vector<Request>& requests) const;
  /// The only layout, if the collective is blocking and on all ranks; otherwise null.
  const Layout* sole_layout() const {
    return groups_.is_whole() && !nonblocking_ ? &layouts_.begin()->second : nullptr;
  }

  std::vector<Instance> instances() const;
  /// Notes on keys that have no effect on the operation.
  const std::vector<std::string>& notes() const { return notes_; }
  /// Adds a note for each tuning key that has no effect on the algorithm that ran.
  void note_unused_tuning(const Outcome& outcome, Result& result) const;
  /// As nccl-tests would print them; nothing if it has no such test, or if the groups differ in size.
  std::optional<NcclBandwidths> bandwidths(double time_us) const;

 private:
  void check_keys();
  void settle_element();
  void check_group(int ranks) const;

  std::string operation_;
  std::string name_;
  std::optional<Bytes> size_;
  std::string datatype_;
  std::string operator_;
  bool nonblocking_ = false;
  CollectiveSpec spec_;
  Groups groups_;
  std::map<int, Layout> layouts_;  // by the size of the group
  std::vector<std::string> notes_;
};

}  // namespace hopcast
