#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "scenarios/format/json.hpp"
#include "scenarios/format/scenario.hpp"
#include "validation/readers/measurement.hpp"

namespace hopcast {

/// A machine and its MPI library as a user or a calibration gave them: a scenario without a workload.
class Setup {
 public:
  Setup();
  /// Reads a scenario file, and leaves out its workload and sweep.
  static Setup load(const std::filesystem::path& file);
  /// Paths in `text` are relative to `folder`.
  static Setup parse(std::string_view text, const std::string& name,
                     const std::filesystem::path& folder = {});
  /// Takes `name` as a file if it exists or looks like a path, and otherwise as a preset.
  static Setup named(const std::string& name);

  /// Overrides a key, as ScenarioSet::set does. Copies of the setup do not change.
  void set(std::string_view key, std::string_view value);
  /// Whether a layer above the preset has a value at the key, or within it.
  bool gives(std::string_view key) const;
  /// What the user gave, as JSON.
  std::string text() const;

  /// The machine alone, on two nodes. Throws InputError.
  Scenario bare() const;
  /// The machine cut to the experiment's size, with its workload. Throws InputError.
  Scenario scenario(const Experiment& experiment) const;

 private:
  struct State;
  std::shared_ptr<State> state_;  // shared among copies, so `set` replaces it
};

/// Whether Hopcast has a workload for the experiment.
bool can_simulate(const Experiment& experiment);

}  // namespace hopcast
