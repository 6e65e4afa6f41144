#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hopcast {

constexpr std::size_t most_listed_names = 1 << 22;

/// Expands Slurm's notation, such as "n[01-04,7],rack[1-2]-[0-3]". Throws InputError.
std::vector<std::string> expand_host_list(std::string_view list);

/// The number of names that `expand_host_list` would give, with the same errors.
std::size_t count_host_list(std::string_view list);

/// Orders "n9" before "n10".
bool natural_less(std::string_view a, std::string_view b);

}  // namespace hopcast
