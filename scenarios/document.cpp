#include "scenarios/document.hpp"

#include "scenarios/format/binding.hpp"
#include "scenarios/format/layers.hpp"
#include "scenarios/format/schema.hpp"
#include "scenarios/limits.hpp"
#include "scenarios/machine/site_layers.hpp"
#include "scenarios/scenario.hpp"
#include "sim/text.hpp"

namespace hopcast {
namespace {

namespace fs = std::filesystem;

std::string joined(const std::string& path, const std::string& key) {
  return path.empty() ? key : fmt::format("{}.{}", path, key);
}

void check_key(const std::string& key) {
  Scenario scratch;
  visit_key(declare_scenario(scratch), key, [](const Parameter& /*parameter*/) {});
}

/// The reader passes over null, so a misspelt key beside one must be caught here.
void check_null_keys(const Json& value, const std::string& path) {
  if (value.is_null()) {
    check_key(path);
  } else if (value.is_structured()) {
    for (const auto& [key, inner] : value.items()) {
      check_null_keys(inner, value.is_array() ? path : joined(path, key));
    }
  }
}

/// Here, unlike in the reader, a slip can also be told from the keys that only layers have.
void check_top_keys(const Json& layer) {
  Scenario scratch;
  std::vector<std::string> valid{"extends", "sweep", "$schema"};
  for (const Parameter& member : std::get<Parameter::Section>(declare_scenario(scratch).shape).members()) {
    valid.push_back(member.name);
  }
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

bool names_item(const std::string& key) { return std::ranges::any_of(split_path(key), is_index); }

/// Only a preset may have the item. The sites are always the user's own.
bool may_name_presets_item(const std::string& key) {
  return std::ranges::count_if(split_path(key), is_index) > (key.starts_with("machine.sites[") ? 1 : 0);
}

Json take(Json& object, const char* key) {
  Json value = object.value(key, Json());
  object.erase(key);
  return value;
}

/// Whether laying `value` at `path` decides `key`.
bool decides(const Json& value, const std::string& path, const std::string& key) {
  if (!value.is_object() || path == key) {
    return key == path || key.starts_with(path + ".") || key.starts_with(path + "[");
  }
  bool decided = false;
  for (const auto& [name, inner] : value.items()) {
    decided = decided || decides(inner, joined(path, name), key);
  }
  return decided;
}

}  // namespace

void Document::add_file(const fs::path& file) {
  if (++files_ > longest_extends_chain) {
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
  check_null_keys(layer, "");
  rebase_paths(layer, "", folder);
  std::erase_if(axes_, [&](const Axis& axis) { return decides(layer, "", axis.key); });
  overlay(values_, layer);
  if (has_sweep) {
    add_sweep(block, folder);
  }
}

void Document::add_sweep(const Json& block, const fs::path& folder) {
  if (block.is_null()) {
    axes_.clear();
  } else if (!block.is_object()) {
    throw InputError(R"(sweep: expected an object, such as {"workload.size": ["8B", "1KiB"]})");
  }
  for (const auto& [key, values] : block.items()) {
    sweep(key, values, folder);
  }
}

void Document::set(const std::string& key, const Json& value) {
  if (key == "sweep") {
    axes_.clear();
    add_sweep(value, {});
    return;
  }
  check_key(key);
  check_null_keys(value, key);
  std::erase_if(axes_, [&](const Axis& axis) { return decides(value, key, axis.key); });
  if (names_item(key)) {
    axes_.push_back({.key = key, .values = std::vector<Json>(1, value), .is_setting = true});
  } else {
    overlay_at(values_, key, value);
  }
}

void Document::sweep(const std::string& key, const Json& values, const fs::path& folder) {
  in_context("sweep", [&] {
    Scenario scratch;
    Axis axis = make_axis(declare_scenario(scratch), key, values, folder);
    check_null_keys(values.is_array() ? values : Json::array(), key);
    const auto same = std::ranges::find(axes_, key, &Axis::key);
    const std::size_t total = points() / (same == axes_.end() ? 1 : same->values.size()) * axis.values.size();
    if (total > most_sweep_points) {
      throw InputError(fmt::format("{} points are past the limit of {}", total, most_sweep_points));
    }
    (same == axes_.end() ? axes_.emplace_back() : *same) = std::move(axis);
  });
}

std::size_t Document::points() const {
  std::size_t points = 1;
  for (const Axis& axis : axes_) {
    points *= axis.values.size();
  }
  return points;
}

std::vector<std::pair<const Axis*, std::size_t>> Document::coordinates(std::size_t point) const {
  std::vector<std::pair<const Axis*, std::size_t>> all;
  for (std::size_t stride = points(); const Axis& axis : axes_) {
    stride /= axis.values.size();
    all.emplace_back(&axis, point / stride % axis.values.size());
  }
  return all;
}

Json Document::at(std::size_t point) const {
  Json document = values_;
  auto place = coordinates(point);
  // Outer keys first, so that a swept object does not replace a swept key within it, nor o the o_send beside
  // it.
  std::ranges::stable_sort(place, {}, [](const auto& each) {
    return std::pair(split_path(each.first->key).size(), !each.first->key.ends_with(".o"));
  });
  const auto lay = [&](bool items) {
    for (const auto& [axis, index] : place) {
      if (may_name_presets_item(axis->key) == items) {
        Json value = axis->values[index];
        rebase_paths(value, axis->key, axis->folder);
        overlay_at(document, axis->key, value);
      }
    }
  };
  lay(false);
  document = with_presets(document);
  lay(true);
  return document;
}

}  // namespace hopcast
