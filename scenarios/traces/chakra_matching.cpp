// Finds the groups of a Chakra trace, and checks that its ranks' calls fit together.

#include <fmt/format.h>

#include "scenarios/traces/chakra_player.hpp"
#include "sim/units/error.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

/// `size` is that of a rank's input.
CollectiveSpec spec_of_chakra(Collective operation, Bytes size, int ranks) {
  const bool is_split = operation == Collective::alltoall || operation == Collective::scatter;
  CollectiveSpec spec{.operation = operation, .size = is_split ? size / ranks : size};
  if (is_reduction(operation) && size.count() % 2 == 0) {  // the trace does not say
    spec.datatype = Datatype::bfloat16;
    spec.element = size_of(spec.datatype);
  }
  return spec;
}

}  // namespace

ChakraPlayback::ChakraPlayback(std::shared_ptr<const ChakraTrace> trace, const ChakraGroups& given, int ranks,
                               const Rates& rates)
    : trace_(std::move(trace)), rates_(rates) {
  check_peers();
  form_teams(given, ranks);
  match_collectives();
}

void ChakraPlayback::check_peers() const {
  for (int rank = 0; const ChakraGraph& graph : trace_->ranks) {
    for (const ChakraGraph::Node& node : graph.nodes) {
      const bool is_message = node.kind == ChakraGraph::Kind::send || node.kind == ChakraGraph::Kind::receive;
      if (is_message &&
          (trace_->ranks.size() == 1 || graph.calls[node.call].group_or_peer >= std::ssize(trace_->ranks))) {
        throw InputError(fmt::format("rank {} has a message for rank {}, but there are files for only {}",
                                     rank, graph.calls[node.call].group_or_peer,
                                     counted(std::ssize(trace_->ranks), "rank")));
      }
    }
    ++rank;
  }
}

void ChakraPlayback::form_teams(const ChakraGroups& given, int ranks) {
  const bool is_copied = trace_->ranks.size() == 1;
  std::map<std::string, std::vector<int>> users;
  std::map<std::string, std::vector<int>> described = given.members;
  for (int rank = 0; const ChakraGraph& graph : trace_->ranks) {
    std::ranges::for_each(graph.groups, [&](const std::string& name) { users[name].push_back(rank); });
    described.insert(graph.described_groups.begin(), graph.described_groups.end());
    ++rank;
  }
  described.try_emplace("0");
  std::int64_t inferred = 0;
  for (auto& [name, members] : users) {
    const auto known = described.find(name);
    inferred += known == described.end() ? 1 : 0;
    if (known != described.end() || is_copied) {
      members = known == described.end() ? std::vector<int>() : known->second;
    }
    const auto is_absent = [ranks](int rank) { return rank < 0 || rank >= ranks; };
    if (const auto absent = std::ranges::find_if(members, is_absent); absent != members.end()) {
      throw InputError(fmt::format("the group {} has rank {}, but there {} only {}", quote(name), *absent,
                                   is_copied ? "are" : "are files for", counted(ranks, "rank")));
    }
    if (is_copied && !members.empty() && std::ssize(members) < ranks) {
      throw InputError(
          fmt::format("the group {} has {} of the {} ranks, so one rank's file cannot stand for the others",
                      quote(name), members.size(), ranks));
    }
    teams_.emplace(
        name, Team{members.empty() ? Group::range(0, ranks) : in_context("the group " + quote(name), [&] {
          return Group::of(members);
        })});
  }
  if (inferred > 0) {
    notes_.push_back(fmt::format(
        "nothing lists the members of {}, so each is taken to have {}; workload.groups_file can list them",
        counted(inferred, "group"), is_copied ? "all ranks" : "the ranks that use its name"));
  }
}

/// A rank's k-th collective in a group belongs with each other member's k-th.
void ChakraPlayback::match_collectives() {
  struct Matched {
    int first_rank;
    std::vector<std::pair<Collective, Bytes>> calls;
    int callers = 0;
  };
  std::map<std::string, Matched> by_group;
  bool sizes_differ = false;
  for (int rank = 0; const ChakraGraph& graph : trace_->ranks) {
    std::vector<std::vector<std::pair<Collective, Bytes>>> own(graph.groups.size());
    for (const ChakraGraph::Node& node : graph.nodes) {
      if (node.kind == ChakraGraph::Kind::collective) {
        const ChakraGraph::Call& call = graph.calls[node.call];
        own[call.group_or_peer].emplace_back(call.operation, call.size);
      }
    }
    for (std::size_t group = 0; group < own.size(); ++group) {
      const std::string& name = graph.groups[group];
      if (!teams_.at(name).members.rank_of(rank)) {
        throw InputError(fmt::format("rank {} calls a collective of the group {}, which does not list it",
                                     rank, quote(name)));
      }
      Matched& all = by_group.try_emplace(name, Matched{rank, own[group]}).first->second;
      ++all.callers;
      if (!std::ranges::equal(own[group], all.calls, {}, &std::pair<Collective, Bytes>::first,
                              &std::pair<Collective, Bytes>::first)) {
        throw InputError(fmt::format(
            "in the group {}, the {} of rank {} are not the {} of rank {}; is a file cut short?", quote(name),
            counted(std::ssize(own[group]), "collective"), rank, all.calls.size(), all.first_rank));
      }
      for (std::size_t index = 0; index < all.calls.size(); ++index) {
        sizes_differ = sizes_differ || own[group][index] != all.calls[index];
        all.calls[index] = std::max(all.calls[index], own[group][index]);
      }
    }
    ++rank;
  }
  for (auto& [name, team] : teams_) {
    const int size = team.members.size();
    if (const int callers = by_group.at(name).callers; callers < size && trace_->ranks.size() > 1) {
      throw InputError(fmt::format("only {} of the {} ranks of the group {} call its collectives", callers,
                                   size, quote(name)));
    }
    for (const auto& [operation, bytes] : by_group.at(name).calls) {
      team.calls.push_back(
          &layouts_.try_emplace({operation, bytes, size}, spec_of_chakra(operation, bytes, size), size)
               .first->second);
    }
  }
  if (sizes_differ) {
    notes_.emplace_back("the ranks of some collectives give different sizes, and the largest holds for all");
  }
}

}  // namespace hopcast
