#include "protocols/collectives/rules.hpp"

#include <bit>
#include <utility>

namespace hopcast {

bool Rule::holds(const CallProperties& properties) const {
  const auto below = [](auto value, const auto& bound) { return !bound || value < *bound; };
  const auto is = [](bool value, std::optional<bool> wanted) { return wanted.value_or(value) == value; };
  const auto ranks = static_cast<unsigned>(properties.ranks);
  const double ranks_off_line =
      ranks - ranks_per_byte.value_or(0) * static_cast<double>(properties.size.count());
  const std::int64_t elements = properties.size.count() / properties.element.count();
  return below(ranks_off_line, ranks_below) && (!ranks_above || ranks_off_line > *ranks_above) &&
         below(properties.size, size_below) && below(properties.total, total_below) &&
         below(properties.total.part(0, ranks), share_below) && below(elements, elements_below) &&
         below(static_cast<double>(elements) / ranks, elements_per_rank_below) &&
         is(std::cmp_less(elements, std::bit_floor(ranks)), few_elements) &&
         is(std::has_single_bit(ranks), power_of_two) && is(properties.commutative, commutative) &&
         is(properties.built_in, built_in) && is(properties.nonblocking, nonblocking) &&
         is(properties.two_levels, two_levels) && is(properties.consecutive, consecutive) &&
         is(properties.shares_nodes, shares_nodes) && is(properties.several_sites, several_sites);
}

}  // namespace hopcast
