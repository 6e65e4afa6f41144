#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "scenarios/results/result.hpp"

namespace hopcast {

struct Scenario;
enum class ValueType : std::uint8_t;

/// A swept key, valid until its ScenarioSet changes. A point's label is `point / stride % labels.size()`.
struct SweptKey {
  std::string key;
  ValueType type;
  std::span<const Cell> labels;
  std::size_t stride;
  /// Its labels name designs or workloads.
  bool is_layers = false;
};

/// A scenario as the user gave it, with its overrides and its sweep: one Scenario for each point.
/// Every method throws InputError for bad input. The constant ones may be called from several threads.
class ScenarioSet {
 public:
  static ScenarioSet load(const std::filesystem::path& file);
  /// Paths in `text` are relative to `folder`.
  static ScenarioSet parse(std::string_view text, const std::filesystem::path& folder = {});
  /// Rebuilds a set from the text that `saved` returned.
  static ScenarioSet restore(std::string_view text);

  ScenarioSet(ScenarioSet&& other) noexcept;
  ScenarioSet& operator=(ScenarioSet&& other) noexcept;
  ~ScenarioSet();
  ScenarioSet copy() const;

  /// Overrides a key, which then is no longer swept. `value` is bare text, or JSON for a list or an object.
  void set(std::string_view key, std::string_view value);
  /// Sweeps a key over "a,b,c", or a JSON list or range. It varies together with `partner`, if that is given.
  void sweep(std::string_view key, std::string_view values, std::string_view partner = {});

  /// What the user gave for a key, as JSON; "null" if nothing.
  std::string given(std::string_view key) const;
  /// The scenario files that were read, and the trace and topology files that they name.
  std::vector<std::string> files() const;

  /// The number of points. The last key of the sweep varies fastest.
  std::size_t size() const;
  /// The resolved scenario of a point. Each repetition uses the next seed.
  Scenario scenario(std::size_t point, int repetition = 0) const;
  /// A point's scenario, resolved only as far as the fabric. It needs no workload.
  Scenario machine(std::size_t point) const;
  std::vector<SweptKey> swept_keys() const;
  NamedCells parameters(std::size_t point) const;
  /// "workload.size=8 B, ..." for messages; empty without a sweep.
  std::string describe(std::size_t point) const;

  /// Equivalent JSON with the preset and defaults written out. Values that vary by point stay as given.
  std::string resolved() const;
  /// Like `resolved`, but with only what the user gave, so that no point has to be valid.
  std::string merged() const;
  /// The whole set as one line of JSON, for another process. It needs no files but traces and topologies.
  std::string saved() const;

 private:
  struct State;
  ScenarioSet();

  std::unique_ptr<State> state_;
};

}  // namespace hopcast
