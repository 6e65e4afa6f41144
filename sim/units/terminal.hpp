#pragma once

#include <string>
#include <string_view>

namespace hopcast {

// What a terminal, a web page, a launcher or a logger adds to a tool's output.

/// The text without a terminal's control sequences, and with plain spaces in place of typographic ones.
std::string as_displayed(std::string text);

/// Removes the first word or else one mark, with the blanks before it. A word may hold '-', '_' and '.'.
std::string_view take_token(std::string_view& text);

/// The start of `line` that has the form of `model`, as "n12 9:59:59" has that of "login 10:00:00": the same
/// marks, words in place of its words, and numbers in place of its numbers. Empty if the line has no such
/// start.
std::string_view prefix_like(std::string_view model, std::string_view line);

}  // namespace hopcast
