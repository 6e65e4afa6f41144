#include "validation/comparison/setup.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "scenarios/format/binding.hpp"
#include "scenarios/format/document.hpp"
#include "sim/units/error.hpp"
#include "validation/readers/nccl_facts.hpp"

namespace hopcast {
namespace {

Json workload_of(const Experiment& experiment) {
  Json workload = {{"type", experiment.benchmark}};
  if (experiment.collective()) {
    workload = {{"type", "collective"}, {"operation", experiment.benchmark}};
  }
  if (!experiment.algorithm.empty()) {
    workload["algorithm"] = experiment.algorithm;
  }
  workload["size"] = experiment.size.count();
  for (const auto& [key, value] : experiment.keys) {
    workload[key] = value;
  }
  workload.erase("background");
  std::ranges::for_each(nccl_columns,
                        [&workload](std::string_view key) { workload.erase(std::string(key)); });
  return workload;
}

void fill_nodes(Json& cluster, const Experiment& experiment) {
  cluster["ranks_per_node"] = experiment.ranks_per_node;
  if (experiment.seating == RankMapping::same_socket) {
    cluster["node"]["binding"] = "one-socket";
  } else if (experiment.seating == RankMapping::cross_socket) {
    cluster["node"]["binding"] = "cyclic";
  }
}

void map_ranks(Json& machine, const Experiment& experiment) {
  machine["nodes"] = experiment.nodes;
  machine["placement"] = experiment.seating == RankMapping::cyclic ? "cyclic" : "block";
  if (!machine.value("sites", Json()).is_array()) {
    fill_nodes(machine, experiment);
    return;
  }
  for (Json& site : machine["sites"]) {
    fill_nodes(site, experiment);
  }
}

/// Doubles the machine, and gives every second node to a job that streams.
void add_other_job(Json& document, const Experiment& experiment) {
  std::array<Json, 2> hosts;
  for (int node = 0; node < 2 * experiment.nodes; ++node) {
    hosts.at(node % 2).push_back(fmt::format("node{}", node));
  }
  document["machine"]["nodes"] = 2 * experiment.nodes;
  document["machine"]["hosts"] = hosts[0];
  const Json stream{{"type", "stream"},
                    {"size", experiment.keys.at("background")},
                    {"window", 1},
                    {"pairs", experiment.ranks / 2}};
  document["background"] = Json::array(
      {{{"workload", stream}, {"hosts", hosts[1]}, {"ranks_per_node", experiment.ranks_per_node}}});
}

}  // namespace

struct Setup::State {
  Document document;
  std::shared_ptr<FileCache> files = std::make_shared<FileCache>();

  /// A measurement of NCCL says how its run was set up, and gives a machine without GPUs its own.
  Json values_for(const Experiment& experiment) const {
    if (!experiment.is_of_nccl()) {
      return values(document);
    }
    Document own = document;
    if (const Json::json_pointer gpu("/machine/node/gpu"); values(document).value(gpu, Json()).is_null()) {
      own.set("machine.node.gpu", experiment.keys.at("gpu"));
    }
    own.set("mpi.library", "nccl");
    for (const auto& [key, value] :
         nccl_settings_in(experiment.keys.contains("nccl") ? experiment.keys.at("nccl") : "")) {
      own.set(canonical_key("mpi.nccl." + key), value);
    }
    return values(own);
  }

  static Json values(Document unswept) {
    unswept.set("sweep", nullptr);
    Json all = unswept.at(0);
    all.erase("background");
    all.erase("repetitions");
    return all;
  }
};

Setup::Setup() : state_(std::make_shared<State>()) {}

std::string Setup::text() const {
  Json given = state_->document.values();
  for (const char* key : {"workload", "background", "repetitions"}) {
    given.erase(key);
  }
  for (const Axis& axis : state_->document.axes()) {
    if (axis.is_setting) {
      given["sweep"][axis.key] = axis.values;
    }
  }
  return dump_json(given, 2) + "\n";
}

Setup Setup::load(const std::filesystem::path& file) {
  Setup setup;
  setup.state_->document.add_file(file);
  return setup;
}

Setup Setup::parse(std::string_view text, const std::string& name, const std::filesystem::path& folder) {
  Setup setup;
  setup.state_->document.add_text(text, name, folder);
  return setup;
}

Setup Setup::named(const std::string& name) {
  if (std::filesystem::exists(name) || name.find_first_of("./") != std::string::npos) {
    return load(name);
  }
  Setup setup;
  setup.set("machine.preset", name);
  return setup;
}

void Setup::set(std::string_view key, std::string_view value) {
  State state = *state_;
  const std::string path = canonical_key(key);
  state.document.set(path, argument_json(path, value));
  state_ = std::make_shared<State>(std::move(state));
}

bool Setup::gives(std::string_view key) const {
  const Json* place = &state_->document.values();
  for (const std::string& step : split_path(key)) {
    place = place->is_array() && !place->empty() ? &place->front() : place;
    if (!place->contains(step)) {
      return false;
    }
    place = &(*place)[step];
  }
  return true;
}

Scenario Setup::bare() const {
  Json document = State::values(state_->document);
  document["workload"] = {{"type", "dissemination"}};
  Scenario scenario;
  read_parameter(declare_scenario(scenario), document);
  return scenario;
}

Scenario Setup::scenario(const Experiment& experiment) const {
  Json document = state_->values_for(experiment);
  document["workload"] = workload_of(experiment);
  map_ranks(document["machine"], experiment);
  if (experiment.keys.contains("background")) {
    add_other_job(document, experiment);
  }
  Scenario scenario;
  read_parameter(declare_scenario(scenario), document);
  Node& node = scenario.machine.model.node;
  node.sockets = std::max(node.sockets, experiment.seating == RankMapping::cross_socket ? 2 : 1);
  if (node.gpu && experiment.is_of_nccl()) {
    node.gpu->per_node = std::max(node.gpu->per_node, experiment.ranks_per_node);
  }
  resolve(scenario, *state_->files, experiment.ranks);
  settle_uncertainty(scenario, [this](std::string_view key) { return state_->document.chooses(key); });
  return scenario;
}

bool can_simulate(const Experiment& experiment) {
  const auto sync = experiment.keys.find("sync");
  return (experiment.collective() || is_workload_type(experiment.benchmark)) &&
         (sync == experiment.keys.end() || sync->second != "flush-local");
}

}  // namespace hopcast
