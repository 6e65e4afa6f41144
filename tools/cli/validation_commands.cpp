#include "tools/cli/validation_commands.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/units/error.hpp"
#include "tools/report/validation_tables.hpp"
#include "validation/calibration/calibration.hpp"
#include "validation/comparison/study.hpp"

namespace hopcast {
namespace {

void append(std::vector<std::string>& notes, const std::vector<std::string>& more) {
  notes.insert(notes.end(), more.begin(), more.end());
}

std::vector<Source> sources_of(const LogOptions& options) {
  std::vector<Source> sources(options.files.size(), options.source);
  for (std::size_t index = 0; index < sources.size(); ++index) {
    sources[index].file = options.files[index];
  }
  return sources;
}

std::optional<Study> study_of(const LogOptions& options) {
  if (!options.study &&
      std::ranges::none_of(options.files, [](const std::string& file) { return Study::is_at(file); })) {
    return std::nullopt;
  }
  if (options.files.size() > 1 || options.describes_logs()) {
    throw InputError(
        "a study names and describes its own files, so give it alone, without the flags for logs");
  }
  return options.study ? options.study : Study::load(options.files.front());
}

Setup with_flags(Setup setup, const LogOptions& options) {
  if (!options.preset.empty()) {
    setup.set("machine.preset", options.preset);
  }
  for (const auto& setting : options.settings) {
    in_context("--set", [&] {
      const std::string key = canonical_key(setting.first);
      if (key.starts_with("workload") || key.starts_with("sweep") || key.starts_with("background") ||
          key == "repetitions" || key == "machine.ranks_per_node" || key == "machine.nodes") {
        throw InputError(
            fmt::format("the measurements decide {}; describe a log with --nodes and --ranks-per-node", key));
      }
      setup.set(key, setting.second);
    });
  }
  return setup;
}

std::vector<Measurement> read(const std::vector<Source>& sources, CommandOutput& reply) {
  Imported imported = import_logs(sources);
  append(reply.notes, imported.notes);
  return std::move(imported.measurements);
}

std::string report_data(Json results, const char* kind, const std::string& machine) {
  results.update({{"kind", kind}, {"scenario", machine}});
  return dump_json(results);
}

struct Fit {
  Calibration calibration;
  Comparison comparison;
};

Fit fit_machine(const Setup& known, const std::vector<Source>& sources, const Effort& effort,
                CommandOutput& reply) {
  const std::vector<Measurement> measurements = read(sources, reply);
  Fit fit{calibrate(known, measurements, effort)};
  fit.comparison = compare(fit.calibration.machine(), measurements, effort);
  append(reply.notes, fit.calibration.notes);
  constexpr double poor_fit = 0.2;
  if (const double error = errors_of(fit.comparison.points).median; error > poor_fit) {
    std::vector<std::string> given;
    for (const ParameterEstimate& finding : fit.calibration.findings) {
      if (finding.basis == Basis::given) {
        given.push_back(finding.key + ", ");
      }
    }
    reply.notes.push_back(
        fmt::format("the fit is poor, with a median error of {:.0f}% on its own measurements; check {}the "
                    "preset, and each log's nodes and ranks",
                    100 * error, fmt::join(given, "")));
  }
  return fit;
}

/// Against a machine the error is a ratio, the larger time over the smaller, so that a slow cluster has no
/// ceiling of 100%.
void apply_gate(std::vector<Point> points, const ValidateOptions& own, CommandOutput& reply) {
  for (Point& point : points) {
    if (!own.against.empty() && point.deviation() < 0) {
      std::swap(point.predicted_us, point.measured.time_us);
    }
  }
  const Errors errors = errors_of(points);
  const std::string usual = own.against.empty() ? "median" : "p90";
  const std::string gate = own.gate.empty() ? usual : own.gate;
  const double error =
      std::map<std::string, double>{{"median", errors.median}, {"p90", errors.p90}, {"worst", errors.worst}}
          .at(gate);
  if (own.max_error && error > *own.max_error) {
    reply.failure = fmt::format("the {} {} is {:.1f}%, above --max-error {:.4g}%", gate,
                                own.against.empty() ? "error" : "excess of the longer time over the shorter",
                                100 * error, 100 * *own.max_error);
  }
}

}  // namespace

CommandOutput import_command(const LogOptions& options, Format format) {
  CommandOutput reply;
  std::vector<Source> sources = sources_of(options);
  if (const std::optional<Study> study = study_of(options)) {
    sources = study->calibrate;
    sources.insert(sources.end(), study->predict.begin(), study->predict.end());
  }
  Table table;
  std::ranges::transform(read(sources, reply), std::back_inserter(table), columns_of);
  reply.text = render(table, format, "measurements");
  return reply;
}

CommandOutput calibrate_command(const LogOptions& options, Format format) {
  const std::optional<Study> study = study_of(options);
  CommandOutput reply;
  const Fit fit = fit_machine(with_flags(study ? study->setup : Setup(), options),
                              study ? study->calibrate : sources_of(options), options.effort, reply);
  reply.product = fit.calibration.text;
  const Table findings = findings_table(fit.calibration.findings);
  const std::vector<Point>& points = fit.comparison.points;
  Json report{{"version", 1}, {"parameters", as_json(findings)}};
  report.update(comparison_json(points, std::nullopt));
  reply.report = report_data(report, "calibrate", reply.product);
  if (format == Format::json) {
    reply.text = dump_json(report, 2) + "\n";
  } else if (format == Format::csv) {
    reply.text = as_csv(findings);
  } else {
    reply.text = fmt::format("{}\nThe fit, against the measurements that it was made from:\n{}",
                             as_text(findings), as_text(errors_table(points, {Aspect::benchmark})));
  }
  return reply;
}

CommandOutput validate_command(const LogOptions& options, const ValidateOptions& own, Format format) {
  const std::optional<Study> study = study_of(options);
  if (!study && own.against.empty()) {
    throw InputError("give a study, or logs and --against with a machine file or a preset");
  }
  if (!own.against.empty() && !options.preset.empty()) {
    throw InputError("--against names the whole machine, so it takes no --preset");
  }
  if (study && study->predict.empty()) {
    throw InputError("the study has nothing to predict");
  }
  CommandOutput reply;
  const std::vector<Measurement> measurements = read(study ? study->predict : sources_of(options), reply);
  const auto named = [&own] { return own.machine ? *own.machine : Setup::named(own.against); };
  Setup setup = with_flags(own.against.empty() ? study->setup : in_context("--against", named), options);
  std::optional<Fit> fit;
  if (own.against.empty() && !study->calibrate.empty()) {
    fit = fit_machine(setup, study->calibrate, options.effort, reply);
    setup = fit->calibration.machine();
  }
  const Comparison comparison = compare(setup, measurements, options.effort);
  append(reply.notes, comparison.notes);
  const std::vector<Point>& points = comparison.points;
  const std::optional<double> tolerance = own.against.empty() ? std::nullopt : std::optional(own.tolerance);
  Json report{{"version", 1}};
  if (study) {
    report["name"] = study->name;
  }
  report.update(comparison_json(points, tolerance));
  if (fit) {
    report["calibration"] = comparison_json(fit->comparison.points, std::nullopt);
    report["calibration"]["parameters"] = as_json(findings_table(fit->calibration.findings));
  }
  Json shown = report;
  shown["verdicts"] = tolerance ? verdicts(points, *tolerance) : "";
  reply.report = report_data(shown, "validate", fit ? fit->calibration.text : setup.text());
  if (format == Format::json) {
    reply.text = dump_json(report, 2) + "\n";
  } else if (format == Format::csv) {
    reply.text = as_csv(points_table(points, tolerance));
  } else {
    reply.text = comparison_text(points, tolerance);
    if (fit) {
      reply.text =
          fmt::format("Calibration:\n{}\nPrediction:\n{}",
                      as_text(errors_table(fit->comparison.points, {Aspect::benchmark})), reply.text);
    }
  }
  apply_gate(points, own, reply);
  return reply;
}

}  // namespace hopcast
