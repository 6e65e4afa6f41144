#include "tools/cli/overrides.hpp"

#include <fmt/format.h>

#include "scenarios/format/json.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"

namespace hopcast {
namespace {

bool may_replace(const std::string& key, const std::string& other) {
  return other.starts_with(key + ".") || (key.ends_with(".o") && other.starts_with(key + "_"));
}

}  // namespace

std::pair<std::string, std::string> key_and_value(const char* flag, const std::string& argument) {
  const std::size_t equals = argument.find('=');
  if (equals == std::string::npos) {
    throw InputError(fmt::format("{} takes KEY=VALUE, not {}", flag, quote(argument)));
  }
  return {canonical_key(argument.substr(0, equals)), argument.substr(equals + 1)};
}

ScenarioSet overridden(ScenarioSet set, const std::vector<std::string>& settings,
                       const std::vector<std::string>& sweeps) {
  std::vector<std::pair<std::string, bool>> named;
  const auto apply = [&](const char* flag, const std::string& argument, auto method) {
    const auto setting = key_and_value(flag, argument);
    const std::string& key = setting.first;
    const bool is_sweep = method == &ScenarioSet::sweep;
    for (const auto& [earlier, was_swept] : named) {
      if (is_sweep && (earlier == key || (!was_swept && may_replace(key, earlier)))) {
        throw InputError(
            fmt::format("the sweep of {} would override another flag's {}", quote(key), quote(earlier)));
      }
    }
    named.emplace_back(key, is_sweep);
    in_context(flag, [&] { (set.*method)(key, setting.second); });
  };
  for (const std::string& setting : settings) {
    apply("--set", setting, &ScenarioSet::set);
  }
  for (const std::string& sweep : sweeps) {
    apply("--sweep", sweep, &ScenarioSet::sweep);
  }
  return set;
}

}  // namespace hopcast
