#pragma once

#include "protocols/collectives/rules.hpp"
#include "protocols/runtime/outcome.hpp"

namespace hopcast {

/// Chooses the algorithm of each collective in a run, and keeps a list of its choices.
class Chooser {
 public:
  struct Decision {
    const Algorithm* algorithm = nullptr;
    Tuning tuning;
    /// Why a forced algorithm could not run.
    std::string fallback;
    double copies = 0;
    /// The user asked for an algorithm here, even if another one runs.
    bool is_users = false;
    /// The fallback is due to rank placement, which a step expects; see Precondition::is_of_shape.
    bool is_of_shape = false;
    /// The switches' answer to each algorithm that consulted them. If the last one runs, it has the plan.
    std::vector<std::pair<const Algorithm*, OffloadDecision>> verdicts;
    /// See Correction.
    double host_work = 1;
    /// The tuning that a rule gave, if that rule is tentative.
    std::optional<TuningDefaults> tentative;
  };
  struct Caller {
    const Communicator& comm;
    const Call& call;
  };

  Chooser(const CollectiveSettings& settings, int rails) : settings_(settings), rails_(rails) {}

  /// Chooses an algorithm and its tuning. Throws InputError for a parameter that the algorithm cannot work
  /// with. Without a `caller`, the switches are assumed to have the resources.
  Decision decide(const CallProperties& properties, const AlgorithmRequest& request,
                  const Caller* caller = nullptr) const;
  /// Like `decide`, but cached. The decision is listed in `uses` if `is_timed`.
  const Decision& choose(const CallProperties& properties, const AlgorithmRequest& request,
                         const Caller& caller, bool is_timed);

  /// The algorithm that the user has forced, or chosen by a rule; null if the library chooses.
  const Algorithm* users_choice(const CallProperties& properties, const AlgorithmRequest& request) const;

  /// Adds to `uses`, unless it is there.
  void list(AlgorithmUse use, Time now);
  const std::vector<AlgorithmUse>& uses() const { return uses_; }
  /// The time at which each of those was first used.
  const std::vector<Time>& first_used() const { return first_used_; }

 private:
  struct Memo {
    CallProperties properties;
    AlgorithmRequest request;
    bool is_step;
    bool is_timed;
    Decision decision;
  };

  struct Pick {
    const Algorithm* algorithm;
    TuningDefaults tuning;
    bool is_users = false;
    double copies = 0;
    bool is_tentative = false;
  };

  const Algorithm* forced(Collective operation, const AlgorithmRequest& request) const;
  Pick by_rules(const CallProperties& properties, bool own_rules) const;
  Decision improve(Decision decision, const CallProperties& properties, const AlgorithmRequest& request,
                   const Caller& caller) const;
  Tuning tune(const Algorithm& algorithm, const TuningDefaults& requested, const TuningDefaults& ruled) const;

  const CollectiveSettings& settings_;
  int rails_;
  /// The last decision for each operation. Ranks mostly ask in a row.
  std::array<std::optional<Memo>, collective_names.size()> memos_;
  std::vector<AlgorithmUse> uses_;
  std::vector<Time> first_used_;
};

}  // namespace hopcast
