#include "protocols/collectives/rules.hpp"

#include <bit>
#include <utility>

namespace hopcast {

bool Rule::holds(const CallProperties& situation) const {
  const auto below = [](auto value, const auto& bound) { return !bound || value < *bound; };
  const auto is = [](bool value, std::optional<bool> wanted) { return wanted.value_or(value) == value; };
  const auto ranks = static_cast<unsigned>(situation.ranks);
  const double ranks_off_line =
      ranks - ranks_per_byte.value_or(0) * static_cast<double>(situation.size.count());
  const std::int64_t elements = situation.size.count() / situation.element.count();
  return below(ranks_off_line, ranks_below) && (!ranks_above || ranks_off_line > *ranks_above) &&
         below(situation.size, size_below) && below(situation.total, total_below) &&
         below(situation.total.part(0, ranks), share_below) && below(elements, elements_below) &&
         below(static_cast<double>(elements) / ranks, elements_per_rank_below) &&
         is(std::cmp_less(elements, std::bit_floor(ranks)), few_elements) &&
         is(std::has_single_bit(ranks), power_of_two) && is(situation.commutative, commutative) &&
         is(situation.built_in, built_in) && is(situation.nonblocking, nonblocking) &&
         is(situation.two_levels, two_levels) && is(situation.consecutive, consecutive) &&
         is(situation.shares_nodes, shares_nodes) && is(situation.several_sites, several_sites);
}

}  // namespace hopcast
