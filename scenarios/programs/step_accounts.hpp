#pragma once

#include "scenarios/workloads/workload.hpp"

namespace hopcast {

/// The named steps among which an application's time is divided.
class StepAccounts {
 public:
  /// Returns the account of that name, which steps may share.
  int open(const std::string& name, bool is_computation = false);
  /// Adds the rank's time since `start` to an account.
  static void charge(const Communicator& comm, int account, Time start) {
    comm.world().account_step(comm.member(comm.rank()), account, comm.now() - start);
  }
  /// Gives the result its table of steps, and its share in communication.
  void report(const Outcome& outcome, Result& result) const;

 private:
  using Account = std::pair<std::string, bool>;

  std::vector<Account> accounts_;
  std::map<Account, int> indices_;
};

}  // namespace hopcast
