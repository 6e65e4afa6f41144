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
  /// A scenario file's workload and sweep are left out.
  static Setup load(const std::filesystem::path& file);
  /// Paths in `text` are relative to `folder`.
  static Setup parse(std::string_view text, const std::string& name,
                     const std::filesystem::path& folder = {});
  /// A preset's name, or else a file.
  static Setup named(const std::string& name);

  /// As ScenarioSet::set. Copies of a setup do not share its changes.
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
  std::shared_ptr<const State> state_;
};

/// Whether there is a workload for it.
bool can_simulate(const Experiment& experiment);

}  // namespace hopcast
