#include "scenarios/format/document.hpp"

#include <set>

#include "scenarios/format/binding.hpp"
#include "scenarios/format/layers.hpp"
#include "scenarios/format/limits.hpp"
#include "scenarios/format/named_values.hpp"
#include "scenarios/format/scenario.hpp"
#include "scenarios/format/schema.hpp"
#include "scenarios/machine/site_layers.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

namespace fs = std::filesystem;

void check_key(const std::string& key) {
  if (key.starts_with("designs") || key.starts_with("workloads")) {
    throw InputError(fmt::format(
        "{} can be given only in a file; choose one by design=NAME or workload=NAME, and set its keys",
        split_path(key).front()));
  }
  if (Scenario scratch; !named_value_at(key)) {
    visit_key(declare_scenario(scratch), key, [](const Parameter& /*parameter*/) {});
  }
}

/// The reader passes over null, so a misspelt key beside one must be caught here.
void check_null_keys(const Json& value, const std::string& path) {
  if (value.is_null()) {
    check_key(path);
  } else if (value.is_structured()) {
    for (const auto& [key, inner] : value.items()) {
      check_null_keys(inner, value.is_array() ? path : join_path(path, key));
    }
  }
}

/// Unlike the reader, this also knows the keys that only layers have, so it can suggest them for a typo.
void check_top_keys(const Json& layer) {
  const std::vector<std::string> valid = top_keys();
  for (const auto& [key, value] : layer.items()) {
    if (std::ranges::count(valid, key) > 0) {
      continue;
    }
    for (const KeyReference& known : scenario_reference()) {
      if (known.key.ends_with("." + key) && std::ranges::count(known.key, '.') == 1) {
        throw InputError(
            fmt::format("unknown key {}; the nearest valid one is \"{}\"", quote(key), known.key));
      }
    }
    refuse_unknown_key("", key, valid);
  }
}

void check_version(const Json& layer) {
  const std::string version = plain_text(layer.value("version", Json()));
  if (is_index(version) && parse_count(version) > scenario_version) {
    throw InputError(fmt::format("version {} of the format needs a newer Hopcast; this one reads version {}",
                                 version, scenario_version));
  }
}

/// Whether the key names a list item that may come from a preset. Sites never do.
bool may_name_presets_item(const std::string& key) {
  return std::ranges::count_if(split_path(key), is_index) > (key.starts_with("machine.sites[") ? 1 : 0);
}

Json take(Json& object, const char* key) {
  Json value = object.value(key, Json());
  object.erase(key);
  return value;
}

/// Whether setting `value` at `path` overrides `key`.
bool decides(const Json& value, const std::string& path, const std::string& key) {
  if (!value.is_object() || path == key) {
    return key == path || key.starts_with(path + ".") || key.starts_with(path + "[");
  }
  bool decided = false;
  for (const auto& [name, inner] : value.items()) {
    decided = decided || decides(inner, join_path(path, name), key);
  }
  return decided;
}

}  // namespace

void Document::add_file(const fs::path& file) {
  files_.push_back(file);
  if (++chain_ > longest_extends_chain) {
    throw InputError(
        fmt::format("\"extends\" goes in a circle, or through more than {} files", longest_extends_chain));
  }
  if (file.extension() == ".otf2" || (fs::is_directory(file) && fs::exists(file / "traces.otf2"))) {
    throw InputError(fmt::format(
        R"({} is a trace and no scenario; name it in one: "workload": {{"type": "trace", "file": ...}})",
        file.string()));
  }
  const std::string text = read_text_file(file, longest_scenario_file);
  const bool is_pipe = !fs::is_regular_file(file) || file == "/dev/stdin";
  add_text(text, file.string(), is_pipe ? fs::path() : file.parent_path());
}

void Document::add_text(std::string_view text, const std::string& name, const fs::path& folder) {
  Json layer = parse_json(text, name);
  if (!layer.is_object()) {
    throw InputError(fmt::format("{}: a scenario is a JSON object, in braces", name));
  }
  add_object(std::move(layer), name, folder);
}

void Document::add_object(Json layer, const std::string& name, const fs::path& folder) {
  in_context(name, [&] { check_version(layer); });
  if (const Json base = take(layer, "extends"); !base.is_null()) {
    add_file(folder / plain_text(base));
  }
  in_context(name, [&] { add_layer(layer, folder); });
}

void Document::add_layer(Json& layer, const fs::path& folder) {
  check_top_keys(layer);
  layer.erase("$schema");
  const bool has_sweep = layer.contains("sweep");
  const Json block = take(layer, "sweep");
  std::vector<std::pair<const NamedLayers*, Json>> blocks;
  for (const NamedLayers& kind : named_layers) {
    if (layer.contains(kind.key)) {
      blocks.emplace_back(&kind, take(layer, kind.key));
    }
  }
  check_null_keys(layer, "");
  rebase_paths(layer, "", folder);
  std::erase_if(axes_, [&](const Axis& axis) { return !axis.is_layers && decides(layer, "", axis.key); });
  for (const auto& [key, value] : layer.items()) {
    override_named_layers(key, value);
  }
  overlay(values_, layer);
  overlay(chosen_, layer);
  if (layer.contains("calibration")) {
    chosen_ = Json::object();
  }
  for (const auto& [kind, named] : blocks) {
    add_named_layers(*kind, named, folder);
  }
  if (has_sweep) {
    add_sweep(block, folder);
  }
}

void Document::end_sweeps() {
  std::erase_if(axes_, [](const Axis& axis) { return !axis.is_layers; });
}

void Document::add_sweep(const Json& block, const fs::path& folder) {
  if (block.is_null()) {
    end_sweeps();
  } else if (!block.is_object()) {
    throw InputError(R"(sweep: expected an object, such as {"workload.size": ["8B", "1KiB"]})");
  }
  for (const auto& [key, values] : block.items()) {
    if (key != "together") {
      sweep(key, values, folder);
    } else {
      for (const Json& keys : values.is_array() ? values : Json::array({values})) {
        add_together(keys, folder);
      }
    }
  }
}

void Document::add_together(const Json& keys, const fs::path& folder) {
  if (!keys.is_object()) {
    throw InputError(
        R"(sweep.together: expected an object, such as {"machine.nodes": [8, 64], "machine.rails": [1, 2]})");
  }
  for (std::string partner; const auto& [key, values] : keys.items()) {
    sweep(key, values, folder, partner);
    partner = key;
  }
}

void Document::add_setting(const std::string& key, const Json& value, const fs::path& folder) {
  axes_.push_back({.key = key,
                   .values = std::vector<Json>(1, value),
                   .group = ++groups_,
                   .folder = folder,
                   .is_setting = true});
}

void Document::set(const std::string& key, const Json& value) {
  if (key == "sweep") {
    end_sweeps();
    add_sweep(value, {});
    return;
  }
  if (key == "sweep.together") {
    add_sweep({{"together", value}}, {});
    return;
  }
  if (select_named_layers(key, value)) {
    return;
  }
  check_key(key);
  check_null_keys(value, key);
  std::erase_if(axes_, [&](const Axis& axis) {
    return axis.is_layers ? axis.key == key && value.is_null() : decides(value, key, axis.key);
  });
  if (std::ranges::any_of(split_path(key), is_index)) {
    add_setting(key, value, {});
  } else {
    overlay_at(values_, key, value);
    overlay_at(chosen_, key, value);
    override_named_layers(key, value);
  }
}

/// A named value has the type of the key that uses it.
Axis Document::axis_for(const std::string& key, const Json& values, const fs::path& folder) const {
  std::optional<std::string> declared = key;
  if (const std::optional<std::string> name = named_value_at(key)) {
    declared = first_use_of(*name, values_);
    for (const Axis& axis : axes_) {
      for (const Json& layer : std::span(axis.values).first(axis.is_layers ? axis.values.size() : 0)) {
        declared = declared ? declared : first_use_of(*name, layer);
      }
    }
    if (!declared) {
      throw InputError(fmt::format("{}: nothing in the workload says {}", key, quote("$" + *name)));
    }
  }
  Scenario scratch;
  Axis axis = make_axis(declare_scenario(scratch), *declared, values, folder);
  axis.key = key;
  return axis;
}

void Document::check_points(const Axis& axis) const {
  std::size_t total = axis.values.size();
  for (std::set groups{axis.group}; const Axis& other : axes_) {
    total *= other.key != axis.key && groups.insert(other.group).second ? other.values.size() : 1;
  }
  if (total > most_sweep_points) {
    throw InputError(fmt::format("{} points are past the limit of {}", total, most_sweep_points));
  }
}

void Document::sweep(const std::string& key, const Json& values, const fs::path& folder,
                     const std::string& partner) {
  in_context("sweep", [&] {
    if (partner.empty() && select_named_layers(key, values)) {
      return;
    }
    Axis axis = axis_for(key, values, folder);
    check_null_keys(values.is_array() ? values : Json::array(), key);
    axis.group = ++groups_;
    if (!partner.empty()) {
      const auto other = std::ranges::find(axes_, partner, &Axis::key);
      if (other == axes_.end()) {
        throw InputError(fmt::format("{} is not swept, so {} cannot vary with it", quote(partner), key));
      }
      if (other->values.size() != axis.values.size()) {
        throw InputError(fmt::format("{} has {} and {} has {}, so they cannot vary together", partner,
                                     counted(std::ssize(other->values), "value"), key, axis.values.size()));
      }
      axis.group = other->group;
    }
    check_points(axis);
    const auto same = std::ranges::find(axes_, key, &Axis::key);
    (same == axes_.end() ? axes_.emplace_back() : *same) = std::move(axis);
  });
}

Json Document::saved() const {
  Json all{{"values", values_}, {"axes", Json::array()}};
  rebase_paths(all["values"], "", fs::current_path());
  if (values_.contains("calibration")) {
    all["chosen"] = chosen_;
  }
  for (const Axis& axis : axes_) {
    const Axis& leader = *std::ranges::find(axes_, axis.group, &Axis::group);
    all["axes"].push_back({{"key", axis.key},
                           {"values", axis.values},
                           {"with", &leader == &axis ? "" : leader.key},
                           {"folder", (fs::current_path() / axis.folder).string()},
                           {"is_setting", axis.is_setting}});
    if (axis.is_layers) {
      all["axes"].back()["chosen"] = axis.chosen;
      std::ranges::for_each(
          axis.labels, [&all](const Cell& name) { all["axes"].back()["names"].push_back(name.exact()); });
    }
  }
  return all;
}

Document Document::restore(const Json& saved) {
  Document document;
  try {
    document.values_.update(saved.at("values"));
    document.chosen_.update(document.values_.contains("calibration") ? saved.value("chosen", Json::object())
                                                                     : document.values_);
    for (const Json& axis : saved.at("axes")) {
      const fs::path folder = axis.at("folder").get<std::string>();
      if (axis.contains("names")) {
        Axis& own = document.axes_.emplace_back(
            Axis{.key = axis.at("key"), .group = ++document.groups_, .folder = folder, .is_layers = true});
        for (std::size_t index = 0; index == 0 || index < axis.at("names").size(); ++index) {
          own.labels.push_back({axis.at("names").at(index).get<std::string>()});
          own.values.emplace_back(Json::object()).update(axis.at("values").at(index));
          own.chosen.push_back(axis.at("chosen").at(index));
        }
        document.check_points(own);
      } else if (axis.at("is_setting")) {
        document.add_setting(axis.at("key"), axis.at("values").at(0), folder);
      } else {
        document.sweep(axis.at("key"), axis.at("values"), folder, axis.at("with"));
      }
    }
  } catch (const Json::exception&) {
    throw InputError("the saved scenario is damaged");
  }
  return document;
}

bool Document::chooses(std::string_view key, std::size_t point) const {
  const auto is_in = [steps = split_path(key)](const Json& values) {
    const Json* place = &values;
    for (const std::string& step : steps) {
      place = place != nullptr && place->contains(step) ? &(*place)[step] : nullptr;
    }
    return place != nullptr && !place->is_null();
  };
  return is_in(chosen_) || std::ranges::any_of(coordinates(point), [&](const auto& each) {
           const auto& [axis, index] = each;
           return axis->is_layers ? is_in(axis->chosen[index]) : decides({}, std::string(key), axis->key);
         });
}

std::size_t Document::points() const {
  return axes_.empty() ? 1 : strides().front() * axes_.front().values.size();
}

std::vector<std::size_t> Document::strides() const {
  std::vector<std::size_t> all(axes_.size());
  const auto leader_of = [this](std::size_t index) {
    return static_cast<std::size_t>(std::ranges::find(axes_, axes_[index].group, &Axis::group) -
                                    axes_.begin());
  };
  std::size_t stride = 1;
  for (std::size_t index = axes_.size(); index-- > 0;) {
    all[index] = stride;
    stride *= leader_of(index) == index ? axes_[index].values.size() : 1;
  }
  for (std::size_t index = 0; index < axes_.size(); ++index) {
    all[index] = all[leader_of(index)];
  }
  return all;
}

std::vector<std::pair<const Axis*, std::size_t>> Document::coordinates(std::size_t point) const {
  std::vector<std::pair<const Axis*, std::size_t>> all;
  for (const std::size_t stride : strides()) {
    const Axis& axis = axes_[all.size()];
    all.emplace_back(&axis, point / stride % axis.values.size());
  }
  return all;
}

Json Document::at(std::size_t point) const {
  Json document = values_;
  auto place = coordinates(point);
  // Outer keys go first, so that a swept object does not replace a swept key in it, nor o a swept o_send.
  std::ranges::stable_sort(place, {}, [](const auto& each) {
    return std::pair(each.first->is_layers ? 0 : split_path(each.first->key).size(),
                     !each.first->key.ends_with(".o"));
  });
  const auto lay = [&](bool items) {
    for (const auto& [axis, index] : place) {
      if (may_name_presets_item(axis->key) == items) {
        Json value = axis->values[index];
        rebase_paths(value, axis->key, axis->folder);
        axis->is_layers ? overlay(document, value) : overlay_at(document, axis->key, value);
      }
    }
  };
  lay(false);
  document = with_presets(document);
  lay(true);
  fill_in_named_values(document);
  return document;
}

}  // namespace hopcast
