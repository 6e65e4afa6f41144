#include "scenarios/uncertainty/uncertainty_settings.hpp"

#include "scenarios/format/scenario.hpp"

namespace hopcast {
namespace {

using IsChosen = std::function<bool(std::string_view key)>;

/// A table of size ranges is chosen whole, and shows none of its costs.
bool is_stated(const UnknownTraits& traits, const Scenario& scenario, const IsChosen& chosen) {
  const auto is_cost = [](const UnknownTraits& each) {
    return std::string_view(each.key).starts_with("machine.loggp.");
  };
  if (is_cost(traits) && chosen("machine.loggp") &&
      std::ranges::none_of(uncertain_costs,
                           [&](const UnknownTraits& each) { return is_cost(each) && chosen(each.key); })) {
    return true;
  }
  return chosen(traits.key) || (traits.unknown == Unknown::placement && !scenario.machine.hosts.empty());
}

void note_idle_uncertainty(Scenario& scenario, const IsChosen& chosen) {
  if (has_interval(scenario)) {
    return;
  }
  if (scenario.uncertainty.method == IntervalMethod::sampled) {
    scenario.notes.emplace_back(
        "a machine of bare LogGP values is exact, so uncertainty.method has no effect");
  } else if (scenario.uncertainty.method == IntervalMethod::none &&
             std::ranges::any_of(uncertain_inputs, [&chosen](const UnknownTraits& input) {
               return chosen(std::string("uncertainty.") + input.name);
             })) {
    scenario.notes.emplace_back(
        "uncertainty.method is none, so the other keys of uncertainty have no effect");
  }
}

}  // namespace

Parameter declare_uncertainty(UncertaintySettings& settings) {
  const auto members = [&settings] {
    Parameters all{choice("method", settings.method,
                          {{"estimated", "From the run's own counts, with no further simulation"},
                           {"sampled", "From 40 more simulations, with the unknowns drawn at random"},
                           {"none", "No interval"}},
                          "How the interval is found")};
    for (const UnknownTraits& cost : uncertain_costs) {
      all.push_back(value(cost.name, settings.factors[cost.unknown],
                          fmt::format("{}: the factor to which this is known; 1 is exact", cost.about),
                          {{1.0, 100.0}}));
    }
    for (const UnknownTraits& fact : uncertain_facts) {
      all.push_back(value(fact.name, settings.is_open[fact.unknown],
                          fmt::format("{} is open; by default unless you give {}", fact.about, fact.key)));
    }
    return all;
  };
  return section("uncertainty", "What the 80% interval of a prediction rests on", members);
}

bool is_of_real_machine(const Scenario& scenario) {
  return scenario.calibration || !scenario.machine.preset.empty() ||
         std::ranges::any_of(scenario.machine.sites,
                             [](const SiteSettings& site) { return !site.preset.empty(); });
}

bool has_interval(const Scenario& scenario) {
  const UncertaintySettings& settings = scenario.uncertainty;
  return settings.method != IntervalMethod::none &&
         (is_of_real_machine(scenario) ||
          std::ranges::any_of(uncertain_inputs, [&](const UnknownTraits& input) {
            return settings.factors[input.unknown] > 1 || settings.is_open[input.unknown] == true;
          }));
}

void settle_uncertainty(Scenario& scenario, const IsChosen& chosen) {
  note_idle_uncertainty(scenario, chosen);
  if (!is_of_real_machine(scenario)) {
    return;
  }
  UncertaintySettings& settings = scenario.uncertainty;
  const bool gives_any = chosen("uncertainty");
  const auto is_exact = [&](const UnknownTraits& traits) {
    return is_stated(traits, scenario, chosen) &&
           !(gives_any && chosen(std::string("uncertainty.") + traits.name));
  };
  for (const UnknownTraits& usual : uncertain_costs) {
    const UnknownTraits cost = as_in_library(usual, scenario.mpi.nccl.has_value());
    std::optional<double>& factor = settings.factors[cost.unknown];
    factor = is_exact(cost) ? 1 : factor.value_or(cost.usual_factor);
  }
  for (const UnknownTraits& fact : uncertain_facts) {
    std::optional<bool>& is_open = settings.is_open[fact.unknown];
    is_open = !is_exact(fact) && is_open.value_or(true);
  }
}

}  // namespace hopcast
