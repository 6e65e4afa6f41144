#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/machine.hpp"
#include "scenarios/format/parameter.hpp"
#include "topologies/shapes.hpp"

namespace hopcast {

enum class TopologyType : std::uint8_t { single_switch, fat_tree, dragonfly, torus, file };

struct TopologySettings {
  TopologyType type = TopologyType::single_switch;
  FatTreeShape fat_tree;
  DragonflyShape dragonfly;
  TorusShape torus;
  std::filesystem::path file;
  std::optional<int> cables;
};

enum class Placement : std::uint8_t { block, cyclic, random, random_nodes };

/// The scenario's `machine`. A trace or a topology may decide the counts that it leaves out.
struct MachineSettings {
  std::string preset;
  std::optional<int> nodes;
  std::optional<int> rails;
  TopologySettings topology;
  std::vector<Fault> faults;
  Placement placement = Placement::block;
  std::vector<std::string> hosts;
  Machine model;

  /// Set with the fabric, by an ibnetdiscover dump.
  int aggregation_nodes = 0;
};

Parameter declare_machine(MachineSettings& machine);
Parameter declare_topology(TopologySettings& topology);
Parameter declare_routing(Routing& routing);
Parameter declare_faults(std::vector<Fault>& faults);
Parameter declare_node(Node& node);
Parameter declare_noise(Noise& noise);
Parameter declare_hosts(std::vector<std::string>& hosts, std::string help);

}  // namespace hopcast
