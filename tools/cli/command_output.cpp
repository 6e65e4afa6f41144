#include <ostream>
#include <set>

#include "sim/units/error.hpp"
#include "sim/units/text.hpp"
#include "tools/api/output_file.hpp"
#include "tools/cli/commands.hpp"
#include "tools/report/page.hpp"

namespace hopcast {

std::vector<std::string> CommandOutput::distinct_notes() const {
  std::set<std::string_view> said;
  std::vector<std::string> distinct;
  std::ranges::copy_if(notes, std::back_inserter(distinct),
                       [&said](const std::string& note) { return said.insert(note).second; });
  return distinct;
}

void deliver(const CommandOutput& reply, const std::string& output, const std::string& report,
             std::ostream& out, std::ostream& err) {
  const std::vector<std::string> notes = reply.distinct_notes();
  for (const std::string& note : notes) {
    err << "note: " << note << "\n";
  }
  if (lower_case(output).ends_with(".html")) {
    err << "note: -o writes text; --report writes a page of charts\n";
  }
  const auto write = [&](const std::string& file, std::string_view text) {
    if (reply.has_only_errors && std::filesystem::is_regular_file(file)) {
      err << "note: no point has a result, so " << file << " stays as it was\n";
    } else {
      write_file(file, text);
    }
  };
  const std::string& main = reply.product.empty() ? reply.text : reply.product;
  if (!output.empty()) {
    write(output, main);
  } else {
    out << main;
  }
  if (!reply.product.empty()) {
    (output.empty() ? err : out) << reply.text;
  }
  if (!(out << std::flush)) {
    throw InputError("cannot write to standard output");
  }
  if (!report.empty()) {
    write(report, report_page(reply.report, notes));
  }
}

}  // namespace hopcast
