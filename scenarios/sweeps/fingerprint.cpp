#include "scenarios/sweeps/fingerprint.hpp"

#include <boost/crc.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <array>
#include <fstream>
#include <set>

#include "protocols/collectives/catalogue.hpp"
#include "scenarios/format/binding.hpp"
#include "scenarios/format/layers.hpp"
#include "scenarios/traces/chakra_trace.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

namespace fs = std::filesystem;

std::uint32_t checksum(std::string_view text) {
  boost::crc_32_type sum;
  sum.process_bytes(text.data(), text.size());
  return sum.checksum();
}

/// A folder stands for all within it, and a file of an OTF2 or Chakra trace also for the trace's other parts.
std::set<fs::path> files_at(const fs::path& path) {
  std::vector<fs::path> roots{path};
  if (lower_case(path.extension().string()) == ".otf2") {
    roots.insert(roots.end(), {fs::path(path).replace_extension(".def"), fs::path(path).replace_extension()});
  }
  std::ranges::copy(chakra_parts(path), std::back_inserter(roots));
  std::set<fs::path> files;
  for (const fs::path& root : roots) {
    if (std::error_code absent; fs::is_directory(root, absent)) {
      files.insert(fs::recursive_directory_iterator(root), {});
    } else {
      files.insert(root);
    }
  }
  std::erase_if(files, [](const fs::path& file) {
    std::error_code absent;
    return !fs::is_regular_file(file, absent);
  });
  return files;
}

std::uint32_t checksum_of_contents(const fs::path& path) {
  boost::crc_32_type sum;
  std::array<char, 1 << 16> buffer{};
  for (const fs::path& name : files_at(path)) {
    for (std::ifstream file(name, std::ios::binary); file;) {
      file.read(buffer.data(), buffer.size());
      sum.process_bytes(buffer.data(), file.gcount());
    }
  }
  return sum.checksum();
}

void add_keys(const Json& value, const std::string& path, Fingerprint& fingerprint) {
  if (!value.is_object() || value.empty()) {
    fingerprint[path] = checksum(plain_text(value));
    return;
  }
  for (const auto& [key, inner] : value.items()) {
    add_keys(inner, join_path(path, key), fingerprint);
  }
}

bool mentions(const Json& value, std::string_view name) {
  return value.is_structured()
             ? std::ranges::any_of(value, [name](const Json& inner) { return mentions(inner, name); })
             : value.is_string() && same_name(value.get_ref<const std::string&>(), name);
}

}  // namespace

Fingerprint fingerprint_of(const ScenarioSet& scenarios) {
  Json saved = Json::parse(scenarios.saved());
  const auto stand_in_contents = [](Json& value, const std::string& key, const fs::path& folder) {
    replace_paths(value, key, [&](const std::string& path) {
      return std::to_string(checksum_of_contents(folder / path));
    });
  };
  Fingerprint fingerprint;
  stand_in_contents(saved["values"], "", {});
  add_keys(saved["values"], "", fingerprint);
  std::string order;
  for (Json& axis : saved["axes"]) {
    const std::string key = axis["key"];
    stand_in_contents(axis["values"], key, axis["folder"].get<std::string>());
    fingerprint[axis["is_setting"] ? key : "the sweep of " + key] = checksum(dump_json(axis["values"]));
  }
  for (const SweptKey& swept : scenarios.swept_keys()) {
    order += fmt::format("{} {} ", swept.key, swept.stride);
  }
  for (const Algorithm& algorithm : algorithms()) {
    const auto is_same = [&](const Algorithm& other) {
      return other.operation == algorithm.operation && other.name == algorithm.name;
    };
    if (std::ranges::none_of(built_in_algorithms(), is_same) && mentions(saved, algorithm.name)) {
      fingerprint[fmt::format("the {} {}", name_of(algorithm.operation), algorithm.name)] =
          checksum(algorithm.summary);
    }
  }
  fingerprint["which keys vary faster or together"] = checksum(order);
  return fingerprint;
}

std::string difference(const Fingerprint& one, const Fingerprint& other) {
  const auto [here, there] = std::ranges::mismatch(one, other);
  if (here == one.end()) {
    return there == other.end() ? "" : there->first;
  }
  return there == other.end() ? here->first : std::min(here->first, there->first);
}

}  // namespace hopcast
