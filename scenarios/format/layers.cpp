#include "scenarios/format/layers.hpp"

#include <nlohmann/json.hpp>

#include <span>

#include "scenarios/format/binding.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

bool changes_type(const Json& lower, const Json& upper) {
  return lower.contains("type") && upper.contains("type") &&
         !same_name(plain_text(lower["type"]), plain_text(upper["type"]));
}

bool is_whole_loggp(const Json& loggp) {
  return loggp.contains("L") && loggp.contains("g") && loggp.contains("G") &&
         (loggp.contains("o") || (loggp.contains("o_send") && loggp.contains("o_receive")));
}

void overlay_range(Json& range, const Json& upper) {
  if (range.is_object() && upper.contains("o")) {
    range.erase("o_send");
    range.erase("o_receive");
  }
  overlay(range, upper);
}

/// A member that other keys are to be laid over. A congestion control or a GPU may be given by its type
/// alone.
Json& member_of(Json& object, const std::string& key) {
  Json& member = object[key];
  if ((key == "congestion_control" || key == "gpu") && member.is_string()) {
    member = Json{{"type", member}};
  }
  return member;
}

void overlay_member(Json& object, const std::string& key, const Json& upper) {
  Json& lower = member_of(object, key);
  if (!key.ends_with("loggp") || !upper.is_object()) {
    overlay(lower, upper);
  } else if (is_whole_loggp(upper)) {
    lower = upper;
  } else if (lower.is_array()) {
    for (Json& range : lower) {
      overlay_range(range, upper);
    }
  } else {
    overlay_range(lower, upper);
  }
}

void overlay_steps(Json& place, std::span<const std::string> steps, const Json& value) {
  const std::string& step = steps.front();
  const bool last = steps.size() == 1;
  if (is_index(step)) {
    place = place.is_object() ? Json::array({place}) : place;
    if (!place.is_array() || step.size() > 9 || std::stoul(step) >= place.size()) {
      throw InputError(fmt::format("the scenario gives no item {} of this list", step));
    }
    Json& item = place[std::stoul(step)];
    last ? overlay(item, value) : overlay_steps(item, steps.subspan(1), value);
  } else if (place.is_array()) {
    for (Json& item : place) {
      overlay_steps(item, steps, value);
    }
  } else if (!place.is_object() && !place.is_null()) {
    throw InputError(fmt::format("{} stands where an object belongs", quote(plain_text(place))));
  } else if (last && step == "o") {
    overlay_range(place, {{step, value}});
  } else if (step == "gpu" && steps.size() == 2 &&
             steps.back() == "type") {  // its values are of the old type
    overlay_member(place, step, {{"type", value}});
  } else if (last) {
    overlay_member(place, step, value);
  } else {
    overlay_steps(member_of(place, step), steps.subspan(1), value);
  }
}

}  // namespace

void overlay(Json& lower, const Json& upper) {
  if (!lower.is_object() || !upper.is_object() || changes_type(lower, upper)) {
    lower = upper;
    return;
  }
  for (const auto& [key, value] : upper.items()) {
    overlay_member(lower, key, value);
  }
}

void overlay_at(Json& document, std::string_view path, const Json& value) {
  in_context(path, [&] { overlay_steps(document, split_path(path), value); });
}

void replace_paths(Json& value, std::string_view key,
                   const std::function<std::string(const std::string&)>& replace) {
  if (value.is_structured()) {
    for (const auto& [inner_key, inner] : value.items()) {
      replace_paths(inner, value.is_array() ? key : inner_key, replace);
    }
  } else if (value.is_string() && (key == "file" || key.ends_with(".file") || key.ends_with("groups_file"))) {
    value = replace(value);
  }
}

void rebase_paths(Json& value, std::string_view key, const std::filesystem::path& folder) {
  replace_paths(value, key, [&folder](const std::string& path) { return (folder / path).string(); });
}

}  // namespace hopcast
