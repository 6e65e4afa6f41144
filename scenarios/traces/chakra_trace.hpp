#pragma once

#include "protocols/collectives/collective.hpp"
#include "scenarios/traces/chakra_graph.hpp"

namespace hopcast {

/// The files of a trace's ranks in order, given any of them or their folder; none if the path is no Chakra
/// trace. A rank's file is PREFIX.RANK.et, or that with .gz. Throws InputError if a rank is missing.
std::vector<std::filesystem::path> chakra_files(const std::filesystem::path& path);
/// The file of groups that lies beside a trace, if there is one: comm_group.json.
std::optional<std::filesystem::path> chakra_groups_beside(const std::filesystem::path& path);

/// Those files together; none if they cannot be listed.
std::vector<std::filesystem::path> chakra_parts(const std::filesystem::path& path);

struct ChakraTrace {
  std::vector<ChakraGraph> ranks;
};
/// Throws InputError.
ChakraTrace read_chakra(const std::filesystem::path& path);

/// The ranks of each group by its name. An empty list stands for all.
struct ChakraGroups {
  std::map<std::string, std::vector<int>> members;
};
/// Reads a JSON object of such lists. Throws InputError.
ChakraGroups read_chakra_groups(const std::filesystem::path& file);

}  // namespace hopcast
