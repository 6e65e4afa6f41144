#include <nlohmann/json.hpp>

#include <map>
#include <mutex>

#include "scenarios/format/binding.hpp"
#include "scenarios/format/embedded.hpp"
#include "scenarios/machine/mpi_parameters.hpp"

namespace hopcast {
namespace {

const std::map<std::string, Json>& library_files() {
  static const std::map<std::string, Json> files = [] {
    std::map<std::string, Json> parsed;
    for (const EmbeddedFile& file : std::initializer_list<EmbeddedFile>{
#include "libraries.inc"
         }) {
      parsed[file.name] = Json::parse(file.text);
    }
    return parsed;
  }();
  return files;
}

}  // namespace

const std::vector<Choice>& library_choices() {
  static const std::vector<Choice> choices = [] {
    std::vector<Choice> all;
    for (const auto& [name, file] : library_files()) {
      all.push_back({name, file.at("description")});
    }
    return all;
  }();
  return choices;
}

std::shared_ptr<const Library> library_named(const std::string& name) {
  static std::mutex mutex;
  static std::map<std::string, std::shared_ptr<const Library>> read;
  const std::scoped_lock lock(mutex);
  if (!read.contains(name)) {
    const Json& file = library_files().at(name);
    Library library{.nearest_first = file.value("nearest_first", false)};
    read_parameter(declare_rules(library.rules), file.at("rules"));
    read[name] = std::make_shared<const Library>(std::move(library));
  }
  return read[name];
}

}  // namespace hopcast
