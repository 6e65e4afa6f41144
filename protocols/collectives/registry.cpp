#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>

#include "protocols/collectives/catalogue.hpp"
#include "sim/units/error.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

/// Each registration makes a new table and keeps the old, since runs point into it. Readers take no lock,
/// which a worker process could inherit in its locked state.
class Registry {
 public:
  std::span<const Algorithm> all() const { return *current_; }

  void add(Algorithm algorithm) {
    const std::scoped_lock lock(mutex_);
    for (std::string_view* text :
         {&algorithm.name, &algorithm.summary, &algorithm.needs.text, &algorithm.needs.fallback}) {
      *text = texts_.emplace_back(*text);
    }
    std::vector<Algorithm>& table = tables_.emplace_back(*current_);
    std::erase_if(table, [&](const Algorithm& other) {
      return other.operation == algorithm.operation && same_name(other.name, algorithm.name);
    });
    const auto place = std::ranges::upper_bound(table, algorithm.operation, {}, &Algorithm::operation);
    table.insert(place, std::move(algorithm));
    current_ = &table;
  }

 private:
  std::mutex mutex_;
  std::deque<std::string> texts_;
  std::deque<std::vector<Algorithm>> tables_;
  std::atomic<const std::vector<Algorithm>*> current_ = &built_in_algorithms();
};

Registry& registry() {
  static Registry only;
  return only;
}

bool is_built_in(Collective operation, std::string_view name) {
  return same_name(name, "default") ||
         std::ranges::any_of(built_in_algorithms(), [&](const Algorithm& other) {
           return other.operation == operation && same_name(other.name, name);
         });
}

}  // namespace

std::optional<Collective> collective_named(std::string_view name) {
  const auto* found = std::ranges::find(collective_names, name);
  if (found == collective_names.end()) {
    found = std::ranges::find_if(collective_names,
                                 [name](std::string_view each) { return same_name(each, name); });
  }
  return found == collective_names.end()
             ? std::nullopt
             : std::optional(static_cast<Collective>(found - collective_names.begin()));
}

std::span<const Algorithm> algorithms() { return registry().all(); }

std::span<const Algorithm> algorithms(Collective operation) {
  return std::ranges::equal_range(algorithms(), operation, {}, &Algorithm::operation);
}

const Algorithm& find_algorithm(Collective operation, std::string_view name) {
  const std::span<const Algorithm> all = algorithms(operation);
  auto found = std::ranges::find(all, name, &Algorithm::name);
  found = found != all.end()
              ? found
              : std::ranges::find_if(all, [name](const Algorithm& a) { return same_name(a.name, name); });
  if (found == all.end()) {
    std::vector<std::string_view> names;
    std::ranges::transform(all, std::back_inserter(names), &Algorithm::name);
    throw InputError(fmt::format("{} has no algorithm {}; it has {}", name_of(operation), quote(name),
                                 fmt::join(names, ", ")));
  }
  return *found;
}

void register_algorithm(Algorithm algorithm) {
  const std::string_view name = algorithm.name;
  if (name.empty() || name.front() == '-' ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string_view::npos) {
    throw InputError(fmt::format(
        "an algorithm's name is lower-case letters and digits with hyphens between, not {}", quote(name)));
  }
  if (is_built_in(algorithm.operation, name)) {
    throw InputError(fmt::format("{} already has a built-in {}", name_of(algorithm.operation), quote(name)));
  }
  if (!algorithm.run) {
    throw InputError(fmt::format("{} has no function to run", name));
  }
  // Among the user's own, fallbacks could go in a circle.
  if ((algorithm.needs.holds != nullptr || algorithm.needs.consult != nullptr) &&
      !is_built_in(algorithm.operation, algorithm.needs.fallback)) {
    throw InputError(fmt::format("the fallback of {} must be \"default\" or a built-in algorithm", name));
  }
  algorithm.traits.allows_radix_one |= name == "chain";  // programs of 0.1 say so by the name
  algorithm.traits.is_registered = true;
  registry().add(std::move(algorithm));
}

}  // namespace hopcast
