#include "scenarios/format/named_values.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "sim/units/error.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

/// Visits each "$name" with its name and its key. `Value` is Json, constant or not.
template <class Value>
void for_each_use(Value& value, const std::string& path, const auto& visit) {
  if (value.is_string() && plain_text(value).starts_with('$')) {
    visit(value, canonical_key(plain_text(value).substr(1)), path);
  } else if (value.is_structured()) {
    for (auto&& [key, inner] : value.items()) {
      for_each_use(inner,
                   value.is_array() ? fmt::format("{}[{}]", path, key) : fmt::format("{}.{}", path, key),
                   visit);
    }
  }
}

void fill_in_workload(Json& workload, const std::string& path) {
  if (!workload.is_object() || !workload.contains("parameters")) {
    return;
  }
  const Json values = workload["parameters"];
  workload.erase("parameters");
  if (!values.is_object() && !values.is_null()) {
    throw InputError(fmt::format(R"({}.parameters: expected an object, such as {{"face": "64KiB"}})", path));
  }
  std::set<std::string> used;
  for_each_use(workload, path, [&](Json& place, const std::string& name, const std::string& key) {
    if (!values.contains(name)) {
      throw InputError(fmt::format("{}: {}.parameters has no {}", key, path, quote(name)));
    }
    place = values[name];
    used.insert(name);
  });
  for (const auto& [name, value] : values.items()) {
    if (!used.contains(name) && !value.is_null()) {
      throw InputError(
          fmt::format("{}.parameters: nothing in the workload says {}", path, quote("$" + name)));
    }
  }
}

}  // namespace

std::optional<std::string> named_value_at(std::string_view key) {
  constexpr std::string_view block = "workload.parameters";
  if (key == block) {
    return "";
  }
  return key.starts_with(block) && key[block.size()] == '.'
             ? std::optional(std::string(key.substr(block.size() + 1)))
             : std::nullopt;
}

std::optional<std::string> first_use_of(const std::string& name, const Json& document) {
  std::optional<std::string> first;
  if (document.contains("workload")) {
    for_each_use(document["workload"], "workload",
                 [&](const Json& /*place*/, const std::string& own, const std::string& key) {
                   first = !first && own == name ? key : first;
                 });
  }
  return first;
}

void fill_in_named_values(Json& document) {
  if (document.contains("workload")) {
    fill_in_workload(document["workload"], "workload");
  }
  if (document.contains("background")) {
    Json& jobs = document["background"];
    for (Json& job : jobs.is_array() ? std::span(jobs.get_ref<Json::array_t&>()) : std::span(&jobs, 1)) {
      if (job.contains("workload")) {
        fill_in_workload(job["workload"], "background.workload");
      }
    }
  }
}

}  // namespace hopcast
