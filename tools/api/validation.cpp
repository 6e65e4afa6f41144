#include "tools/api/validation.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "scenarios/format/layers.hpp"
#include "scenarios/format/limits.hpp"
#include "sim/units/error.hpp"
#include "sim/units/text.hpp"
#include "tools/api/gate.hpp"
#include "validation/comparison/repeats.hpp"

namespace hopcast {
namespace {

void append(std::vector<std::string>& notes, const std::vector<std::string>& more) {
  notes.insert(notes.end(), more.begin(), more.end());
}

/// Throws InputError unless the text is JSON.
bool is_scenario_text(std::string_view text) {
  const Json document = parse_json(text, "");
  const auto has = [&document](std::string_view key) {
    return std::ranges::any_of(document.get_ref<const Json::object_t&>(),
                               [key](const auto& member) { return same_name(member.first, key); });
  };
  return document.is_object() && !has("predict") && !has("calibrate") && (has("workload") || has("extends"));
}

std::vector<Source> sources_of(const LogOptions& options) {
  std::vector<Source> sources(options.files.size(), options.source);
  for (std::size_t index = 0; index < sources.size(); ++index) {
    sources[index].file = options.files[index];
  }
  sources.insert(sources.end(), options.sources.begin(), options.sources.end());
  for (const Source& source : sources) {
    if (source.nodes.value_or(1) < 1 || source.ranks_per_node.value_or(1) < 1) {
      throw InputError("`nodes` and `ranks_per_node` must be at least 1");
    }
  }
  return sources;
}

/// Whether a study or a scenario is all that the options name.
bool stands_alone(const LogOptions& options) {
  return options.files.size() + (options.study ? 1 : 0) + (options.text ? 1 : 0) <= 1 &&
         !options.describes_logs();
}

void check_fractions(const ValidateOptions& options) {
  // Written so that NaN fails.
  const bool are_valid = options.tolerance >= 0 && options.max_error.value_or(0) >= 0;
  if (!are_valid) {
    throw InputError("`tolerance` and `max_error` must be fractions of at least 0");
  }
}

std::optional<Study> study_of(const LogOptions& options) {
  if (!options.study && !options.text &&
      std::ranges::none_of(sources_of(options), Study::is_at, &Source::file)) {
    return std::nullopt;
  }
  if (!stands_alone(options)) {
    throw InputError(
        "a study names and describes its own files, so give it alone, without the options for logs");
  }
  if (options.text) {
    return Study::parse(*options.text, "study");
  }
  return options.study ? options.study : Study::load(options.files.front());
}

Setup with_settings(Setup setup, const LogOptions& options) {
  if (!options.preset.empty()) {
    setup.set("machine.preset", options.preset);
  }
  for (const auto& setting : options.settings) {
    in_context("`settings`", [&] {
      const std::string key = canonical_key(setting.first);
      if (key.starts_with("workload") || key.starts_with("sweep") || key.starts_with("background") ||
          key == "repetitions" || key == "machine.ranks_per_node" || key == "machine.nodes") {
        throw InputError(
            fmt::format("the measurements decide {}; describe a log with `nodes` and `ranks_per_node`", key));
      }
      setup.set(key, setting.second);
    });
  }
  return setup;
}

CalibrationResult fit_machine(const Setup& known, const std::vector<Source>& sources, const Effort& effort) {
  const Imported imported = import_logs(sources);
  CalibrationResult fit{calibrate(known, imported.measurements, effort), {}, imported.notes};
  fit.comparison = compare(fit.calibration.machine(), imported.measurements, effort);
  append(fit.notes, unlike_repeats(imported.measurements));
  append(fit.notes, fit.calibration.notes);
  constexpr double poor_fit = 0.2;
  if (const double error = errors_of(fit.comparison.points).median; error > poor_fit) {
    std::string given;
    for (const ParameterEstimate& estimate : fit.calibration.findings) {
      given += estimate.basis == Basis::given ? estimate.key + ", " : "";
    }
    fit.notes.push_back(
        fmt::format("the fit is poor, with a median error of {:.0f}% on its own measurements; check {}the "
                    "preset, and each log's nodes and ranks",
                    100 * error, given));
  }
  return fit;
}

Validation validate_benchmarks(const LogOptions& options, ValidateOptions own) {
  check_fractions(own);
  if (own.machine && own.against.empty()) {
    own.against = "machine";
  }
  if (!own.measured.empty()) {
    throw InputError("`measured` is for a scenario with a trace workload");
  }
  const std::optional<Study> study = study_of(options);
  if (!study && own.against.empty()) {
    throw InputError("give a study, or logs and `against` with a machine file or a preset");
  }
  if (!own.against.empty() && !options.preset.empty()) {
    throw InputError("`against` names the whole machine, so it takes no `preset`");
  }
  if (study && study->predict.empty()) {
    throw InputError("the study has nothing to predict");
  }
  Imported imported = import_logs(study ? study->predict : sources_of(options));
  const auto named = [&own] { return own.machine ? *own.machine : Setup::named(own.against); };
  Setup setup = with_settings(own.against.empty() ? study->setup : in_context("`against`", named), options);
  BenchmarkValidation result{study ? std::optional(study->name) : std::nullopt, setup.text()};
  if (!own.against.empty()) {
    result.tolerance = own.tolerance;
  } else if (!study->calibrate.empty()) {
    result.fit = fit_machine(setup, study->calibrate, options.effort);
    result.machine = result.fit->calibration.text;
    setup = result.fit->calibration.machine();
    append(imported.notes, result.fit->notes);
  }
  if (study && !study->predict_on.empty()) {
    for (const auto& layer : study->predict_on) {
      in_context("predict_on", [&] { setup.set(layer.first, layer.second); });
    }
    for (const auto& [key, value] : options.settings) {
      setup.set(key, value);
    }
  }
  result.comparison = compare(setup, imported.measurements, options.effort);
  append(imported.notes, unlike_repeats(imported.measurements));
  append(imported.notes, result.comparison.notes);
  std::string failure = apply_gate(result.comparison.points, own);
  return {std::move(result), std::move(imported.notes), std::move(failure)};
}

}  // namespace

Imported import_measurements(const LogOptions& options) {
  std::vector<Source> sources = sources_of(options);
  if (const std::optional<Study> study = study_of(options)) {
    sources = study->calibrate;
    sources.insert(sources.end(), study->predict.begin(), study->predict.end());
  }
  return import_logs(sources);
}

CalibrationResult calibrate(const LogOptions& options) {
  const std::optional<Study> study = study_of(options);
  return fit_machine(with_settings(study ? study->setup : Setup(), options),
                     study ? study->calibrate : sources_of(options), options.effort);
}

Validation validate(const ScenarioSet& replay, const ValidateOptions& own) {
  check_fractions(own);
  if (own.machine || !own.against.empty() || !own.gate.empty()) {
    throw InputError(
        "a scenario names its own machine and has two errors, so it takes no `against` or `gate`");
  }
  const TraceComparison comparison = compare_trace(replay, own.measured);
  return {TraceValidation{replay.merged(), comparison}, comparison.notes, apply_gate(comparison, own)};
}

Validation validate(const LogOptions& options, const ValidateOptions& own) {
  if (options.text ? !is_scenario_text(*options.text)
                   : options.files.empty() || !is_scenario(options.files.front())) {
    return validate_benchmarks(options, own);
  }
  if (!stands_alone(options) || !options.preset.empty()) {
    throw InputError("give a scenario alone, without the options for logs; `settings` changes its keys");
  }
  ScenarioSet replay =
      options.text ? ScenarioSet::parse(*options.text) : ScenarioSet::load(options.files.front());
  for (const auto& setting : options.settings) {
    in_context("`settings`", [&] { replay.set(setting.first, setting.second); });
  }
  return validate(replay, own);
}

bool is_scenario(const std::filesystem::path& file) {
  try {
    return std::filesystem::is_regular_file(file) &&
           is_scenario_text(read_text_file(file, longest_scenario_file));
  } catch (const InputError&) {
    return false;  // a log, or else the reader of studies names the fault
  }
}

}  // namespace hopcast
