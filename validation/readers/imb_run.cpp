#include "validation/readers/imb_run.hpp"

#include <fmt/format.h>

namespace hopcast {

void ImbRun::read(const Line& line) {
  if (!line.text.starts_with('#')) {
    return;
  }
  if (line.has("MPI Benchmark") && line.has(" part")) {
    *this = {};
    const std::string_view banner = line.after("MPI Benchmark");
    version_ = version_in(banner.substr(0, banner.find(',')));
    part_ = line.after(",");
  } else if (line.has("Calling sequence was")) {
    arguments_.clear();
    is_in_calling_sequence_ = true;
  } else if (line.has("MPI_Datatype")) {
    (line.has("for reductions") ? reduced_datatype_ : datatype_) = line.after(":");
    is_in_calling_sequence_ = false;
  } else if (line.has("Minimum message") || line.has("List of Benchmarks") || line.has("# Benchmarking")) {
    is_in_calling_sequence_ = false;
  } else if (is_in_calling_sequence_ || line.has("IMB-")) {
    if (!is_in_calling_sequence_) {  // an excerpt that begins with the command
      arguments_.clear();
      is_in_calling_sequence_ = true;
    }
    for (const std::string_view word : Line{line.number, line.after("#")}.fields()) {
      constexpr std::size_t most_arguments = 1024;
      if (arguments_.size() < most_arguments) {
        arguments_.push_back(word);
      }
      if (const std::size_t program = word.rfind("IMB-"); !version_ && program != std::string_view::npos) {
        part_ = word.substr(program);
      }
    }
  }
}

std::optional<std::string_view> ImbRun::flag(std::string_view name) const {
  std::optional<std::string_view> value;
  for (std::size_t index = 0; index + 1 < arguments_.size(); ++index) {
    value = arguments_[index] == name ? arguments_[index + 1] : value;
  }
  return value;
}

std::string_view ImbRun::setting(LogTable& table, std::string_view name, std::string_view before,
                                 ToolVersion change, std::string_view since) const {
  if (const std::optional<std::string_view> given = flag(name)) {
    return *given;
  }
  const std::string_view value = version_.value_or(change) < change ? before : since;
  if (!version_ || arguments_.empty()) {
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
