#pragma once

#include "scenarios/format/scenario_set.hpp"
#include "topologies/analysis/analysis.hpp"
#include "topologies/analysis/slow_cables.hpp"

namespace hopcast {

/// The fabric of one site of one machine.
struct FabricDescription {
  /// The swept keys that choose the machine.
  NamedCells parameters;
  /// Empty unless the machine names its sites.
  std::string site;
  int nodes;
  int rails;
  /// How many an ibnetdiscover dump shows.
  int aggregation_nodes;
  FabricSummary summary;
  std::vector<SlowCable> slow_cables;
};

struct FabricSurvey {
  std::vector<FabricDescription> fabrics;
  std::vector<std::string> notes;
};

struct FabricDrawing {
  /// In Graphviz's language.
  std::string text;
  std::vector<std::string> notes;
};

/// Loads a scenario, or makes one around a topology file.
ScenarioSet load_fabric(const std::filesystem::path& file);
/// Describes each different machine of a sweep.
FabricSurvey describe_fabrics(const ScenarioSet& scenarios);
/// Throws InputError if the sweep has several machines.
FabricDrawing draw_fabric(const ScenarioSet& scenarios);

}  // namespace hopcast
