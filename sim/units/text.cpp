#include "sim/units/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <numeric>
#include <system_error>
#include <utility>
#include <vector>

#include "sim/kernel/pool.hpp"
#include "sim/process/file_guard.hpp"
#include "sim/process/interruption.hpp"
#include "sim/units/error.hpp"
#include "sim/units/units.hpp"

namespace hopcast {
namespace {

constexpr std::size_t longest_quotation = 60;

std::string bare_name(std::string_view name) {
  std::string bare = lower_case(name);
  std::erase_if(bare, [](char c) { return c == '-' || c == '_' || c == ' '; });
  return bare;
}

/// Levenshtein's distance.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return lower;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; start <= text.size(); start += pieces.back().size() + 1) {
    pieces.push_back(text.substr(start, text.find(separator, start) - start));
  }
  return pieces;
}

std::vector<std::string_view> words_of(std::string_view text) {
  constexpr std::string_view blanks = " \t";
  std::vector<std::string_view> words;
  for (std::size_t start = text.find_first_not_of(blanks); start < text.size();
       start = text.find_first_not_of(blanks, start + words.back().size())) {
    words.push_back(text.substr(start, text.find_first_of(blanks, start) - start));
  }
  return words;
}

bool is_digits(std::string_view text, std::size_t most) {
  return !text.empty() && text.size() <= most &&
         text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool same_name(std::string_view a, std::string_view b) { return a == b || bare_name(a) == bare_name(b); }

std::string_view nearest(std::string_view word, std::span<const std::string> candidates) {
  word = word.substr(0, longest_quotation);
  return *std::ranges::min_element(candidates, {}, [word](const std::string& candidate) {
    // A shortened or lengthened name is a likelier slip than its many edits suggest.
    const bool related =
        std::min(word.size(), candidate.size()) > 2 &&
        (candidate.find(word) != std::string::npos || word.find(candidate) != std::string::npos);
    return std::pair(std::min<std::size_t>(edit_distance(word, candidate), related ? 2 : longest_quotation),
                     edit_distance(word, candidate));
  });
}

std::string quote(std::string_view text) {
  const bool cut = text.size() > longest_quotation;
  return fmt::format("{:?}{}", text.substr(0, longest_quotation), cut ? "..." : "");
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string read_text_file(const std::filesystem::path& path, Bytes limit) {
  const auto check_size = [&](std::uintmax_t length) {
    if (std::cmp_greater(length, limit.count())) {
      throw InputError(fmt::format("{}: the file is longer than the limit of {}", path.string(), limit));
    }
  };
  note_input(path);
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::error_code error;
  const std::uintmax_t size =
      std::filesystem::is_regular_file(path, error) ? std::filesystem::file_size(path) : 0;
  check_size(size);
  std::array<char, 65536> block;  // pipes have no size, so read to the end
  while (file.read(block.data(), block.size()).gcount() > 0) {
    throw_if_interrupted();
    const std::size_t start = text.size();
    text.append(block.data(), file.gcount());
    check_size(text.size());
    if (const std::size_t zero = text.find('\0', start); zero != std::string::npos) {
      throw InputError(fmt::format("{}:{}: this is not UTF-8 text (a binary file, or saved as UTF-16?)",
                                   path.string(),
                                   1 + std::ranges::count(std::string_view(text).substr(0, zero), '\n')));
    }
    if (start == 0) {  // it looks like text
      text.reserve(size);
      prefer_huge_pages(text.data(), text.capacity());
    }
  }
  if (!file.eof()) {
    throw InputError(
        fmt::format("cannot read {}: {}", path.string(), std::generic_category().message(errno)));
  }
  if (text.starts_with("\xEF\xBB\xBF")) {
    text.erase(0, 3);
  }
  return text;
}

}  // namespace hopcast
