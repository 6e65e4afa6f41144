#pragma once

#include "protocols/collectives/rules.hpp"
#include "protocols/runtime/outcome.hpp"

namespace hopcast {

/// Decides each collective of a run, and keeps a list of what it decided.
class Chooser {
 public:
  struct Decision {
    const Algorithm* algorithm = nullptr;
    Tuning tuning;
    /// Why a forced algorithm could not run.
    std::string fallback;
    double copies = 0;
    /// The user asked for an algorithm here, be it this one or not.
    bool is_users = false;
    /// Its fallback is one that a step expects.
    bool is_of_shape = false;
    /// Of each algorithm that consulted the switches; the last has the plan, if that is the one to run.
    std::vector<std::pair<const Algorithm*, OffloadDecision>> verdicts;
  };
  /// Who asks.
  struct Caller {
    const Communicator& comm;
    const Call& call;
  };

  Chooser(const CollectiveSettings& settings, int rails) : settings_(settings), rails_(rails) {}

  /// Throws InputError for a parameter that the algorithm cannot work with. Without a `caller`, the switches
  /// are taken to be willing.
  Decision decide(const CallProperties& situation, const AlgorithmRequest& wish,
                  const Caller* caller = nullptr) const;
  /// The same, remembered. It is listed in `uses` if `is_timed`.
  const Decision& choose(const CallProperties& situation, const AlgorithmRequest& wish, const Caller& caller,
                         bool is_timed);

  const std::vector<AlgorithmUse>& uses() const { return uses_; }

 private:
  struct Memo {
    CallProperties situation;
    AlgorithmRequest wish;
    bool is_step;
    bool is_timed;
    Decision decision;
  };

  struct Pick {
    const Algorithm* algorithm;
    TuningDefaults tuning;
    bool is_users = false;
    double copies = 0;
  };

  Pick by_rules(const CallProperties& situation, bool own_rules) const;
  Tuning tune(const Algorithm& algorithm, const TuningDefaults& wished, const TuningDefaults& ruled) const;

  const CollectiveSettings& settings_;
  int rails_;
  /// The last decision for each operation. Ranks mostly ask in a row.
  std::array<std::optional<Memo>, collective_names.size()> memos_;
  std::vector<AlgorithmUse> uses_;
};

}  // namespace hopcast
