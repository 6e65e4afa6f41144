#include "validation/readers/imb_run.hpp"

#include <fmt/format.h>

#include <utility>

#include "sim/units/text.hpp"

namespace hopcast {

void ImbRun::read(const Line& line) {
  if (!line.text.starts_with('#')) {
    prompts_.read(line);
  } else if (line.has("All processes entering")) {
    *this = {};
  } else if (line.has("MPI Benchmark") && line.has(" part")) {
    *this = {};
    const std::string_view banner = line.after("MPI Benchmark");
    version_ = version_in(banner.substr(0, banner.find(',')));
    part_ = line.after(",");
  } else if (line.has("Calling sequence was")) {
    command_.arguments.clear();
    is_in_calling_sequence_ = true;
  } else if (line.has("MPI_Datatype")) {
    (line.has("for reductions") ? reduced_datatype_ : datatype_) = line.after(":");
    is_in_calling_sequence_ = false;
  } else if (line.has("Minimum message") || line.has("List of Benchmarks") || line.has("# Benchmarking")) {
    is_in_calling_sequence_ = false;
    if (std::optional<BenchmarkCommand> typed = prompts_.take(); typed && command_.arguments.empty()) {
      command_ = std::move(*typed);
      part_ = version_ ? part_ : command_.program;
    }
  } else if (is_in_calling_sequence_ || line.has("IMB-")) {
    read_calling_sequence(line);
  }
}

void ImbRun::read_calling_sequence(const Line& line) {
  if (!std::exchange(is_in_calling_sequence_, true)) {  // an excerpt that begins with the command
    command_.arguments.clear();
  }
  for (const std::string_view word : words_of(line.after("#"))) {
    constexpr std::size_t most_arguments = 1024;
    if (command_.arguments.size() < most_arguments) {
      command_.arguments.push_back(word);
    }
    if (const std::size_t program = word.rfind("IMB-"); !version_ && program != std::string_view::npos) {
      part_ = word.substr(program);
    }
  }
}

std::string_view ImbRun::setting(LogTable& table, std::string_view name, std::string_view before,
                                 ToolVersion change, std::string_view since) const {
  if (const std::optional<std::string_view> given = flag(name)) {
    return *given;
  }
  const std::string_view value = version_.value_or(change) < change ? before : since;
  if (!version_ || command_.arguments.empty()) {
    table.note(fmt::format("its {} is missing, so {} {} is assumed",
                           version_ ? "calling sequence" : "version", name, value));
  }
  return value;
}

std::string_view ImbRun::datatype(bool of_reductions) const {
  return of_reductions ? flag("-red_data_type").value_or(reduced_datatype_)
                       : flag("-data_type").value_or(datatype_);
}

}  // namespace hopcast
