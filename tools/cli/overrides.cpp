#include "tools/cli/overrides.hpp"

#include <fmt/format.h>

#include "scenarios/format/json.hpp"
#include "sim/units/error.hpp"
#include "sim/units/text.hpp"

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
                       const std::vector<SweepFlag>& sweeps) {
  std::vector<std::pair<std::string, bool>> named;
  const auto apply = [&](const char* flag, const std::string& argument, bool is_sweep,
                         const std::string& partner) {
    const auto setting = key_and_value(flag, argument);
    const std::string& key = setting.first;
    for (const auto& [earlier, was_swept] : named) {
      if (is_sweep && (earlier == key || (!was_swept && may_replace(key, earlier)))) {
        throw InputError(
            fmt::format("the sweep of {} would override another flag's {}", quote(key), quote(earlier)));
      }
    }
    named.emplace_back(key, is_sweep);
    in_context(flag,
               [&] { is_sweep ? set.sweep(key, setting.second, partner) : set.set(key, setting.second); });
  };
  for (const std::string& setting : settings) {
    apply("--set", setting, false, "");
  }
  for (const auto& [argument, is_tied] : sweeps) {
    if (is_tied && named.size() == settings.size()) {
      throw InputError("--with must follow the --sweep that it varies together with");
    }
    apply(is_tied ? "--with" : "--sweep", argument, true, is_tied ? std::string(named.back().first) : "");
  }
  return set;
}

}  // namespace hopcast
