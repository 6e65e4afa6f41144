#pragma once

#include <memory>
#include <span>

#include "scenarios/format/parameter.hpp"

namespace hopcast {

/// One `type` of a section whose keys belong to an object of that type.
template <class Base>
struct Variant {
  const char* name;
  std::unique_ptr<Base> (*make)();
  const char* help;
};

/// The key `type`, which sets `type` and makes `object`; then the keys of that object.
template <class Base>
Parameters variant_parameters(std::span<const Variant<Base>> variants, std::string& type,
                              std::shared_ptr<Base>& object, std::string help) {
  std::vector<Choice> choices;
  std::optional<std::size_t> chosen;
  for (const Variant<Base>& each : variants) {
    chosen = each.name == type ? choices.size() : chosen;
    choices.push_back({each.name, each.help});
  }
  const auto set = [variants, &type, &object](std::size_t index) {
    if (type != variants[index].name) {
      type = variants[index].name;
      object = variants[index].make();
    }
  };
  Parameters members = object ? object->parameters() : Parameters();
  members.insert(
      members.begin(),
      choice("type", std::move(choices), set, [chosen] { return chosen; }, std::move(help)).required());
  return members;
}

}  // namespace hopcast
