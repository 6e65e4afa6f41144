#pragma once

#include <span>
#include <string_view>

#include "validation/readers/log_lines.hpp"

namespace hopcast {

/// Sets `is_cut` on the rows whose last number has lost digits. The lines are views of `text`.
void mark_cut_rows(std::string_view text, std::span<Line> lines);

}  // namespace hopcast
