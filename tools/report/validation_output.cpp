#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tools/report/output.hpp"
#include "tools/report/validation_tables.hpp"

namespace hopcast {
namespace {

std::string report_data(Json results, const char* kind, const std::string& machine) {
  results.update({{"kind", kind}, {"scenario", machine}});
  return dump_json(results);
}

std::string errors_of_fit(const CalibrationResult& fit) {
  return as_text(errors_table(fit.comparison.points, {Aspect::benchmark}));
}

CommandOutput present(const BenchmarkValidation& validation, Format format) {
  const auto& [name, machine, fit, comparison, tolerance] = validation;
  Json report{{"version", 1}};
  if (name) {
    report["name"] = *name;
  }
  report.update(comparison_json(comparison.points, tolerance));
  if (fit) {
    report["calibration"] = comparison_json(fit->comparison.points, std::nullopt);
    report["calibration"]["parameters"] = as_json(findings_table(fit->calibration.findings));
  }
  CommandOutput output;
  if (format == Format::json) {
    output.text = dump_json(report, 2) + "\n";
  } else if (format == Format::csv) {
    output.text = as_csv(points_table(comparison.points, tolerance));
  } else {
    output.text = (fit ? fmt::format("Calibration:\n{}\nPrediction:\n", errors_of_fit(*fit)) : "") +
                  comparison_text(comparison.points, tolerance);
  }
  report["verdicts"] = tolerance ? verdicts(comparison.points, *tolerance) : "";
  output.report = report_data(report, "validate", machine);
  return output;
}

}  // namespace

CommandOutput present(const Imported& imported, Format format) {
  const auto row = [&imported](std::size_t index) { return columns_of(imported.measurements[index]); };
  return {render_lazily(imported.measurements.size(), row, format, "measurements"), imported.notes};
}

CommandOutput present(const CalibrationResult& fit, Format format) {
  const Table estimates = findings_table(fit.calibration.findings);
  Json report{{"version", 1}, {"parameters", as_json(estimates)}};
  report.update(comparison_json(fit.comparison.points, std::nullopt));
  CommandOutput output{.notes = fit.notes,
                       .product = fit.calibration.text,
                       .report = report_data(report, "calibrate", fit.calibration.text)};
  if (format == Format::json) {
    output.text = dump_json(report, 2) + "\n";
  } else if (format == Format::csv) {
    output.text = as_csv(estimates);
  } else {
    output.text = fmt::format("{}\nThe fit, against the measurements that it was made from:\n{}",
                              as_text(estimates), errors_of_fit(fit));
  }
  return output;
}

CommandOutput present(const Validation& validation, Format format) {
  const auto* replay = std::get_if<TraceValidation>(&validation.result);
  CommandOutput output = replay != nullptr
                             ? present(*replay, format)
                             : present(std::get<BenchmarkValidation>(validation.result), format);
  output.notes = validation.notes;
  output.failure = validation.failure;
  return output;
}

}  // namespace hopcast
