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

/// At a point it has the label `point / stride % labels.size()`. It holds until its ScenarioSet changes.
struct SweptKey {
  std::string key;
  ValueType type;
  std::span<const Cell> labels;
  std::size_t stride;
};

/// A scenario as the user gave it, with its overrides and its sweep: one Scenario for each point.
/// Every method throws InputError for bad input. The constant ones may be called from several threads.
class ScenarioSet {
 public:
  static ScenarioSet load(const std::filesystem::path& file);
  /// Paths in `text` are relative to `folder`.
  static ScenarioSet parse(std::string_view text, const std::filesystem::path& folder = {});
  /// From what `saved` gave.
  static ScenarioSet restore(std::string_view text);

  ScenarioSet(ScenarioSet&& other) noexcept;
  ScenarioSet& operator=(ScenarioSet&& other) noexcept;
  ~ScenarioSet();
  ScenarioSet copy() const;

  /// Overrides a key, which then is no longer swept. `value` is bare text, or JSON for a list or an object.
  void set(std::string_view key, std::string_view value);
  /// Sweeps a key over values between commas, or over a list or range in JSON. With a `partner`, it varies
  /// together with that swept key.
  void sweep(std::string_view key, std::string_view values, std::string_view partner = {});

  /// What the user gave for a key, as JSON; "null" if nothing.
  std::string given(std::string_view key) const;
  /// Those that it was read from, and those that it names.
  std::vector<std::string> files() const;

  /// The number of points. The last key of the sweep varies fastest.
  std::size_t size() const;
  /// Each repetition has the next seed.
  Scenario scenario(std::size_t point, int repetition = 0) const;
  /// Resolved only as far as the fabric. It needs no workload.
  Scenario machine(std::size_t point) const;
  std::vector<SweptKey> swept_keys() const;
  NamedCells parameters(std::size_t point) const;
  /// "workload.size=8 B, ..." for messages; empty without a sweep.
  std::string describe(std::size_t point) const;

  /// JSON that gives the same results, with the preset and the defaults written out. What differs from point
  /// to point is left as it was given.
  std::string resolved() const;
  /// The same with only what the user gave, so that no point has to be valid.
  std::string merged() const;
  /// All of it as one line of JSON, for another process. It needs no file but traces and topologies.
  std::string saved() const;

 private:
  struct State;
  ScenarioSet();

  std::unique_ptr<State> state_;
};

}  // namespace hopcast
