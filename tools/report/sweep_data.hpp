#pragma once

#include "scenarios/format/scenario_set.hpp"
#include "scenarios/sweeps/row.hpp"

namespace hopcast {

/// How many of its busiest links each row should keep for a report. Throws InputError if the sweep is too
/// long for one.
std::size_t links_for_report(const ScenarioSet& scenarios);

/// The data for `report_page`.
std::string sweep_data(const ScenarioSet& scenarios, const std::vector<Row>& rows);

}  // namespace hopcast
