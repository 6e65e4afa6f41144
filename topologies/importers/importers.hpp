#pragma once

#include <filesystem>
#include <string_view>

#include "topologies/importers/inventory.hpp"

namespace hopcast {

constexpr Bytes longest_topology_file = mebibytes(256);

enum class TopologyFormat : std::uint8_t { ibnetdiscover, slurm, dot, unknown };

/// Tells the format from the text itself.
TopologyFormat recognise_topology(std::string_view text);

// Each throws InputError with the line. Those that take a name or a path put it first, and also
// take colour codes and prefixes off the lines.
Inventory read_topology(std::string_view text, std::string_view name);
Inventory read_topology_file(const std::filesystem::path& path);

/// Reads ibnetdiscover's full dump, its one-line-a-port form (`-p`), and ibsim's hand-written form.
Inventory read_ibnetdiscover(std::string_view text);
/// Reads the topology.conf of Slurm's tree plugin, and the output of `scontrol show topology`.
Inventory read_slurm_topology(std::string_view text);
Inventory read_dot(std::string_view text);

}  // namespace hopcast
