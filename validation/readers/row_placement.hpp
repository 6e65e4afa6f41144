#pragma once

#include "validation/readers/import.hpp"
#include "validation/readers/log.hpp"

namespace hopcast {

struct RankLayout {
  int nodes;
  int ranks_per_node;
  RankMapping mapping;
};

/// The layout in which rank i is on the node `node_of[i]`, however the nodes are numbered. If that is neither
/// block nor cyclic, block stands in for it, and the table gets a note.
RankLayout layout_of(std::vector<int> node_of, LogTable& table);

/// Gives each row its nodes and ranks, from what the log says and what the user does. Throws InputError if
/// those leave something open, or contradict each other.
void place_rows(LogTable& table, const Source& source);

}  // namespace hopcast
