#include "tools/report/page.hpp"

#include <nlohmann/json.hpp>

#include <cstdlib>
#include <map>

#include "scenarios/format/json.hpp"
#include "sim/process/version.hpp"
#include "sim/units/error.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

std::string_view embedded(const std::string& name) {
  static const std::map<std::string, std::string_view> files{
#include "report.inc"
  };
  return files.at(name);
}

/// Conda and Spack have no Chart.js to build in, so the user can name a copy.
std::string chart_library() {
  const char* file = std::getenv("HOPCAST_CHARTJS");  // NOLINT(concurrency-mt-unsafe): nothing sets variables
  if (file == nullptr || *file == '\0') {
    return std::string(embedded("chart.min.js"));
  }
  return in_context("HOPCAST_CHARTJS", [file] { return read_text_file(file, mebibytes(4)); });
}

/// No text in it can then end the element that holds it, or open a comment there.
std::string without_angle_brackets(std::string_view json) {
  std::string safe;
  for (const char c : json) {
    c == '<' ? safe.append("\\u003c") : safe.append(1, c);
  }
  return safe;
}

}  // namespace

std::string report_page(std::string_view data, const std::vector<std::string>& notes) {
  Json all = Json::parse(data);
  all.update({{"release", version()}, {"notes", notes}, {"licence", embedded("chart-licence")}});
  std::string page = R"html(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>Hopcast</title>
<style>
)html";
  page.append(embedded("report.css"))
      .append("</style>\n<main></main>\n<noscript>This report needs JavaScript.</noscript>\n")
      .append(R"(<script id="data" type="application/json">)")
      .append(without_angle_brackets(dump_json(all)))
      .append("</script>\n<script>\n")
      .append(chart_library())
      .append("\n</script>\n");
  for (const char* script : {"units.js", "elements.js", "charts.js", "pictures.js", "designs.js", "sweep.js",
                             "comparison.js", "explanation.js", "report.js"}) {
    page.append("<script>\n").append(embedded(script)).append("</script>\n");
  }
  return page + "</html>\n";
}

}  // namespace hopcast
