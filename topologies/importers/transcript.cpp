#include "topologies/importers/transcript.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

#include "sim/units/error.hpp"
#include "sim/units/terminal.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

/// A record is sought only this far into a line.
constexpr std::size_t longest_prefix = 200;

/// Ends each line with a line feed alone. A progress bar's carriage return ends one too.
std::string with_line_feeds(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  for (; !text.empty(); text.remove_prefix(1)) {
    if (text.front() != '\r') {
      plain += text.front();
    } else if (!text.starts_with("\r\n") && !text.starts_with("\r\r") && !plain.ends_with('\n')) {
      plain += '\n';
    }
  }
  return plain;
}

/// A mail program or a web page may have curled the quotation marks, and lengthened the dashes.
std::string with_plain_marks(std::string_view text) {
  constexpr auto marks = std::to_array<std::pair<std::string_view, char>>(
      {{"‘", '\''}, {"’", '\''}, {"“", '"'}, {"”", '"'}, {"–", '-'}, {"—", '-'}});
  std::string plain;
  while (!text.empty()) {
    const auto* mark =
        std::ranges::find_if(marks, [text](const auto& each) { return text.starts_with(each.first); });
    plain += mark == marks.end() ? text.front() : mark->second;
    text.remove_prefix(mark == marks.end() ? 1 : mark->first.size());
  }
  return plain;
}

/// What stands before the first record in a line, if there is a record outside a comment or a quotation.
std::optional<std::string_view> text_before_record(std::string_view line) {
  for (std::string_view rest = line; !rest.empty() && line.size() - rest.size() < longest_prefix;) {
    const std::string_view before = line.substr(0, line.size() - rest.size());
    if (const TopologyFormat format = format_of_record(rest);
        format != TopologyFormat::unknown &&
        (format != TopologyFormat::dot || rest.find('{') != std::string_view::npos)) {
      return before;
    }
    const std::string_view token = take_token(rest);
    if (token == "#" || token == "\"" || token == "*" || (token == "/" && rest.starts_with('/'))) {
      break;
    }
  }
  return std::nullopt;
}

struct Layout {
  TopologyFormat format = TopologyFormat::unknown;
  /// What stands before the first record.
  std::string_view prefix;
};

/// The lines have a prefix only if no record starts a line.
Layout find_layout(std::string_view text) {
  Layout layout;
  for (const std::string_view line : pieces_of(text, '\n')) {
    if (trim(line).starts_with('{')) {
      break;  // JSON
    }
    const TopologyFormat format = format_of_record(line);
    if (format == TopologyFormat::dot && line.find('{') == std::string_view::npos) {
      layout = {format};  // it is a title such as "Graph output" if other records follow
    } else if (format != TopologyFormat::unknown) {
      return {format};
    } else if (layout.format == TopologyFormat::unknown && !is_shell_prompt(line)) {
      if (const std::optional<std::string_view> before = text_before_record(line)) {
        layout = {format_of_record(line.substr(before->size())), *before};
      }
    }
  }
  return layout;
}

/// Whether the prefixes are the labels of several hosts or ranks that each printed the same fabric. Comments
/// and messages such as "ibwarn: ..." may differ.
bool labels_copies(std::string_view text, std::string_view model) {
  std::map<std::string_view, std::size_t> digests;  // sums, since the order depends on the host
  for (const std::string_view line : pieces_of(text, '\n')) {
    const std::string_view prefix = prefix_like(model, line);
    if (const std::string_view rest = trim(line.substr(prefix.size()));
        !prefix.empty() && !rest.empty() && !rest.starts_with('#') &&
        rest.find(": ") == std::string_view::npos) {
      digests[trim(prefix)] += std::hash<std::string_view>()(rest);
    }
  }
  return digests.size() > 1 && std::ranges::all_of(digests, [&digests](const auto& entry) {
           return entry.second == digests.begin()->second;
         });
}

std::string without_prefixes(std::string_view text, std::string_view model, std::vector<std::string>& notes) {
  const bool has_copies = labels_copies(text, model);
  notes.push_back(fmt::format(
      fmt::runtime(has_copies ? "several hosts or ranks print the same fabric; only the lines of {} are read"
                              : "a prefix such as {} is taken off each line"),
      quote(trim(model))));
  std::string bare;
  for (const std::string_view line : pieces_of(text, '\n')) {
    if (const std::string_view prefix = prefix_like(model, line);
        !has_copies || prefix.empty() || trim(prefix) == trim(model)) {
      bare += line.substr(prefix.size());
    }
    bare += '\n';
  }
  return bare;
}

}  // namespace

TopologyFormat format_of_record(std::string_view text) {
  const std::string start = lower_case(trim(text).substr(0, longest_prefix));
  std::string_view rest = start;
  const std::string_view word = take_token(rest);
  const auto is = [word](std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, word) > 0;
  };
  if (is({"graph", "digraph", "strict"})) {
    const bool is_prose = words_of(rest).size() > 2 && rest.find_first_of("{\"/") == std::string_view::npos;
    return is_prose || rest.starts_with(':') ? TopologyFormat::unknown : TopologyFormat::dot;
  }
  const std::string_view second = take_token(rest);
  if (second == "=" && is({"switchname", "blockname", "blocksizes"})) {
    return TopologyFormat::slurm;
  }
  const std::string_view third = take_token(rest);
  const bool is_id = second == "=" && is({"vendid", "sysimgguid", "switchguid", "caguid", "rtguid"});
  const bool is_device = is({"switch", "ca", "hca", "rt"}) && is_digits(second) && third == "\"";
  const bool is_port = is({"sw", "ca", "rt"}) && is_digits(second) && is_digits(third);
  return is_id || is_device || is_port ? TopologyFormat::ibnetdiscover : TopologyFormat::unknown;
}

bool is_shell_prompt(std::string_view line) {
  const std::string_view start = trim(line.substr(0, line.find_first_of("=\"'")));
  const std::size_t sign = start.find_first_of("$%#");
  return sign != std::string_view::npos && (sign + 1 == start.size() || start[sign + 1] == ' ');
}

Transcript read_transcript(std::string_view text) {
  Transcript transcript{.text = with_line_feeds(as_displayed(std::string(text)))};
  const Layout layout = find_layout(transcript.text);
  transcript.format = layout.format;
  if (!layout.prefix.empty()) {
    transcript.text = without_prefixes(transcript.text, layout.prefix, transcript.notes);
  }
  if (layout.format == TopologyFormat::ibnetdiscover) {
    transcript.text = with_plain_marks(transcript.text);
  }
  return transcript;
}

void ForeignLines::add(std::int64_t number, std::string_view line) {
  constexpr std::size_t most_named = 3;
  if (const std::optional<std::string_view> before = text_before_record(line);
      before && !is_shell_prompt(line)) {
    throw InputError(
        fmt::format("{} stands before a record, unlike on the other lines; remove it", quote(trim(*before))));
  }
  ++count_;
  if (first_few_.size() < most_named) {
    first_few_.push_back(fmt::format("line {}, {}", number, quote(trim(line))));
  }
}

void ForeignLines::add_note(std::vector<std::string>& notes) const {
  if (count_ > 0) {
    notes.push_back(fmt::format("skipped {} of other text: {}{}", counted(count_, "line"),
                                fmt::join(first_few_, "; "),
                                count_ > std::ssize(first_few_) ? "; and more" : ""));
  }
}

}  // namespace hopcast
