#include <cerrno>
#include <ostream>

#include "sim/units/error.hpp"
#include "sim/units/text.hpp"
#include "tools/api/output_file.hpp"
#include "tools/cli/commands.hpp"
#include "tools/report/page.hpp"

namespace hopcast {

std::string with_flag_names(std::string message) {
  constexpr auto flags = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"`against`", "--against"},
       {"`benchmarks`", "--benchmark"},
       {"`by`", "--by"},
       {"`counts`", "--counts"},
       {"`gate`", "--gate"},
       {"`journal`", "--journal"},
       {"`max_error`", "--max-error"},
       {"`measured`", "--measured"},
       {"`nodes`", "--nodes"},
       {"`plain_datatypes`", "--plain-datatypes"},
       {"`preset`", "--preset"},
       {"`ranks_per_node`", "--ranks-per-node"},
       {"`resume`", "--resume"},
       {"`settings`", "--set"},
       {"`shard`", "--shard"},
       {"`tolerance`", "--tolerance"}});
  for (const auto& [argument, flag] : flags) {
    for (auto at = message.find(argument); at != std::string::npos; at = message.find(argument, at + 1)) {
      // An argument is a word of its own, and not part of the user's key or file name.
      const std::size_t end = at + argument.size();
      if ((at == 0 || message[at - 1] == ' ') &&
          (end == message.size() || std::string_view(" ,;:").find(message[end]) != std::string_view::npos)) {
        message.replace(at, argument.size(), flag);
      }
    }
  }
  return message;
}

void deliver(const CommandOutput& result, const std::string& output, const std::string& report,
             std::ostream& out, std::ostream& err) {
  std::vector<std::string> notes = result.distinct_notes();
  for (std::string& note : notes) {
    note = with_flag_names(note);
    err << "note: " << note << "\n";
  }
  if (lower_case(output).ends_with(".html")) {
    err << "note: -o writes text; --report writes a page of charts\n";
  }
  const auto write = [&](const std::string& file, std::string_view text) {
    if (result.has_only_errors && std::filesystem::is_regular_file(file)) {
      err << "note: no point has a result, so " << file << " stays as it was\n";
    } else {
      write_file(file, text);
    }
  };
  const std::string& main = result.product.empty() ? result.text : result.product;
  if (!output.empty()) {
    write(output, main);
  }
  errno = 0;
  if (output.empty() || !result.product.empty()) {
    out << (output.empty() ? main : result.text) << std::flush;
  }
  // A reader that has seen enough, such as `head`, is no fault.
  const bool has_failed = !out && errno != EPIPE;
  if (output.empty() && !result.product.empty()) {
    err << result.text;
  }
  if (!report.empty()) {
    write(report, report_page(result.report, notes));
  }
  if (has_failed) {
    throw InputError("cannot write to standard output");
  }
}

}  // namespace hopcast
