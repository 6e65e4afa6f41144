#include "scenarios/programs/step_accounts.hpp"

#include <numeric>

namespace hopcast {

int StepAccounts::open(const std::string& name, bool is_computation) {
  const auto [place, is_new] = indices_.try_emplace({name, is_computation}, accounts_.size());
  if (is_new) {
    accounts_.push_back(place->first);
  }
  return place->second;
}

void StepAccounts::report(const Outcome& outcome, Result& result) const {
  const std::vector<double>& times = outcome.in_steps_us;
  const double all = std::accumulate(times.begin(), times.end(), 0.0);
  double communication = 0;
  for (std::size_t index = 0; index < accounts_.size(); ++index) {
    const double time = index < times.size() ? times[index] : 0;
    communication += accounts_[index].second ? 0 : time;
    result.by_step.push_back({{"step", {accounts_[index].first}},
                              {"time_us", time_cell(time / static_cast<double>(outcome.finished.size()))},
                              {"share", percent_cell(all > 0 ? time / all : 0)}});
  }
  result.communication_share = all > 0 ? communication / all : 0;
}

}  // namespace hopcast
