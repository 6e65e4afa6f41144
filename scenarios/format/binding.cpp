#include "scenarios/format/binding.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "sim/units/text.hpp"

namespace hopcast {
namespace {

[[noreturn]] void refuse(const std::string& path, std::string_view reason) {
  throw InputError(path.empty() ? std::string(reason) : fmt::format("{}: {}", path, reason));
}

/// The names of parameters, or of choices.
template <class Named>
std::vector<std::string> names_of(const std::vector<Named>& all) {
  std::vector<std::string> names;
  std::ranges::transform(all, std::back_inserter(names), &Named::name);
  return names;
}

bool gives(const Json& object, std::string_view key) {
  const auto found = object.find(std::string(key));
  return found != object.end() && !found->is_null();
}

/// The types of a section that have this key.
std::vector<std::string> types_with(const Parameter::Section& section, const std::string& key) {
  std::vector<std::string> types;
  for_each_variant(section, [&](const Choice* type, const Parameters& members) {
    if (type != nullptr && std::ranges::count(members, key, &Parameter::name) > 0) {
      types.push_back(type->name);
    }
  });
  return types;
}

void read(const Parameter& parameter, const Json& json, const std::string& path);

void read_member(const Parameter& member, const Json& object, const std::string& path) {
  const auto* value = std::get_if<Parameter::Value>(&member.shape);
  if (gives(object, member.name)) {
    read(member, object[member.name], join_path(path, member.name));
  } else if (member.is_required) {
    const std::vector<std::string> choices =
        value != nullptr ? names_of(value->choices) : std::vector<std::string>();
    refuse("", fmt::format("missing key \"{}\"{}{}", join_path(path, member.name),
                           choices.empty() ? "" : ", one of ", fmt::join(choices, ", ")));
  }
}

void refuse_unknown_keys(const Parameter::Section& section, const Parameters& members, const Json& json,
                         const std::string& path) {
  for (const auto& [key, value] : json.items()) {
    if (std::ranges::count(members, key, &Parameter::name) > 0 || value.is_null()) {
      continue;
    }
    const auto type = is_typed(members) ? std::get<Parameter::Value>(members[0].shape).show() : std::nullopt;
    const std::vector<std::string> others = types_with(section, key);
    if (others.empty()) {
      refuse_unknown_key(path, key, names_of(members));
    }
    if (!type) {
      return;  // that the type is missing is the better message
    }
    refuse(join_path(path, key),
           fmt::format("this key belongs to type {}, not to {}; remove it, or set it to null",
                       fmt::join(others, ", "), *type));
  }
}

void read_section(const Parameter::Section& section, const Json& json, const std::string& path) {
  if (section.takes_bare_type && json.is_string()) {
    read(section.members().front(), json, path);
    return;
  }
  if (!json.is_object()) {
    refuse(path, fmt::format("expected an object with keys such as \"{}\", not {}",
                             section.members().front().name, quote(plain_text(json))));
  }
  Parameters members = section.members();
  if (is_typed(members) && gives(json, "type")) {
    read_member(members.front(), json, path);
    members = section.members();
  }
  refuse_unknown_keys(section, members, json, path);
  for (const Parameter& member : members) {
    read_member(member, json, path);
  }
  if (section.check) {
    in_context(path, [&] { section.check([&](std::string_view key) { return gives(json, key); }); });
  }
}

void read(const Parameter& parameter, const Json& json, const std::string& path) {
  if (const auto* section = std::get_if<Parameter::Section>(&parameter.shape)) {
    read_section(*section, json, path);
  } else if (const auto* list = std::get_if<Parameter::List>(&parameter.shape)) {
    if (!json.is_array()) {
      read(list->count && !json.is_object() ? *list->count : list->item(0), json, path);
    }
    for (std::size_t index = 0; json.is_array() && index < json.size(); ++index) {
      read(list->item(index), json[index], fmt::format("{}[{}]", path, index));
    }
    if (list->check) {
      in_context(path, list->check);
    }
  } else if (json.is_structured()) {
    refuse(path, "expected one value; to try several, name this key in \"sweep\"");
  } else {
    in_context(path, [&] { std::get<Parameter::Value>(parameter.shape).parse(plain_text(json)); });
  }
}

struct KeySearch {
  const std::function<void(const Parameter&)>& visit;
  std::vector<std::string> steps;
  bool found = false;
  std::size_t deepest = 0;         // the furthest step reached
  std::vector<std::string> valid;  // and the keys that it could have been

  void descend(const Parameter& parameter, std::size_t step) {
    if (step > deepest) {
      deepest = step;
      valid.clear();
    }
    if (step == steps.size()) {
      found = true;
      const auto* list = std::get_if<Parameter::List>(&parameter.shape);
      visit(list != nullptr && list->count ? *list->count : parameter);
    } else if (const auto* list = std::get_if<Parameter::List>(&parameter.shape)) {
      descend(list->item(0), step + (is_index(steps[step]) ? 1 : 0));
    } else if (const auto* section = std::get_if<Parameter::Section>(&parameter.shape)) {
      for_each_variant(*section,
                       [&](const Choice* /*type*/, const Parameters& members) { among(members, step); });
    }
  }

  void among(const Parameters& members, std::size_t step) {
    for (const Parameter& member : members) {
      if (member.name == steps[step]) {
        descend(member, step + 1);
      } else if (step == deepest) {
        valid.push_back(member.name);
      }
    }
  }
};

}  // namespace

void refuse_unknown_key(const std::string& path, const std::string& key, std::span<const std::string> valid) {
  throw InputError(fmt::format(
      "unknown key {}; the nearest valid one is \"{}\"{}", quote(join_path(path, key)),
      join_path(path, nearest(key, valid)),
      key.find('.') == std::string::npos ? "" : " (outside \"sweep\", nest objects in place of dots)"));
}

void read_parameter(const Parameter& parameter, const Json& json) { read(parameter, json, parameter.name); }

Json typed_json(ValueType type, const std::string& text) {
  return traits_of(type).is_unquoted ? Json::parse(text) : Json(text);
}

Json write_parameter(const Parameter& parameter) {
  Json json;
  if (const auto* value = std::get_if<Parameter::Value>(&parameter.shape)) {
    if (const std::optional<std::string> text = value->show()) {
      json = typed_json(value->type, *text);
    }
  } else if (const auto* list = std::get_if<Parameter::List>(&parameter.shape)) {
    json = list->count ? write_parameter(*list->count) : json;
    for (std::size_t index = 0; index < list->size(); ++index) {
      json.push_back(write_parameter(list->item(index)));
    }
  } else if (const auto& section = std::get<Parameter::Section>(parameter.shape);
             !section.present || section.present()) {
    for (const Parameter& member : section.members()) {
      if (Json written = write_parameter(member); !written.is_null()) {
        json[member.name] = std::move(written);
      }
    }
  }
  return json;
}

std::vector<std::string> split_path(std::string_view path) {
  std::vector<std::string> steps(1);
  for (const char c : path) {
    if (c == '.' || c == '[') {
      steps.emplace_back();
    } else if (c != ']') {
      steps.back() += c;
    }
  }
  return steps;
}

bool is_index(std::string_view step) { return is_digits(step); }

std::string join_path(std::string_view path, std::string_view key) {
  return fmt::format("{}{}{}", path, path.empty() ? "" : ".", key);
}

void visit_key(const Parameter& root, std::string_view path,
               const std::function<void(const Parameter&)>& visit) {
  KeySearch search{visit, split_path(path)};
  search.descend(root, 0);
  if (search.found) {
    return;
  }
  const std::string reached = fmt::to_string(fmt::join(std::span(search.steps).first(search.deepest), "."));
  if (search.valid.empty()) {
    refuse("", fmt::format("unknown key {}; \"{}\" has no keys within it", quote(path), reached));
  }
  refuse_unknown_key(reached, search.steps[search.deepest], search.valid);
}

}  // namespace hopcast
