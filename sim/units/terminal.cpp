#include "sim/units/terminal.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace hopcast {
namespace {

/// The length of the control sequence (ECMA-48) with which `text` begins. None reaches beyond its line.
std::size_t escape_length(std::string_view text) {
  if (text.starts_with("\033]")) {  // a window's title or a link, up to a bell or the next escape
    const std::size_t end = std::min(text.find_first_of("\a\033\n", 2), text.size());
    return end + (text.substr(end).starts_with('\a') ? 1 : 0);
  }
  const bool has_parameters = text.starts_with("\033[");
  std::size_t end = has_parameters ? 2 : 1;
  while (end < text.size() && text[end] >= ' ' && text[end] <= (has_parameters ? '?' : '/')) {
    ++end;
  }
  return end + (end < text.size() && text[end] > ' ' ? 1 : 0);
}

bool is_in_word(unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; }

/// '0' for a token that begins with a digit, 'a' for one that begins with a letter, and otherwise its mark.
char form_of(std::string_view token) {
  const auto first = static_cast<unsigned char>(token.front());
  if (std::isalnum(first) == 0) {
    return token.front();
  }
  return std::isdigit(first) != 0 ? '0' : 'a';
}

}  // namespace

std::string as_displayed(std::string text) {
  // No-break, en, em, figure, thin and narrow spaces; a zero-width space; a joined file's byte-order mark.
  constexpr std::array<std::string_view, 8> spaces{"\u00A0", "\u2002", "\u2003", "\u2007",
                                                   "\u2009", "\u202F", "\u200B", "\uFEFF"};
  std::size_t kept = 0;
  for (std::string_view rest = text; !rest.empty();) {
    if (rest.front() == '\033') {
      rest.remove_prefix(escape_length(rest));
      continue;
    }
    const auto* const space =
        static_cast<unsigned char>(rest.front()) < 0x80
            ? spaces.end()
            : std::ranges::find_if(spaces, [rest](std::string_view each) { return rest.starts_with(each); });
    text[kept++] = space == spaces.end() ? rest.front() : ' ';
    rest.remove_prefix(space == spaces.end() ? 1 : space->size());
  }
  text.resize(kept);
  return text;
}

std::string_view take_token(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  const std::string_view token =
      text.substr(0, std::max<std::size_t>(std::ranges::find_if_not(text, is_in_word) - text.begin(), 1));
  text.remove_prefix(token.size());
  return token;
}

std::string_view prefix_like(std::string_view model, std::string_view line) {
  std::string_view rest = line;
  for (std::string_view wanted = take_token(model); !wanted.empty(); wanted = take_token(model)) {
    if (const std::string_view token = take_token(rest); token.empty() || form_of(token) != form_of(wanted)) {
      return {};
    }
  }
  return line.substr(0, line.size() - rest.size());
}

}  // namespace hopcast
