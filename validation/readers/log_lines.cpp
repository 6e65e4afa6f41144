// From a log as a terminal, a launcher or a logger left it, to the lines that the benchmark printed.

#include <algorithm>
#include <array>
#include <cctype>

#include "sim/units/text.hpp"
#include "validation/readers/log.hpp"

namespace hopcast {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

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

/// `srun --label` writes "12: ", `mpirun --tag-output` "[1,0]<stdout>:", and `mpiexec -l` "[12] ".
std::string_view without_label(std::string_view text) {
  constexpr std::string_view tag = "<stdout>:";
  const bool bracketed = text.starts_with('[');
  if (const std::size_t place = bracketed ? text.find(tag) : nowhere; place != nowhere) {
    return trim(text.substr(place + tag.size()));
  }
  const std::size_t start = bracketed ? 1 : 0;
  const std::size_t end = text.find_first_not_of("0123456789", start);
  const bool labelled = end > start && end != nowhere && text[end] == (bracketed ? ']' : ':') &&
                        (end + 1 == text.size() || text[end + 1] == ' ');
  return labelled ? trim(text.substr(end + 1)) : text;
}

/// Where the benchmark's own text begins, if the line is one with which a benchmark's output can begin.
std::size_t heading_start(std::string_view text) {
  constexpr std::array<std::string_view, 9> comments{
      "OSU ",        "Intel",           "Calling sequence", "Benchmarking ", "nThread ",
      "nccl-tests ", "Collective test", "size  ",           "Info:"};
  for (std::size_t at = text.find('#'); at != nowhere; at = text.find('#', at + 1)) {
    const std::string_view rest = trim(text.substr(at + 1));
    if (std::ranges::any_of(comments, [rest](std::string_view word) { return rest.starts_with(word); })) {
      return at;
    }
  }
  const bool is_perftest = text.ends_with("BW Test") || text.ends_with("Latency Test");
  return is_perftest ? std::min({text.rfind("RDMA_"), text.rfind("Send "), text.rfind("Atomic ")}) : nowhere;
}

/// Removes the first word or punctuation mark, and returns '0' for a word that begins with a digit, 'a' for
/// another word, and otherwise the mark.
char take_token(std::string_view& text) {
  const auto is_word = [](unsigned char c) { return std::isalnum(c) != 0; };
  const char first = text.front();
  const std::size_t length = std::ranges::find_if_not(text, is_word) - text.begin();
  text = trim(text.substr(std::max<std::size_t>(length, 1)));
  if (length == 0) {
    return first;
  }
  return first <= '9' ? '0' : 'a';
}

/// The text without its beginning, if that has the form of `prefix`, as "9:59:59" has that of "10:00:00".
std::string_view without_prefix(const std::string_view text, std::string_view prefix) {
  std::string_view rest = text;
  while (!prefix.empty()) {
    if (rest.empty() || take_token(rest) != take_token(prefix)) {
      return text;
    }
  }
  return rest;
}

/// Every benchmark prints a comment soon after its heading. A true prefix stands before that too.
bool is_prefix_of(std::string_view prefix, std::span<const Line> following) {
  constexpr std::size_t reach = 64;
  return prefix.find_first_not_of("# ") != nowhere &&
         std::ranges::any_of(following.first(std::min(reach, following.size())), [prefix](const Line& line) {
           const std::string_view rest = without_prefix(line.text, prefix);
           return rest.size() < line.text.size() && rest.starts_with('#');
         });
}

/// What stands before a heading, such as a date or a host, is removed from the lines up to the next heading.
std::vector<Line> without_prefixes(std::span<const Line> lines) {
  std::vector<Line> bare;
  bare.reserve(lines.size());
  std::string_view prefix;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const Line& line = lines[index];
    const std::size_t start = heading_start(line.text);
    if (start != nowhere) {
      const std::string_view before = trim(line.text.substr(0, start));
      prefix = before.empty() || is_prefix_of(before, lines.subspan(index + 1)) ? before : prefix;
    }
    std::string_view text = without_prefix(line.text, prefix);
    // A run that was killed within a row leaves the next run's heading on that row's line.
    if (const std::size_t removed = line.text.size() - text.size();
        start != nowhere && start > removed && size_in(text.substr(0, text.find_first_of(" \t#")))) {
      bare.push_back({line.number, trim(text.substr(0, start - removed)), true});
      text.remove_prefix(start - removed);
    }
    if (!text.empty()) {
      bare.push_back({line.number, text});
    }
  }
  return bare;
}

/// Benchmarks print a column with a fixed number of decimals, and mostly aligned. A last row is cut if it
/// shows two of these signs: no end of line, fewer decimals, and an end short of the rows above.
bool ends_within_a_number(std::string_view text, std::span<const Line> lines) {
  if (lines.size() < 2) {
    return false;
  }
  const auto from_end = [&](std::size_t back) { return lines[lines.size() - 1 - back].text; };
  const auto width = [&](std::size_t back) {
    const auto end = static_cast<std::size_t>(from_end(back).end() - text.begin());
    return end - (text.find_last_of("\r\n", end - 1) + 1);
  };
  const auto decimals = [](std::string_view number) {
    return number.size() - std::min(number.find('.'), number.size());
  };
  const std::vector<std::string_view> last = words_of(from_end(0));
  const std::vector<std::string_view> above = words_of(from_end(1));
  if (last.empty() || last.size() != above.size() || !number_in(last.back()) || !number_in(above.back())) {
    return false;
  }
  const bool is_open = from_end(0).end() == text.end();
  const bool is_short = lines.size() > 2 && width(2) == width(1) && width(0) < width(1);
  if (decimals(above.back()) == 0) {
    return is_open && is_short;
  }
  return decimals(last.back()) < decimals(above.back()) && (is_open || is_short);
}

}  // namespace

std::string plain_text(std::string text) {
  // No-break, en, em, figure, thin and narrow spaces; a zero-width space, and a joined file's byte-order
  // mark.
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

std::vector<Line> lines_of(std::string_view text) {
  std::vector<Line> lines;
  int number = 0;
  for (const std::string_view line : pieces_of(text, text.find('\n') == nowhere ? '\r' : '\n')) {
    ++number;
    if (const std::string_view rest = without_label(trim(line)); !rest.empty()) {
      lines.push_back({number, rest});
    }
  }
  lines = without_prefixes(lines);
  if (ends_within_a_number(text, lines)) {
    lines.back().is_cut = true;
  }
  return lines;
}

}  // namespace hopcast
