#include "scenarios/scenario_set.hpp"

#include "scenarios/document.hpp"
#include "scenarios/format/binding.hpp"
#include "scenarios/format/layers.hpp"
#include "scenarios/scenario.hpp"
#include "sim/text.hpp"

namespace hopcast {
namespace {

namespace fs = std::filesystem;

/// "/machine/loggp/1/L" for machine.loggp[1].L.
std::string pointer_to(const std::string& key) { return fmt::format("/{}", fmt::join(split_path(key), "/")); }

/// Removes from `common` whatever `other` does not share.
void intersect(Json& common, const Json& other) {
  for (auto member = common.begin(); member != common.end();) {
    const Json counterpart = other.value(member.key(), Json());
    if (member->is_object() && counterpart.is_object()) {
      intersect(*member, counterpart);
    }
    const bool shared =
        member->is_object() && counterpart.is_object() ? !member->empty() : *member == counterpart;
    member = shared ? std::next(member) : common.erase(member);
  }
}

}  // namespace

struct ScenarioSet::State {
  Document document;
  FileCache files;
};

ScenarioSet::ScenarioSet() : state_(std::make_unique<State>()) {}
ScenarioSet::ScenarioSet(ScenarioSet&& other) noexcept = default;
ScenarioSet& ScenarioSet::operator=(ScenarioSet&& other) noexcept = default;
ScenarioSet::~ScenarioSet() = default;

ScenarioSet ScenarioSet::load(const fs::path& file) {
  ScenarioSet set;
  set.state_->document.add_file(file);
  return set;
}

ScenarioSet ScenarioSet::parse(std::string_view text, const fs::path& folder) {
  ScenarioSet set;
  set.state_->document.add_text(text, "scenario", folder);
  return set;
}

void ScenarioSet::set(std::string_view key, std::string_view value) {
  const std::string path = canonical_key(key);
  if (path.starts_with("sweep.")) {
    sweep(path.substr(path.find('.') + 1), value);
  } else {
    state_->document.set(path, argument_json(path, value));
  }
}

void ScenarioSet::sweep(std::string_view key, std::string_view values) {
  Json json = argument_json(key, values);
  if (json.is_string()) {
    json = Json::array();
    for (const std::string_view value : split(values, ',')) {
      json.push_back(argument_json(key, value));
    }
  }
  state_->document.sweep(canonical_key(key), json, {});
}

std::size_t ScenarioSet::size() const { return state_->document.points(); }

Scenario ScenarioSet::scenario(std::size_t point, int repetition) const {
  Scenario scenario;
  read_parameter(declare_scenario(scenario), state_->document.at(point));
  scenario.machine.model.seed += repetition;
  resolve(scenario, state_->files);
  return scenario;
}

Scenario ScenarioSet::machine(std::size_t point) const {
  Json document = state_->document.at(point);
  if (!document["workload"].contains("type")) {
    document["workload"] = {{"type", "dissemination"}};
  }
  Scenario scenario;
  read_parameter(declare_scenario(scenario), document);
  resolve_machine(scenario, state_->files);
  return scenario;
}

NamedCells ScenarioSet::parameters(std::size_t point) const {
  NamedCells cells;
  for (const auto& [axis, index] : state_->document.coordinates(point)) {
    if (!axis->is_setting) {
      cells.emplace_back(axis->key, axis->labels[index]);
    }
  }
  return cells;
}

std::string ScenarioSet::describe(std::size_t point) const {
  std::string text;
  for (const auto& [key, cell] : parameters(point)) {
    text += fmt::format("{}{}={}", text.empty() ? "" : ", ", key, cell.shown());
  }
  return text;
}

std::string ScenarioSet::resolved() const {
  Json common;
  for (std::size_t point = 0; point < size(); ++point) {
    Scenario each = scenario(point);
    const Json written = write_parameter(declare_scenario(each));
    common = point == 0 ? written : common;
    intersect(common, written);
  }
  Json document = common;
  overlay(document, state_->document.values());
  overlay(document, common);  // twice, for the keys' order and then for their canonical values
  rebase_paths(document, "", fs::current_path());
  for (const Axis& axis : state_->document.axes()) {
    if (axis.is_setting && common.flatten().contains(pointer_to(axis.key))) {
      continue;
    }
    for (Json value : axis.values) {
      rebase_paths(value, axis.key, fs::current_path() / axis.folder);
      document["sweep"][axis.key].push_back(std::move(value));
    }
  }
  return dump_json(document, 2) + "\n";
}

}  // namespace hopcast
