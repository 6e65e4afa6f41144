#pragma once

#include "scenarios/sweeps/journal.hpp"
#include "tools/report/table.hpp"

namespace hopcast {

/// The columns of results that say something in some row, in their usual order.
std::vector<std::string> column_names(const std::vector<Row>& rows, Format format);

/// As it stands among the `results` in JSON.
Json json_row(const Row& row, ExtraColumns extras);

/// The results of `run`.
std::string render_rows(const std::vector<Row>& rows, ExtraColumns extras, Format format,
                        bool is_wide = true);

}  // namespace hopcast
