// The part of Document that reads `designs` and `workloads`. Each becomes an axis whose values are whole
// layers.

#include "scenarios/format/binding.hpp"
#include "scenarios/format/document.hpp"
#include "scenarios/format/layers.hpp"
#include "scenarios/format/schema.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

/// A file's name stands for a layer that extends it, and keys that no scenario has at its top belong in
/// `section`.
Json as_layer(const Json& given, const char* section) {
  if (given.is_string()) {
    return {{"extends", given}};
  }
  if (!given.is_object()) {
    throw InputError("expected an object, or the name of a file");
  }
  const std::vector<std::string> at_top = top_keys();
  Json layer = Json::object();
  for (const auto& [key, value] : given.items()) {
    overlay(layer,
            std::ranges::count(at_top, key) > 0 ? Json{{key, value}} : Json{{section, {{key, value}}}});
  }
  return layer;
}

}  // namespace

void Document::add_named_layers(const NamedLayers& kind, const Json& block,
                                const std::filesystem::path& folder) {
  std::erase_if(axes_, [&kind](const Axis& axis) { return axis.is_layers && axis.key == kind.column; });
  if (block.is_null()) {
    return;
  }
  if (!block.is_object() || block.empty()) {
    throw InputError(fmt::format(
        R"({}: expected an object of names, such as {{"first": {{...}}, "second": {{...}}}})", kind.key));
  }
  Axis axis{.key = kind.column, .group = ++groups_, .is_layers = true};
  for (const auto& [name, given] : block.items()) {
    const std::string place = fmt::format("{} {}", kind.column, quote(name));
    Document own;
    own.chain_ = chain_;
    own.add_object(in_context(place, [&, &value = given] { return as_layer(value, kind.section); }), place,
                   folder);
    if (!own.axes_.empty()) {
      throw InputError(fmt::format(
          R"({} has a sweep or names of its own; move them out, or give it "sweep": null)", place));
    }
    own.values_.erase("title");
    in_context(place, [&] { own.settle_calibration(*this); });
    axis.labels.push_back({name});
    axis.values.push_back(std::move(own.values_));
    axis.chosen.push_back(std::move(own.chosen_));
    files_.insert(files_.end(), own.files_.begin(), own.files_.end());
  }
  check_points(axis);
  const bool follows_designs =
      !axes_.empty() && axes_.front().is_layers && axes_.front().key == named_layers.front().column;
  axes_.insert(axes_.begin() + (follows_designs ? 1 : 0), std::move(axis));
}

/// A calibration writes every key, also those that it has not measured. Like a preset, it gives way to what
/// the user has chosen for all designs.
void Document::settle_calibration(const Document& shared) {
  const bool is_calibrated = values_.contains("calibration");
  const bool is_from_file = is_calibrated && !files_.empty();
  if (shared.values_.contains("calibration") &&
      (is_from_file || (!is_calibrated && values_.contains(Json::json_pointer("/machine/preset"))))) {
    throw InputError(
        "it is another machine, but the scenario already extends a calibrated one; name that file as one of "
        "the designs");
  }
  if (is_from_file) {
    Json over = Json::object();
    for (const auto& [key, value] : shared.chosen_.items()) {
      if (values_.contains(key)) {
        over[key] = value;
      }
    }
    if (over.contains("machine") && over["machine"].is_object()) {
      over["machine"].erase("preset");
    }
    overlay(values_, over);
    overlay(values_, chosen_);
  }
}

void Document::override_named_layers(const std::string& key, const Json& value) {
  for (Axis& axis : axes_) {
    for (std::size_t index = 0; axis.is_layers && index < axis.values.size(); ++index) {
      if (axis.values[index].contains(split_path(key).front())) {
        overlay_at(axis.values[index], key, value);
      }
    }
  }
}

bool Document::select_named_layers(const std::string& column, const Json& names) {
  const auto axis =
      std::ranges::find_if(axes_, [&](const Axis& each) { return each.is_layers && each.key == column; });
  const Json list = names.is_array() ? names : Json::array({names});
  if (axis == axes_.end() || list.empty() || !std::ranges::all_of(list, &Json::is_string)) {
    return false;
  }
  Axis selected{.key = column, .group = axis->group, .folder = axis->folder, .is_layers = true};
  for (const Json& name : list) {
    const std::size_t index = index_of_name(axis->labels, plain_text(name), column);
    selected.labels.push_back(axis->labels[index]);
    selected.values.push_back(axis->values[index]);
    selected.chosen.push_back(axis->chosen[index]);
  }
  check_points(selected);
  *axis = std::move(selected);
  return true;
}

std::size_t index_of_name(std::span<const Cell> labels, std::string_view name, std::string_view column) {
  std::vector<std::string> names;
  std::ranges::transform(labels, std::back_inserter(names), &Cell::exact);
  auto found = std::ranges::find(names, trim(name));
  if (found == names.end()) {
    found =
        std::ranges::find_if(names, [name](const std::string& each) { return same_name(each, trim(name)); });
  }
  if (found == names.end()) {
    throw InputError(fmt::format("there is no {} {}; the nearest is {}", column, quote(name),
                                 quote(nearest(name, names))));
  }
  return found - names.begin();
}

}  // namespace hopcast
