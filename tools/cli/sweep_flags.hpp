#pragma once

#include <CLI/CLI.hpp>

#include "tools/cli/commands.hpp"

namespace hopcast {

void add_baseline_flag(CLI::App& app, SweepOptions& options);
/// That one, and those for the columns, shards and the journal.
void add_sweep_flags(CLI::App& app, SweepOptions& options);

}  // namespace hopcast
