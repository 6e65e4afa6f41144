#include "validation/readers/row_placement.hpp"

#include <fmt/format.h>

#include "scenarios/format/limits.hpp"
#include "sim/units/error.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

constexpr const char* both_flags =
    "give `nodes` and `ranks_per_node` (for one file, or in a study, nodes and ranks_per_node)";

struct JobShape {
  int nodes;
  int ranks_per_node;
  int ranks;
  /// Set where the log lists its ranks.
  std::optional<RankMapping> mapping;
};

int divided_up(int count, int parts) { return (count + parts - 1) / parts; }

JobShape shape_of_pair(LogTable& table, const Source& source) {
  const bool by_socket = is_by_socket(source.seating);
  if (!source.nodes && !source.ranks_per_node && !by_socket) {
    table.notes.emplace_back(
        "its two ranks are taken to be on two nodes; if they shared one, give `nodes` 1");
  }
  const bool one_node = source.nodes ? source.nodes == 1 : by_socket || source.ranks_per_node > 1;
  return one_node ? JobShape{1, 2, 2} : JobShape{2, 1, 2};
}

/// A table that uses only some of the job's ranks has the first ones, unless it lists others.
JobShape shape_within_job(LogTable& table, const Source& source, int ranks, int job_nodes, int per_node) {
  if (!table.rank_order.empty()) {
    std::vector<int> node_of = table.rank_order;
    for (int& rank : node_of) {
      rank = source.seating == RankMapping::cyclic ? rank % job_nodes : rank / per_node;
    }
    const RankLayout layout = layout_of(std::move(node_of), table);
    return {layout.nodes, layout.ranks_per_node, ranks,
            is_by_socket(source.seating) ? source.seating : layout.mapping};
  }
  if (source.seating == RankMapping::cyclic) {
    const int nodes = std::min(ranks, job_nodes);
    return {nodes, divided_up(ranks, nodes), ranks};
  }
  return {divided_up(ranks, per_node), std::min(per_node, ranks), ranks};
}

JobShape shape_of(LogTable& table, const Source& source) {
  const bool has_both = source.nodes && source.ranks_per_node;
  if (table.is_pair || (table.job_ranks == 2 && !has_both)) {
    return shape_of_pair(table, source);
  }
  const std::int64_t given = has_both ? std::int64_t{*source.nodes} * *source.ranks_per_node : 0;
  if (!table.ranks && !has_both) {
    throw InputError(fmt::format("does not say how many ranks ran; {}", both_flags));
  }
  if (!source.nodes && !source.ranks_per_node) {
    throw InputError(fmt::format("does not say how its {} lay on the nodes; {}",
                                 counted(*table.job_ranks, "rank"), both_flags));
  }
  if (std::max<std::int64_t>(given, table.job_ranks.value_or(0)) > most_ranks) {
    throw InputError(fmt::format("has more than the limit of {} ranks", most_ranks));
  }
  const int ranks = table.ranks.value_or(given);
  const int job = table.job_ranks.value_or(given);
  if (has_both ? job > given : source.nodes && job % *source.nodes != 0) {
    throw InputError(fmt::format("is from a job of {}, which does not fit {}{}", counted(job, "rank"),
                                 counted(*source.nodes, "node"),
                                 has_both ? fmt::format(" of {}", *source.ranks_per_node) : " evenly"));
  }
  int full = source.ranks_per_node ? *source.ranks_per_node : job / *source.nodes;
  if (has_both && divided_up(job, full) < *source.nodes) {
    full = divided_up(job, *source.nodes);
    table.notes.push_back(fmt::format("its job has {}, and not {}, so it is taken to have {} on each node",
                                      counted(job, "rank"), given, full));
  }
  return shape_within_job(table, source, ranks, source.nodes.value_or(divided_up(job, full)), full);
}

/// The source fills what a row leaves out, and must not contradict the rest.
JobShape shape_of(const Measurement& row, const Source& source) {
  const auto settle = [&row](const char* name, int own, std::optional<int> given) {
    if (own == 0 && !given) {
      throw InputError(fmt::format("has no {} in line {}; {}", name, row.line, both_flags));
    }
    if (own != 0 && given && own != given) {
      throw InputError(fmt::format("has {} = {} in line {}, but {} was given", name, own, row.line, *given));
    }
    return given.value_or(own);
  };
  const int nodes = settle("nodes", row.nodes, source.nodes);
  const int ranks_per_node = settle("ranks_per_node", row.ranks_per_node, source.ranks_per_node);
  const std::int64_t slots = std::int64_t{nodes} * ranks_per_node;
  if (slots > most_ranks || row.ranks > slots) {
    throw InputError(fmt::format("has more ranks in line {} than its nodes hold, or than the limit of {}",
                                 row.line, most_ranks));
  }
  return {nodes, ranks_per_node, row.ranks == 0 ? static_cast<int>(slots) : row.ranks};
}

void place(Measurement& row, const JobShape& shape, const Source& source) {
  row.nodes = shape.nodes;
  row.ranks_per_node = shape.ranks_per_node;
  row.ranks = shape.ranks;
  row.file = source.file.string();
  row.seating = shape.mapping.value_or(row.seating == RankMapping::block ? source.seating : row.seating);
  if (row.seating == RankMapping::cyclic && (row.nodes == 1 || row.ranks_per_node == 1)) {
    row.seating = RankMapping::block;
  }
  if (is_by_socket(row.seating) && (row.nodes != 1 || row.ranks != 2)) {
    throw InputError(fmt::format("has {} on {}, but a placement by socket is for a pair within a node",
                                 counted(row.ranks, "rank"), counted(row.nodes, "node")));
  }
  if (row.traits().pairs_all_ranks) {
    row.keys.emplace("pairs", std::to_string(row.ranks / 2));
  }
}

}  // namespace

RankLayout layout_of(std::vector<int> node_of, LogTable& table) {
  std::map<int, int> by_first_rank;
  for (int& node : node_of) {
    node = by_first_rank.emplace(node, static_cast<int>(by_first_rank.size())).first->second;
  }
  const auto nodes = static_cast<int>(by_first_rank.size());
  const auto on_first = static_cast<int>(std::ranges::count(node_of, 0));
  bool is_block = true;
  bool is_cyclic = true;
  for (int rank = 0; const int node : node_of) {
    is_block = is_block && node == rank / on_first;
    is_cyclic = is_cyclic && node == rank % nodes;
    ++rank;
  }
  if (is_block || is_cyclic) {
    return {nodes, on_first, is_block ? RankMapping::block : RankMapping::cyclic};
  }
  table.note("its ranks lie on the nodes neither in equal blocks nor cyclically; blocks are assumed");
  return {nodes, divided_up(static_cast<int>(node_of.size()), nodes), RankMapping::block};
}

void place_rows(LogTable& table, const Source& source) {
  const JobShape common = table.is_placed ? JobShape() : shape_of(table, source);
  if (table.has_total_sizes) {
    table.divide_sizes(common.ranks);
  }
  for (Measurement& row : table.rows) {
    place(row, table.is_placed ? shape_of(row, source) : common, source);
  }
}

}  // namespace hopcast
