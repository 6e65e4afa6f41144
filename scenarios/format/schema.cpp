#include "scenarios/format/schema.hpp"

#include <nlohmann/json.hpp>

#include <array>

#include "scenarios/format/binding.hpp"
#include "scenarios/format/scenario.hpp"

namespace hopcast {
namespace {

/// The keys that build a scenario out of layers, and are gone before it is read.
const std::array<KeyReference, 5> layer_keys{{
    {.key = "extends", .value = "path", .help = "A scenario file that this one builds on"},
    {.key = "sweep",
     .value = "object",
     .help = "Keys, each with a list or a range of values; every combination runs. Those within together "
             "vary in step"},
    {.key = "designs",
     .value = "object",
     .help = "Named machines, each a layer or a file's name. Each name is a value of the column design"},
    {.key = "workloads",
     .value = "object",
     .help = "Named workloads, likewise. Each runs on each design, and is a value of the column workload"},
    {.key = "$schema", .value = "text", .help = "For editors"},
}};

constexpr const char* named_values_help =
    "Values by name. Anywhere else in the workload, $name stands for one";

Json schema_of(const Parameter& parameter, Json& definitions);

Json value_schema(const Parameter::Value& value) {
  Json schema;
  if (value.type == ValueType::choice) {
    for (const Choice& option : value.choices) {
      schema["enum"].push_back(option.name);
    }
  } else if (value.type == ValueType::flag) {
    schema["type"] = "boolean";
  } else if (value.type == ValueType::text || value.type == ValueType::path) {
    schema["type"] = value.type == ValueType::text ? Json{"string", "number"} : Json("string");
  } else {
    schema["type"] = {"string", "number"};
    schema["minimum"] = 0;
    const bool needs_unit = traits_of(value.type).needs_unit;
    schema["pattern"] = needs_unit ? R"(^\$|^\s*(0|\+?[0-9.].*[a-zA-Z])\s*$)" : R"(^\$|^\s*\+?[0-9.])";
    if (needs_unit) {
      schema["maximum"] = 0;
    } else if (!value.lowest.empty() && value.type != ValueType::size) {
      schema["minimum"] = typed_json(value.type, value.lowest);
      schema["maximum"] = typed_json(value.type, value.highest);
    }
  }
  return schema;
}

/// No key is required, since another layer may give it.
Json members_schema(const Parameters& members, Json& definitions) {
  Json properties = Json::object();
  for (const Parameter& member : members) {
    properties[member.name] = schema_of(member, definitions);
  }
  return {{"properties", properties}, {"additionalProperties", false}};
}

Json section_schema(const Parameter::Section& section, Json& definitions) {
  Json schema = {{"type", "object"}};
  if (const Parameters members = section.members(); is_typed(members)) {
    schema["properties"]["type"] = schema_of(members.front(), definitions);
  }
  for_each_variant(section, [&](const Choice* type, const Parameters& members) {
    if (type == nullptr) {
      schema.update(members_schema(members, definitions));
      return;
    }
    Json rule;
    rule["if"]["properties"]["type"]["const"] = type->name;
    rule["if"]["required"] = Json::array({"type"});
    rule["then"] = members_schema(members, definitions);
    rule["then"]["properties"]["type"] = true;
    schema["allOf"].push_back(rule);
  });
  return section.takes_bare_type ? Json{{"anyOf", Json::array({schema["properties"]["type"], schema})}}
                                 : schema;
}

Json schema_of(const Parameter& parameter, Json& definitions) {
  if (const std::string& name = parameter.definition; !name.empty()) {
    if (!definitions.contains(name)) {
      definitions[name] = nullptr;  // ends the recursion
      Json defined = schema_of(Parameter(parameter).defined_as(""), definitions);
      definitions[name] = std::move(defined);
    }
    return {{"$ref", "#/definitions/" + name}};
  }
  Json schema = {{"description", parameter.help}};
  if (const auto* value = std::get_if<Parameter::Value>(&parameter.shape)) {
    schema.update(value_schema(*value));
    if (value->show() && !parameter.is_required) {
      schema["default"] = write_parameter(parameter);
    }
  } else if (const auto* list = std::get_if<Parameter::List>(&parameter.shape)) {
    const Json item = schema_of(list->item(0), definitions);
    schema["anyOf"] = Json::array({item, Json{{"type", "array"}, {"items", item}}});
    if (list->count) {
      schema["anyOf"].push_back(schema_of(*list->count, definitions));
    }
  } else {
    schema.update(section_schema(std::get<Parameter::Section>(parameter.shape), definitions));
  }
  return schema;
}

KeyReference reference_of(const Parameter& parameter, const std::string& key) {
  KeyReference row{key, {}, "object", parameter.is_required ? "required" : "", parameter.help};
  if (const auto* list = std::get_if<Parameter::List>(&parameter.shape)) {
    row.value = list->count ? "a count or a list" : "one or a list";
  }
  if (const auto* value = std::get_if<Parameter::Value>(&parameter.shape)) {
    row.value = traits_of(value->type).name;
    row.value += value->lowest.empty() ? "" : fmt::format(", {} to {}", value->lowest, value->highest);
    row.default_value = parameter.is_required ? "required" : value->show().value_or("");
    row.default_value = parameter.is_default_by_type ? "by type" : row.default_value;
    row.choices = value->choices;
  }
  return row;
}

/// A key that several types declare alike gets one row.
void add_row(std::vector<KeyReference>& rows, KeyReference row) {
  const auto same = std::ranges::find_if(rows, [&](const KeyReference& other) {
    return other.key == row.key && other.help == row.help && other.default_value == row.default_value;
  });
  if (same == rows.end()) {
    rows.push_back(std::move(row));
  } else if (!row.types.empty() && !same->types.empty() && same->types.back() != row.types.back()) {
    same->types.push_back(row.types.back());
  }
}

void add_members(std::vector<KeyReference>& rows, const Parameter& parent, const std::string& prefix) {
  if (const auto* list = std::get_if<Parameter::List>(&parent.shape)) {
    add_members(rows, list->item(0), prefix);
  } else if (const auto* section = std::get_if<Parameter::Section>(&parent.shape)) {
    if (const Parameters members = section->members(); is_typed(members)) {
      add_row(rows, reference_of(members.front(), prefix + "type"));
    }
    for_each_variant(*section, [&](const Choice* type, const Parameters& members) {
      for (const Parameter& member : std::span(members).subspan(type == nullptr ? 0 : 1)) {
        KeyReference row = reference_of(member, prefix + member.name);
        if (type != nullptr) {
          row.types = {type->name};
        }
        add_row(rows, std::move(row));
        if (!member.repeats_keys) {
          add_members(rows, member, prefix + member.name + ".");
        }
      }
    });
  }
}

}  // namespace

std::vector<KeyReference> scenario_reference() {
  Scenario scenario;
  std::vector<KeyReference> rows(layer_keys.begin(), layer_keys.end());
  add_members(rows, declare_scenario(scenario), "");
  rows.insert(std::ranges::find(rows, "workload.type", &KeyReference::key) + 1,
              {.key = "workload.parameters", .value = "object", .help = named_values_help});
  return rows;
}

std::vector<std::string> top_keys() {
  Scenario scratch;
  std::vector<std::string> keys;
  std::ranges::transform(layer_keys, std::back_inserter(keys), &KeyReference::key);
  std::ranges::transform(std::get<Parameter::Section>(declare_scenario(scratch).shape).members(),
                         std::back_inserter(keys), &Parameter::name);
  return keys;
}

std::string scenario_schema() {
  Scenario scenario;
  Json schema = {{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "Hopcast scenario"}};
  Json definitions = Json::object();
  schema.update(schema_of(declare_scenario(scenario), definitions));
  schema["definitions"] = definitions;
  for (Json& rule : schema["properties"]["workload"]["allOf"]) {
    rule["then"]["properties"]["parameters"] = {{"description", named_values_help}, {"type", "object"}};
  }
  for (const KeyReference& key : layer_keys) {
    schema["properties"][key.key] = {{"description", key.help},
                                     {"type", key.value == "object" ? "object" : "string"}};
  }
  return dump_json(schema, 2) + "\n";
}

}  // namespace hopcast
