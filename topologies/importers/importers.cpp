#include "topologies/importers/importers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/units/error.hpp"
#include "sim/units/text.hpp"

namespace hopcast {

TopologyFormat recognise_topology(std::string_view text) {
  for (const std::string_view line : pieces_of(text, '\n')) {
    const std::string start = lower_case(trim(line).substr(0, 200));
    const std::string word = start.substr(0, start.find_first_of(" \t={"));
    const auto is = [&word](std::initializer_list<std::string_view> words) {
      return std::ranges::count(words, word) > 0;
    };
    if (start.starts_with('{')) {
      break;
    }
    if (is({"switchname", "blockname", "blocksizes"})) {
      return TopologyFormat::slurm;
    }
    if (is({"graph", "digraph", "strict"})) {
      return TopologyFormat::dot;
    }
    if (is({"vendid", "sysimgguid", "switchguid", "caguid"}) ||
        (is({"switch", "ca", "hca", "sw"}) && start.find_first_of("\"'") != std::string::npos)) {
      return TopologyFormat::ibnetdiscover;
    }
  }
  return TopologyFormat::unknown;
}

Inventory read_topology(std::string_view text, std::string_view name) {
  return in_context(name, [&] {
    const TopologyFormat format = recognise_topology(text);
    if (format == TopologyFormat::unknown) {
      throw InputError(
          "line 1: this is not the output of ibnetdiscover, a Slurm topology.conf, or a Graphviz graph");
    }
    const auto read = format == TopologyFormat::slurm ? read_slurm_topology : read_ibnetdiscover;
    Inventory inventory = format == TopologyFormat::dot ? read_dot(text) : read(text);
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
