// From a log as a launcher or a logger left it, to the lines that the benchmark printed.

#include "validation/readers/log_lines.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <numeric>

#include "sim/units/terminal.hpp"
#include "sim/units/text.hpp"
#include "validation/readers/cut_rows.hpp"
#include "validation/readers/log.hpp"

namespace hopcast {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::string_view output_tag = "<stdout>:";

/// `srun --label` writes "12: ", `mpirun --tag-output` "[1,0]<stdout>:", and `mpiexec -l` "[12] ".
std::string_view rank_label(std::string_view text) {
  const bool bracketed = text.starts_with('[');
  if (const std::size_t place = bracketed ? text.find(output_tag) : nowhere; place != nowhere) {
    return text.substr(0, place + output_tag.size());
  }
  const std::size_t start = bracketed ? 1 : 0;
  const std::size_t end = text.find_first_not_of("0123456789", start);
  const bool labelled = end > start && end != nowhere && text[end] == (bracketed ? ']' : ':') &&
                        (end + 1 == text.size() || text[end + 1] == ' ');
  return text.substr(0, labelled ? end + 1 : 0);
}

std::string_view after_start(std::string_view text, std::string_view start) {
  return trim(text.substr(start.size()));
}

/// Where the benchmark's own text begins, if the line is one with which a benchmark's output can begin.
std::size_t heading_start(std::string_view text) {
  constexpr auto comments =
      std::to_array<std::string_view>({"OSU ", "Intel", "Calling sequence", "Benchmarking ", "nThread ",
                                       "nccl-tests ", "Collective test", "size  ", "size n PRTT", "Info:"});
  for (std::size_t at = text.find('#'); at != nowhere; at = text.find('#', at + 1)) {
    const std::string_view rest = trim(text.substr(at + 1));
    if (std::ranges::any_of(comments, [rest](std::string_view word) { return rest.starts_with(word); })) {
      return at;
    }
  }
  const bool is_perftest = text.ends_with("BW Test") || text.ends_with("Latency Test");
  return is_perftest ? std::min({text.rfind("RDMA_"), text.rfind("Send "), text.rfind("Atomic ")}) : nowhere;
}

/// Every benchmark prints a comment or a row soon after its heading. A true prefix stands before that too.
bool is_prefix_of(std::string_view prefix, std::span<const Line> following) {
  constexpr std::size_t reach = 64;
  const auto has_prefix = [prefix](const Line& line) {
    const std::string_view text = after_start(line.text, rank_label(line.text));
    const std::string_view rest = after_start(text, prefix_like(prefix, text));
    const bool has_marks = prefix.find_first_of(":]|>") != nowhere;  // so that it is not a row's first number
    return rest.size() < text.size() &&
           (rest.starts_with('#') || (has_marks && is_digits(rest.substr(0, 1))));
  };
  return prefix.find_first_not_of("# ") != nowhere &&
         std::ranges::any_of(following.first(std::min(reach, following.size())), has_prefix);
}

/// Numbers the writers of a log, which are the ranks, hosts or pods that have printed a heading.
class Writers {
 public:
  /// Call for each line. One that no known writer has labelled stays with its neighbours.
  void add(std::string_view label, std::string_view prefix, bool is_heading) {
    const std::string name = is_heading || numbers_.size() > 1 ? name_of(label, prefix) : "";
    if (is_heading && !name.empty()) {
      current_ = numbers_.emplace(name, static_cast<int>(numbers_.size())).first->second;
      std::fill(of_line_.begin() + static_cast<std::ptrdiff_t>(labelled_), of_line_.end(), current_);
    } else if (const auto known = numbers_.find(name); known != numbers_.end()) {
      current_ = known->second;
    }
    of_line_.push_back(current_);
    if (!label.empty() || !prefix.empty()) {
      labelled_ = of_line_.size();
    }
  }

  std::vector<Line> put_together(std::vector<Line> lines) const {
    if (std::ranges::is_sorted(of_line_)) {
      return lines;
    }
    std::vector<std::size_t> order(lines.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [this](std::size_t index) { return of_line_[index]; });
    std::vector<Line> sorted(lines.size());
    std::ranges::transform(order, sorted.begin(), [&lines](std::size_t index) { return lines[index]; });
    return sorted;
  }

 private:
  /// The label, and the prefix's names and addresses without its times and counts.
  static std::string name_of(std::string_view label, std::string_view prefix) {
    std::string name(label);
    for (std::string_view token = take_token(prefix); !token.empty(); token = take_token(prefix)) {
      if (std::isalpha(static_cast<unsigned char>(token.front())) != 0 ||
          std::ranges::count(token, '.') == 3) {
        name += token;
      }
    }
    return name;
  }

  std::map<std::string, int> numbers_;
  std::vector<int> of_line_;
  int current_ = 0;
  /// The number of lines up to the last with a label. Those after it, such as a command, go with the next
  /// heading.
  std::size_t labelled_ = 0;
};

/// What stands before a heading, such as a date or a host, is removed from the lines up to the next heading.
std::vector<Line> without_prefixes(std::span<const Line> lines) {
  std::vector<Line> bare;
  bare.reserve(lines.size());
  Writers writers;
  std::string_view model;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string_view label = rank_label(lines[index].text);
    const std::string_view whole = after_start(lines[index].text, label);
    const std::size_t start = heading_start(whole);
    if (start != nowhere) {
      const std::string_view before = trim(whole.substr(0, start));
      model = before.empty() || is_prefix_of(before, lines.subspan(index + 1)) ? before : model;
    }
    const std::string_view prefix = prefix_like(model, whole);
    const auto add = [&](std::string_view text, bool is_cut) {
      if (!text.empty()) {
        bare.push_back({lines[index].number, text, is_cut});
        writers.add(label, prefix, start != nowhere && !is_cut);
      }
    };
    std::string_view text = after_start(whole, prefix);
    // A run that was killed within a row leaves the next run's heading on that row's line.
    if (const std::size_t removed = whole.size() - text.size();
        start != nowhere && start > removed && size_in(text.substr(0, text.find_first_of(" \t#")))) {
      add(trim(text.substr(0, start - removed)), true);
      text.remove_prefix(start - removed);
    }
    add(text, false);
  }
  return writers.put_together(std::move(bare));
}

}  // namespace

std::string without_repeated_tags(std::string text) {
  if (text.find(output_tag) == nowhere) {
    return text;
  }
  std::string joined;
  for (std::string_view line : pieces_of(text, '\n')) {
    const std::string_view label = rank_label(line);
    for (std::size_t from = label.size(); label.ends_with(output_tag) && line.find(label, from) != nowhere;
         from = 0) {
      const std::size_t again = line.find(label, from);
      joined += line.substr(0, again);
      line.remove_prefix(again + label.size());
    }
    joined.append(line).push_back('\n');
  }
  joined.pop_back();
  return joined;
}

std::vector<Line> lines_of(std::string_view text) {
  std::vector<Line> lines;
  int number = 0;
  for (const std::string_view line : pieces_of(text, text.find('\n') == nowhere ? '\r' : '\n')) {
    ++number;
    for (const std::string_view piece : pieces_of(line, '\r')) {  // as after a progress bar
      if (!trim(piece).empty()) {
        lines.push_back({number, trim(piece)});
      }
    }
  }
  lines = without_prefixes(lines);
  mark_cut_rows(text, lines);
  return lines;
}

}  // namespace hopcast
