#include "scenarios/machine/presets.hpp"

#include <nlohmann/json.hpp>

#include "scenarios/format/binding.hpp"
#include "scenarios/format/embedded.hpp"
#include "scenarios/format/layers.hpp"
#include "sim/units/text.hpp"
#include "sim/units/units.hpp"

namespace hopcast {
namespace {

/// "borrows" names keys whose values are another preset's own.
Preset read_preset(const EmbeddedFile& source, std::span<const EmbeddedFile> all) {
  const Json file = parse_json(source.text, source.name);
  Json values = Json::object();
  const Json borrows = file.value("borrows", Json::object());
  for (const auto& [key, lender] : borrows.items()) {
    const std::string name = lender;
    Json value = parse_json(std::ranges::find(all, name, &EmbeddedFile::name)->text, name).at("values");
    for (const std::string& step : split_path(key)) {
      value = Json(value.at(step));
    }
    overlay_at(values, key, value);
  }
  overlay(values, file.at("values"));
  Preset preset{source.name, file.at("description"), std::make_shared<const Json>(values)};
  preset.lenders = borrows;
  for (const Json& entry : file.at("provenance")) {
    preset.provenance.push_back({entry.at("keys"), entry.at("basis"), entry.at("source")});
  }
  return preset;
}

bool gives_gap_per_byte(const Json& loggp) {
  const auto gives = [](const Json& range) { return range.contains("G") && !range["G"].is_null(); };
  return loggp.is_array() ? std::ranges::all_of(loggp, gives) : gives(loggp);
}

bool gives_at(const Json& document, const char* pointer) {
  const Json::json_pointer place(pointer);
  return document.contains(place) && !document[place].is_null();
}

/// GPUs imply NCCL, and rails that share their spines a fat tree.
Json with_implied_keys(Json document) {
  if (gives_at(document, "/machine/node/gpu") && !gives_at(document, "/mpi/library") &&
      (!gives_at(document, "/mpi") || document["mpi"].is_object())) {
    document["mpi"]["library"] = "nccl";
  }
  if (gives_at(document, "/machine/topology/rail_optimised") &&
      !gives_at(document, "/machine/topology/type")) {
    document["machine"]["topology"]["type"] = "fat-tree";
  }
  return document;
}

/// Whether a preset has a bus that only several rails can fill.
bool has_spare_bus(const Json& values) {
  const Json::json_pointer bus("/machine/node/bus/rate");
  const auto rate_at = [&values](const Json::json_pointer& key) {
    return parse_rate(values[key].get<std::string>()).bytes_per_second();
  };
  return values.contains(bus) && rate_at(bus) > 1.5 * rate_at(Json::json_pointer("/machine/link/rate"));
}

}  // namespace

std::span<const Preset> presets() {
  static const std::vector<Preset> all = [] {
    const std::vector<EmbeddedFile> files{
#include "presets.inc"
    };
    std::vector<Preset> read;
    std::ranges::transform(files, std::back_inserter(read),
                           [&](const EmbeddedFile& file) { return read_preset(file, files); });
    return read;
  }();
  return all;
}

std::string Preset::doubt_about(const std::string& key) const {
  const auto covers = [&key](const std::string& section) {
    return key == section || key.starts_with(section + ".");
  };
  for (const auto& [section, lender] : lenders) {
    if (covers(section)) {
      return "borrowed from " + lender;
    }
  }
  const Provenance* nearest = nullptr;
  for (std::size_t longest = 0; const Provenance& entry : provenance) {
    for (const std::string& section : entry.keys) {
      if (covers(section) && section.size() > longest) {
        longest = section.size();
        nearest = &entry;
      }
    }
  }
  return nearest != nullptr && nearest->basis == "assumed" ? "assumed" : "";
}

Json with_preset(const Json& given) {
  Json document = with_implied_keys(given);
  const Json machine = document.value("machine", Json());
  if (!machine.contains("preset") || machine["preset"].is_null()) {
    return document;
  }
  std::string name;
  Parameter key = declare_preset(name);
  key.name = "machine.preset";
  read_parameter(key, machine["preset"]);

  const Preset& preset = *std::ranges::find(presets(), name, &Preset::name);
  Json merged = *preset.values;
  // G and the link's rate both set the bandwidth, so the preset's value of one must not cap the user's other.
  const bool gives_rate =
      machine.contains("link") && machine["link"].contains("rate") && !machine["link"]["rate"].is_null();
  if (gives_rate) {
    overlay_at(merged, "machine.loggp.G", nullptr);
  } else if (machine.contains("loggp") && gives_gap_per_byte(machine["loggp"])) {
    merged["machine"].erase("link");
  }
  // Nor must the bus that goes with the preset's NICs.
  if (has_spare_bus(*preset.values) && (gives_rate || !merged["machine"].contains("link") ||
                                        document.contains(Json::json_pointer("/machine/topology/file")))) {
    merged["machine"]["node"].erase("bus");
  }
  // The GPUs' own PCIe links limit their NICs.
  if (gives_at(document, "/machine/node/gpu") && gives_at(merged, "/machine/node/bus")) {
    merged["machine"]["node"].erase("bus");
  }
  // A preset's value that refines another goes when the user replaces that one.
  if (document.contains(Json::json_pointer("/machine/loggp/L"))) {
    overlay_at(merged, "machine.loggp.latency_per_byte", nullptr);
  }
  if (machine.contains("transport") && machine["transport"].is_string() &&
      !same_name(plain_text(machine["transport"]), merged["machine"].value("transport", "rdma"))) {
    merged["machine"].erase("congestion_control");
  }
  if (document.contains(Json::json_pointer("/mpi/eager_limit"))) {
    merged["mpi"].erase("nonblocking_eager_limit");
  }
  // The preset's costs across sockets must not hide the user's own for shared memory.
  const Json::json_pointer own("/machine/node/shared_memory/loggp");
  const Json::json_pointer across("/machine/node/shared_memory/cross_socket_loggp");
  if (document.contains(own) && !document.contains(across) && merged.contains(across)) {
    overlay_at(merged, "machine.node.shared_memory.cross_socket_loggp", document[own]);
  }
  overlay(merged, document);
  return merged;
}

}  // namespace hopcast
