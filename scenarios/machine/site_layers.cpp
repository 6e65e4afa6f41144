#include "scenarios/machine/site_layers.hpp"

#include <nlohmann/json.hpp>

#include "scenarios/format/layers.hpp"
#include "scenarios/format/limits.hpp"
#include "scenarios/machine/assembly.hpp"
#include "scenarios/machine/presets.hpp"

namespace hopcast {
namespace {

Json only(const Json& object, std::initializer_list<const char*> keys) {
  Json kept = Json::object();
  for (const char* key : keys) {
    if (object.contains(key)) {
      kept[key] = object[key];
    }
  }
  return kept;
}

Json eager_limits(const Json& layer) {
  return only(layer.value("mpi", Json()), {"eager_limit", "shared_memory_eager_limit", "eager_fragment"});
}

Json whole_site(Json site, const Json& inherited, const Json& limits) {
  if (const Json common = only(site, {"rails", "rail_speeds", "placement", "hosts", "chunk", "wan"});
      !common.empty()) {
    throw InputError(fmt::format("{0} is for all sites, so give it as machine.{0}", common.begin().key()));
  }
  const Json own_limits = site.value("mpi", Json());
  site.erase("mpi");
  Json layer = {{"machine", inherited}, {"mpi", limits}};
  overlay(layer["machine"], site);
  layer = with_preset(layer);
  site = layer["machine"];
  site["mpi"] = eager_limits(layer);
  if (!own_limits.is_null()) {
    overlay(site["mpi"], own_limits);
  }
  return site;
}

/// The job-wide MPI keys that a preset decides. A site's preset cannot speak for the other sites' NICs.
Json job_keys(const Json& machine, const Json& first_site) {
  const bool is_common = machine.contains("preset");
  const Json mpi =
      with_preset({{"machine", only(is_common ? machine : first_site, {"preset"})}}).value("mpi", Json());
  return is_common ? only(mpi, {"library", "progress"}) : only(mpi, {"library"});
}

}  // namespace

Json with_presets(const Json& document) {
  Json inherited = document.value("machine", Json());
  if (!inherited.contains("sites") || !inherited["sites"].is_structured()) {
    return with_preset(document);
  }
  Json machine = only(
      inherited, {"nodes", "rails", "rail_speeds", "placement", "hosts", "chunk", "sites", "wan", "faults"});
  for (const auto& [key, value] : machine.items()) {
    inherited.erase(key);
  }
  Json& sites = machine["sites"];
  sites = sites.is_array() ? sites : Json::array({sites});
  check_count("sites", std::ssize(sites), most_sites);
  if (sites.empty() || !std::ranges::all_of(sites, &Json::is_object)) {
    throw InputError(
        R"(machine.sites: expected a count, or a list of objects such as {"name": "a", "nodes": 4})");
  }
  for (std::size_t index = 0; index < sites.size(); ++index) {
    sites[index] = in_context(fmt::format("machine.sites[{}]", index),
                              [&] { return whole_site(sites[index], inherited, eager_limits(document)); });
  }
  Json whole = {{"mpi", job_keys(inherited, sites[0])}};
  overlay(whole, document);
  whole["machine"] = machine;
  return whole;
}

}  // namespace hopcast
