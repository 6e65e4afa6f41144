#pragma once

#include <CLI/CLI.hpp>

#include "tools/api/validation.hpp"

namespace hopcast {

/// The files of measurements, and what they do not say of their job.
void add_log_flags(CLI::App& app, LogOptions& logs);

/// What validate compares with, and how close it must come.
void add_comparison_flags(CLI::App& validate, ValidateOptions& options);

}  // namespace hopcast
