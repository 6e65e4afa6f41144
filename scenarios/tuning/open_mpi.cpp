// The numbers, the parameters that reach each algorithm, and the cases that it hands on are those of Open MPI
// v4.1.4: coll_tuned_*_decision.c, coll_tuned_decision_dynamic.c and coll/base. Up to v5.0.10, the numbers
// and the arguments that give a call its size are the same.

#include "scenarios/tuning/open_mpi.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

#include "sim/process/version.hpp"
#include "sim/units/units.hpp"

namespace hopcast {
namespace {

using enum Collective;

// An operation's number is its place in this list; those that we do not tune stand as nothing.
constexpr std::array<std::optional<Collective>, 16> numbered{
    allgather,    std::nullopt, allreduce, alltoall,     std::nullopt, std::nullopt,   barrier,
    bcast,        std::nullopt, gather,    std::nullopt, reduce,       reduce_scatter, reduce_scatter_block,
    std::nullopt, scatter};

enum Trait : std::uint8_t {
  none = 0,
  /// Takes a segment size.
  segments = 1,
  /// Is another algorithm without one.
  only_segments = 2 | segments,
  /// Hands a call with fewer elements than ranks to another algorithm.
  element_a_rank = 4,
  commutes = 8,
  /// Hands a call to another algorithm if its operator does not commute.
  checks_commutes = 16 | commutes,
  /// Cuts the message by each rank's own count of elements, which a broadcast's ranks need not share.
  splits = 32,
  /// Overruns its own buffer if the data of a datatype does not start at offset 0.
  ignores_lower_bound = 64,
};

struct Offer {
  Collective operation;
  int id;
  std::string_view algorithm;
  unsigned traits = none;
};

// The algorithms for two ranks are left out: their rule would also hold for three, where they return an
// error.
// So is the linear allgather, whose messages differ from ours of that name.
constexpr auto offers = std::to_array<Offer>({
    {allgather, 2, "bruck"},
    {allgather, 3, "recursive-doubling"},
    {allgather, 4, "ring"},
    {allgather, 5, "neighbour-exchange"},
    {allreduce, 1, "linear"},
    {allreduce, 2, "reduce-bcast"},
    {allreduce, 3, "recursive-doubling"},
    {allreduce, 4, "ring", element_a_rank | commutes | ignores_lower_bound},
    {allreduce, 5, "segmented-ring", only_segments | element_a_rank | commutes | ignores_lower_bound},
    {allreduce, 6, "rabenseifner", element_a_rank | checks_commutes},
    {alltoall, 1, "linear"},
    {alltoall, 2, "pairwise"},
    {alltoall, 3, "bruck"},
    {alltoall, 4, "linear-sync"},
    {barrier, 1, "linear"},
    {barrier, 2, "double-ring"},
    {barrier, 3, "recursive-doubling"},
    {barrier, 4, "bruck"},
    {barrier, 6, "tree"},
    {bcast, 1, "linear"},
    {bcast, 2, "chain", segments},
    {bcast, 3, "pipeline", segments},
    {bcast, 4, "split-binary-tree", segments | splits},
    {bcast, 5, "binary-tree", segments},
    {bcast, 6, "binomial", segments},
    {bcast, 7, "knomial", segments},
    {bcast, 8, "scatter-allgather", element_a_rank | splits},
    {bcast, 9, "scatter-ring-allgather", element_a_rank | splits},
    {gather, 1, "linear"},
    {gather, 2, "binomial"},
    {gather, 3, "linear-sync"},
    {reduce, 1, "linear"},
    {reduce, 2, "chain", segments | commutes},
    {reduce, 3, "pipeline", segments | commutes},
    {reduce, 4, "binary-tree", segments | commutes},
    {reduce, 5, "binomial", segments | commutes},
    {reduce, 6, "in-order-binary-tree", segments},
    {reduce, 7, "rabenseifner", element_a_rank | checks_commutes},
    {reduce_scatter, 1, "linear"},
    {reduce_scatter, 2, "recursive-halving", commutes},
    {reduce_scatter, 3, "ring", commutes},
    {reduce_scatter, 4, "butterfly"},
    {reduce_scatter_block, 1, "linear"},
    {reduce_scatter_block, 2, "recursive-doubling"},
    {reduce_scatter_block, 3, "recursive-halving", checks_commutes},
    {reduce_scatter_block, 4, "butterfly"},
    {scatter, 1, "linear"},
    {scatter, 2, "binomial"},
    {scatter, 3, "linear-nonblocking"},
});

constexpr std::array segment_sizes{Bytes(), kibibytes(8), kibibytes(32), kibibytes(128)};
constexpr int chains = 4;
/// A rule knows bytes and no elements, so it has to hold for doubles too.
constexpr Bytes widest_element{8};

bool suits(const Offer& offer, Bytes segment, int ranks, Bytes size) {
  if (offer.algorithm == "split-binary-tree" && size < 2 * std::max(segment, widest_element)) {
    return false;
  }
  if ((offer.traits & only_segments) == only_segments) {
    return segment > Bytes() && size > segment * ranks;
  }
  return segment == Bytes() || ((offer.traits & segments) != 0 && segment < size);
}

unsigned traits_of(const OpenMpiRule& rule) {
  const auto* offer = std::ranges::find_if(offers, [&rule](const Offer& one) {
    return one.operation == rule.operation && one.id == rule.choice.id;
  });
  return offer == offers.end() ? 0U : offer->traits;
}

/// Whether Open MPI takes a call's size from each rank's send count and send datatype. MPI ignores those in
/// place, and away from a scatter's root. Open MPI reads them as soon as the file has a section for the
/// operation, whatever its rules say.
bool is_sized_by_ignored_arguments(Collective operation) {
  return operation == allgather || operation == alltoall || operation == gather || operation == scatter;
}

std::string line(Bytes from, const OpenMpiChoice& choice) {
  return fmt::format("{} {} {} {}  # {}", from.count(), choice.id, choice.tuning.radix.value_or(0),
                     choice.tuning.segment.value_or(Bytes()).count(),
                     choice.id == 0 ? "the library's choice" : choice.algorithm);
}

/// The lines for one rank count; `rules` are in the order of their sizes.
std::vector<std::string> block(std::vector<OpenMpiRule> rules) {
  if (needs_one_choice(rules.front().operation)) {
    const bool agree =
        std::ranges::count(rules, rules.front().choice, &OpenMpiRule::choice) == std::ssize(rules);
    return {line(Bytes(), agree ? rules.front().choice : OpenMpiChoice())};
  }
  const auto library_from = [&rules](Bytes size) {
    return OpenMpiRule{rules.front().operation, rules.front().ranks, size};
  };
  if (rules.front().size > widest_element) {
    rules.insert(rules.begin(), library_from(Bytes()));
  }
  if (rules.front().operation != barrier) {
    rules.push_back(library_from(2 * rules.back().size + Bytes(1)));
  }
  std::vector<std::string> lines;
  for (const OpenMpiChoice* before = nullptr; const OpenMpiRule& rule : rules) {
    const OpenMpiChoice& choice = rule.choice;
    if (before != nullptr && *before == choice) {
      continue;
    }
    // Unlike the fixed rules, these count all of a call's blocks. The first must start at 0.
    const Bytes from =
        before == nullptr ? Bytes() : rule.size * (is_sized_by_block(rule.operation) ? rule.ranks : 1);
    lines.push_back(line(from, choice));
    before = &choice;
  }
  return lines;
}

std::string section(Collective operation, const std::map<int, std::vector<OpenMpiRule>>& by_ranks) {
  // The first block also holds for fewer ranks, and the last for more.
  std::map<int, std::vector<OpenMpiRule>> blocks = by_ranks;
  blocks.try_emplace(1, 1, OpenMpiRule{operation, 1});
  blocks.try_emplace(by_ranks.rbegin()->first + 1, 1, OpenMpiRule{operation, 1});
  std::string text = fmt::format("\n{}  # {}\n{}  # rank counts\n",
                                 std::ranges::find(numbered, std::optional(operation)) - numbered.begin(),
                                 name_of(operation), blocks.size());
  for (const auto& [ranks, rules] : blocks) {
    const std::vector<std::string> lines = block(rules);
    text +=
        fmt::format("{}  # ranks or more\n{}  # rules\n{}\n", ranks, lines.size(), fmt::join(lines, "\n"));
  }
  return text;
}

}  // namespace

std::vector<Collective> open_mpi_operations() {
  std::vector<Collective> operations;
  for (const std::optional<Collective>& operation : numbered) {
    if (operation) {
      operations.push_back(*operation);
    }
  }
  return operations;
}

std::vector<OpenMpiChoice> open_mpi_choices(Collective operation, int ranks, Bytes size, bool commutative) {
  std::vector<OpenMpiChoice> choices;
  for (const Offer& offer : offers) {
    if (offer.operation != operation || ((offer.traits & commutes) != 0 && !commutative) ||
        ((offer.traits & element_a_rank) != 0 && size < widest_element * ranks)) {
      continue;
    }
    for (const Bytes segment : segment_sizes) {
      if (suits(offer, segment, ranks, size)) {
        choices.push_back({offer.id,
                           offer.algorithm,
                           {.segment = segment > Bytes() ? std::optional(segment) : std::nullopt,
                            .radix = offer.algorithm == "chain" ? std::optional(chains) : std::nullopt}});
      }
    }
  }
  return choices;
}

bool needs_commutative(const OpenMpiRule& rule) { return (traits_of(rule) & checks_commutes) == commutes; }

bool needs_plain_datatypes(const OpenMpiRule& rule) {
  if (rule.operation == bcast) {  // segments too are whole elements of each rank's own datatype
    return (traits_of(rule) & splits) != 0 || rule.choice.tuning.segment.value_or(Bytes()) > Bytes();
  }
  return (traits_of(rule) & ignores_lower_bound) != 0 ||
         (rule.choice.id != 0 && is_sized_by_ignored_arguments(rule.operation));
}

bool needs_one_choice(Collective operation) {
  // An alltoall is in place at all ranks or at none, and in place all its algorithms are the same one.
  return is_sized_by_ignored_arguments(operation) && operation != alltoall;
}

std::string open_mpi_rules_file(std::vector<OpenMpiRule> rules) {
  std::set<Collective> changed;
  for (const OpenMpiRule& rule : rules) {
    if (rule.choice.id != 0) {
      changed.insert(rule.operation);
    }
  }
  std::erase_if(rules, [&changed](const OpenMpiRule& rule) { return !changed.contains(rule.operation); });
  std::ranges::stable_sort(rules, {}, &OpenMpiRule::size);
  std::map<Collective, std::map<int, std::vector<OpenMpiRule>>> sections;
  for (const OpenMpiRule& rule : rules) {
    sections[rule.operation][rule.ranks].push_back(rule);
  }
  std::string text = fmt::format(
      "# Dynamic rules for Open MPI, from the predictions of Hopcast {}. Load them with\n"
      "#   mpirun --mca coll_tuned_use_dynamic_rules 1 --mca coll_tuned_dynamic_rules_filename FILE\n"
      "# Across nodes, Open MPI 5's han component outranks this file; turn it off with --mca coll ^han\n"
      "# Open MPI ignores a malformed file in silence, so mind the counts if you edit it.\n{}{}"
      "# A rule is: from bytes, algorithm, fan-out, segment bytes.\n"
      "{}  # collectives\n",
      version(),
      std::ranges::any_of(rules, needs_commutative)
          ? "# Some rules give wrong results for a user's operator that does not commute.\n"
          : "",
      std::ranges::any_of(rules, needs_plain_datatypes)
          ? "# Some rules need plain datatypes: the same at all ranks, from offset 0, and never a null "
            "pointer.\n"
          : "",
      sections.size());
  for (const auto& [operation, by_ranks] : sections) {
    text += section(operation, by_ranks);
  }
  return text;
}

}  // namespace hopcast
