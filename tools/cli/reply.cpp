#include <set>

#include "tools/cli/commands.hpp"

namespace hopcast {

std::vector<std::string> Reply::distinct_notes() const {
  std::set<std::string_view> said;
  std::vector<std::string> distinct;
  std::ranges::copy_if(notes, std::back_inserter(distinct),
                       [&said](const std::string& note) { return said.insert(note).second; });
  return distinct;
}

}  // namespace hopcast
