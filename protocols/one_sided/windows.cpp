#include "protocols/one_sided/windows.hpp"

#include <fmt/format.h>

#include "protocols/one_sided/window_state.hpp"
#include "sim/units/error.hpp"

namespace hopcast {

Windows::Windows(Services& services) : channel_(std::make_unique<RmaChannel>(services)) {}

Windows::~Windows() = default;

WindowState& Windows::at(const Context& context, int number) {
  Entry& entry = windows_[{context.id, number}];
  if (!entry.state) {
    entry = {&context.group, std::make_unique<WindowState>(context.group.size())};
  }
  return *entry.state;
}

void Windows::check_closed(RankId rank) const {
  for (const auto& [key, window] : windows_) {
    const std::optional<int> member = window.group->rank_of(rank);
    if (const auto epoch = member ? window.state->members[*member].open_epoch() : std::nullopt) {
      throw InputError(fmt::format("rank {} ends with {}", rank, *epoch));
    }
  }
}

std::vector<std::string> Windows::waits() const {
  std::vector<std::string> lines;
  for (const auto& [key, window] : windows_) {
    for (int rank = 0; const WindowMember& member : window.state->members) {
      if (!member.call.empty()) {
        lines.push_back(fmt::format(
            "rank {} waits in {}{}", (*window.group)[rank], member.call,
            member.call_target ? fmt::format(" for rank {}", (*window.group)[*member.call_target]) : ""));
      }
      ++rank;
    }
  }
  return lines;
}

}  // namespace hopcast
