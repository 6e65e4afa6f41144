#include "topologies/importers/importers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/units/error.hpp"
#include "sim/units/text.hpp"
#include "topologies/importers/transcript.hpp"

namespace hopcast {

TopologyFormat recognise_topology(std::string_view text) { return read_transcript(text).format; }

Inventory read_topology(std::string_view text, std::string_view name) {
  return in_context(name, [&] {
    const auto [format, bare, notes] = read_transcript(text);
    if (format == TopologyFormat::unknown) {
      throw InputError(
          "line 1: this is not the output of ibnetdiscover, a Slurm topology.conf, or a Graphviz graph");
    }
    const auto read = format == TopologyFormat::slurm ? read_slurm_topology : read_ibnetdiscover;
    Inventory inventory = format == TopologyFormat::dot ? read_dot(bare) : read(bare);
    inventory.notes.insert(inventory.notes.begin(), notes.begin(), notes.end());
    if (inventory.nodes.empty()) {
      throw InputError(fmt::format("line {}: the file ends with no host; is it cut off?",
                                   1 + std::ranges::count(trim(text), '\n')));
    }
    return inventory;
  });
}

Inventory read_topology_file(const std::filesystem::path& path) {
  return read_topology(read_text_file(path, longest_topology_file), path.string());
}

}  // namespace hopcast
