#pragma once

#include <CLI/CLI.hpp>

#include "tools/api/validation.hpp"

namespace hopcast {

/// The files of measurements, and what they do not say of their job.
void add_log_flags(CLI::App& app, LogOptions& logs);

/// Applies each KEY=VALUE among the files to the file before it. The flags hold where a file has no such
/// word. Throws InputError.
LogOptions with_described_files(LogOptions logs);

/// What validate compares with, and how close it must come.
void add_comparison_flags(CLI::App& validate, ValidateOptions& options);

}  // namespace hopcast
