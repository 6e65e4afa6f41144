#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "validation/readers/benchmark_command.hpp"
#include "validation/readers/log.hpp"

namespace hopcast {

/// What one run of the Intel MPI Benchmarks prints above its tables: version, part, flags and datatypes.
class ImbRun {
 public:
  /// Takes in any line of the log, and keeps views of its text. A banner begins a new run.
  void read(const Line& line);

  /// Whether the banner, or else the calling sequence, names this part, such as "RMA" or "P2P".
  bool is_part(std::string_view name) const { return part_.find(name) != std::string_view::npos; }
  bool names_part() const { return !part_.empty(); }
  bool is_on_gpus() const { return is_part("GPU") && flag("-mem_alloc_type") != "cpu"; }

  /// The value of a flag in the calling sequence.
  std::optional<std::string_view> flag(std::string_view name) const { return command_.value({name}); }
  /// The value of a flag, or else its default, which changed from `before` to `since` in the version
  /// `change`. If the log leaves the value open, the table gets a note.
  std::string_view setting(LogTable& table, std::string_view name, std::string_view before,
                           ToolVersion change, std::string_view since) const;
  const std::optional<ToolVersion>& version() const { return version_; }
  std::string_view datatype(bool of_reductions) const;

 private:
  void read_calling_sequence(const Line& line);

  std::optional<ToolVersion> version_;
  std::string_view part_;
  BenchmarkCommand command_;
  CommandAbove prompts_{"IMB-"};
  bool is_in_calling_sequence_ = false;
  std::string_view datatype_ = "MPI_BYTE";
  std::string_view reduced_datatype_ = "MPI_FLOAT";
};

}  // namespace hopcast
