#pragma once

#include <filesystem>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/units/quantities.hpp"

namespace hopcast {

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);

/// The pieces between separators, empty ones too.
std::vector<std::string_view> split(std::string_view text, char separator);

/// Like `split`, but lazy, so that a file's lines take no memory. An empty text has no pieces.
inline auto pieces_of(std::string_view text, char separator) {
  return std::views::split(text, separator) | std::views::transform([](const auto& piece) {
           return std::string_view(piece.begin(), piece.end());
         });
}

/// The pieces between runs of spaces and tabs.
std::vector<std::string_view> words_of(std::string_view text);

/// Whether `text` is one to `most` digits, and nothing else.
bool is_digits(std::string_view text, std::size_t most = std::string_view::npos);

/// Whether two names are the same but for letter case, hyphens, underscores and spaces.
bool same_name(std::string_view a, std::string_view b);

/// The candidate that takes the fewest edits to reach from `word`. There must be one.
std::string_view nearest(std::string_view word, std::span<const std::string> candidates);

/// A user's text for a message: in quotes, cut short, with control characters escaped.
std::string quote(std::string_view text);

/// A count with its noun: "1 rank", "2 ranks".
std::string counted(std::int64_t count, std::string_view noun);

/// A whole file without its byte-order mark. Throws InputError if it is unreadable or longer than `limit`.
std::string read_text_file(const std::filesystem::path& path, Bytes limit);

}  // namespace hopcast
