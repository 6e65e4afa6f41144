// The format is that of topology.conf(5). `scontrol show topology` adds Level=, and lists under Nodes= all
// the descendants of a switch.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "sim/units/error.hpp"
#include "sim/units/text.hpp"
#include "sim/units/units.hpp"
#include "topologies/importers/host_list.hpp"
#include "topologies/importers/importers.hpp"
#include "topologies/importers/transcript.hpp"

namespace hopcast {
namespace {

using Settings = std::map<std::string, std::string>;

constexpr std::array<std::string_view, 5> switch_keys{"switchname", "nodes", "switches", "linkspeed",
                                                      "level"};

/// KEY=VALUE pairs, with their keys in lower case.
Settings read_settings(std::string_view rest) {
  Settings settings;
  while (!(rest = trim(rest)).empty()) {
    const std::size_t equals = rest.find('=');
    const std::string key = lower_case(trim(rest.substr(0, equals)));
    if (key.starts_with("block")) {
      throw InputError(
          "this is the block plugin's form, which lists no switches or cables; use the tree plugin's");
    }
    if (key.starts_with("include ")) {
      throw InputError("Include is not followed; put the included file's lines in its place");
    }
    if (equals == std::string_view::npos || std::ranges::count(switch_keys, key) == 0) {
      throw InputError(
          fmt::format("expected SwitchName=, Nodes=, Switches= or LinkSpeed=, found {}", quote(rest)));
    }
    rest = trim(rest.substr(equals + 1));
    const bool quoted = rest.starts_with('"');
    rest.remove_prefix(quoted ? 1 : 0);
    const std::string_view value = rest.substr(0, rest.find_first_of(quoted ? "\"" : " \t"));
    const bool is_blank = value.empty() || value.find('=') != std::string_view::npos;
    if (is_blank && key == "nodes" && settings.contains("level")) {
      continue;  // scontrol's form for a switch without nodes
    }
    if (value.find_first_of("@$%~") != std::string_view::npos) {
      throw InputError(
          fmt::format("{} is no name or host list; has a prompt run into the line?", quote(value)));
    }
    if (is_blank || !settings.emplace(key, value).second) {
      throw InputError(fmt::format("{} is empty, or given twice", quote(key)));
    }
    rest.remove_prefix(std::min(value.size() + 1, rest.size()));
  }
  std::erase_if(settings, [](const auto& setting) { return setting.second == "(null)"; });
  return settings;
}

/// Whether a text has only what host lists have, with blanks at most after its commas.
bool could_be_host_list(std::string_view text) {
  const std::vector<std::string_view> words = words_of(text);
  return lower_case(text).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.-,[] ") ==
             std::string::npos &&
         std::all_of(words.begin(), words.end() - 1,
                     [](std::string_view word) { return word.ends_with(','); });
}

/// A line that is even in part Slurm's must be read or refused, or a slip of the keyboard would lose nodes.
bool is_foreign(std::string_view line, bool is_before_statements) {
  const std::string lower = lower_case(trim(line.substr(0, line.find('#'))));
  const std::string_view word = std::string_view(lower).substr(0, lower.find_first_of(" \t"));
  if (format_of_record(line) == TopologyFormat::slurm ||
      (word.find('=') != std::string_view::npos && !is_before_statements)) {
    return false;
  }
  const bool has_key = std::ranges::any_of(switch_keys, [&](std::string_view key) {
    return word == key || lower.find(std::string(key) + "=") != std::string::npos;
  });
  const bool has_comment = line.find(" #") != std::string_view::npos;
  return (is_shell_prompt(line) && !has_comment) || (!has_key && word != "include");
}

[[noreturn]] void refuse_tail(std::string_view line) {
  throw InputError(
      fmt::format("{} may be the end of a host list that the terminal has wrapped; join it to the line "
                  "above, or remove it",
                  quote(line)));
}

ForeignLines for_each_statement(std::string_view text, const auto& visit) {
  ForeignLines foreign;
  std::string statement;
  int number = 0;
  int last_statement = -1;
  bool ends_in_comma = false;
  // A plain word under a statement, which passes for other text only if no statement follows.
  std::string_view doubtful;
  for (const std::string_view line : pieces_of(text, '\n')) {
    in_context(fmt::format("line {}", ++number), [&] {
      const std::string_view content = trim(line.substr(0, line.find('#')));
      if (statement.empty() && !content.empty() && is_foreign(line, last_statement < 0)) {
        if (last_statement + 1 == number && could_be_host_list(content)) {
          doubtful = content;
          if (ends_in_comma || content.find_first_of("0123456789,]") != std::string_view::npos) {
            refuse_tail(content);
          }
        }
        foreign.add(number, line);
        return;
      }
      statement += content;
      if (statement.ends_with('\\')) {
        statement.pop_back();
      } else if (!statement.empty()) {
        if (!doubtful.empty()) {
          refuse_tail(doubtful);
        }
        visit(read_settings(statement), number);
        ends_in_comma = statement.ends_with(',');
        statement.clear();
        last_statement = number;
      }
    });
  }
  if (!statement.empty()) {
    throw InputError(fmt::format("line {}: the line is continued, but the file ends", number));
  }
  return foreign;
}

void check_listed_cables(std::string_view text) {
  std::size_t cables = 0;
  for_each_statement(text, [&cables](const Settings& settings, int /*line*/) {
    for (const char* key : {"nodes", "switches"}) {
      cables += settings.contains(key) ? count_host_list(settings.at(key)) : 0;
    }
    if (cables > 2 * most_listed_names) {
      throw InputError(fmt::format("the file lists more than {} cables", 2 * most_listed_names));
    }
  });
}

class ConfReader {
 public:
  Inventory read(std::string_view text) {
    check_listed_cables(text);
    for_each_statement(text, [this](const Settings& settings, int line) {
      add_switch(settings, line);
    }).add_note(inventory_.notes);
    join_switches();
    check_descendants();
    if (!childless_.empty()) {
      inventory_.notes.push_back(fmt::format("the switch {}{} lists neither nodes nor switches",
                                             quote(childless_.front()),
                                             childless_.size() > 1 ? ", among others," : ""));
    }
    if (has_link_speed_) {
      inventory_.notes.emplace_back("LinkSpeed has no unit in Slurm, so it is not used");
    }
    return std::move(inventory_);
  }

 private:
  struct Child {
    int parent;
    /// A switch; in `descendants_`, a host list.
    std::string name;
    int line;
  };

  void add_switch(const Settings& settings, int line) {
    if (!settings.contains("switchname")) {
      throw InputError("a line needs SwitchName=");
    }
    const std::string& name = settings.at("switchname");
    const auto index = static_cast<int>(inventory_.switches.size());
    if (!switches_.emplace(name, index).second) {
      throw InputError(fmt::format("the switch {} has a line already", quote(name)));
    }
    inventory_.switches.push_back(name);
    has_link_speed_ = has_link_speed_ || settings.contains("linkspeed");
    if (!settings.contains("nodes") && !settings.contains("switches")) {
      childless_.push_back(name);
    }
    if (settings.contains("level") && settings.contains("nodes") &&
        in_context("Level", [&] { return parse_count(settings.at("level")); }) > 0) {
      descendants_.push_back({index, settings.at("nodes"), line});
    } else {
      attach_nodes(names(settings, "nodes"), index);
    }
    for (std::string& child : names(settings, "switches")) {
      children_.push_back({index, std::move(child), line});
    }
  }

  void attach_nodes(const std::vector<std::string>& nodes, int index) {
    std::set<int> seen;
    for (const std::string& node : nodes) {
      const auto [entry, is_new] = nodes_.emplace(node, static_cast<int>(nodes_.size()));
      if (is_new) {
        inventory_.nodes.push_back(node);
      }
      if (seen.insert(entry->second).second) {
        inventory_.cables.push_back({entry->second, index, true});
      }
    }
  }

  void check_descendants() const {
    for (const Child& list : descendants_) {
      for (const std::string& node : expand_host_list(list.name)) {
        if (!nodes_.contains(node)) {
          throw InputError(fmt::format("line {}: {} is on no switch of level 0; is the output cut off?",
                                       list.line, quote(node)));
        }
      }
    }
  }

  static std::vector<std::string> names(const Settings& settings, const std::string& key) {
    return settings.contains(key) ? expand_host_list(settings.at(key)) : std::vector<std::string>();
  }

  void join_switches() {
    std::set<std::pair<int, int>> joined;
    for (const Child& child : children_) {
      const auto found = switches_.find(child.name);
      if (found == switches_.end() || found->second == child.parent) {
        throw InputError(fmt::format("line {}: the switch {} {}", child.line, quote(child.name),
                                     found == switches_.end() ? "has no line of its own" : "lists itself"));
      }
      if (joined.insert(std::minmax(found->second, child.parent)).second) {
        inventory_.cables.push_back({found->second, child.parent});
      }
    }
    inventory_.counts_cables = joined.empty();
  }

  Inventory inventory_;
  std::unordered_map<std::string, int> nodes_;
  std::map<std::string, int> switches_;
  std::vector<Child> children_;
  std::vector<Child> descendants_;
  std::vector<std::string> childless_;
  bool has_link_speed_ = false;
};

}  // namespace

Inventory read_slurm_topology(std::string_view text) { return ConfReader().read(text); }

}  // namespace hopcast
