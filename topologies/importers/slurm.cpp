// The format is that of topology.conf(5).

#include <fmt/format.h>

#include <map>
#include <set>

#include "sim/units/error.hpp"
#include "sim/units/text.hpp"
#include "topologies/importers/host_list.hpp"
#include "topologies/importers/importers.hpp"

namespace hopcast {
namespace {

using Settings = std::map<std::string, std::string>;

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
    if (equals == std::string_view::npos ||
        (key != "switchname" && key != "nodes" && key != "switches" && key != "linkspeed")) {
      throw InputError(
          fmt::format("expected SwitchName=, Nodes=, Switches= or LinkSpeed=, found {}", quote(rest)));
    }
    rest = trim(rest.substr(equals + 1));
    const bool quoted = rest.starts_with('"');
    rest.remove_prefix(quoted ? 1 : 0);
    const std::string_view value = rest.substr(0, rest.find_first_of(quoted ? "\"" : " \t"));
    if (value.empty() || value.find('=') != std::string_view::npos || !settings.emplace(key, value).second) {
      throw InputError(fmt::format("{} is empty, or given twice", quote(key)));
    }
    rest.remove_prefix(std::min(value.size() + 1, rest.size()));
  }
  return settings;
}

void for_each_statement(std::string_view text, const auto& visit) {
  std::string statement;
  int number = 0;
  for (const std::string_view line : pieces_of(text, '\n')) {
    ++number;
    statement += trim(line.substr(0, line.find('#')));
    if (statement.ends_with('\\')) {
      statement.pop_back();
    } else if (!statement.empty()) {
      in_context(fmt::format("line {}", number), [&] { visit(read_settings(statement), number); });
      statement.clear();
    }
  }
  if (!statement.empty()) {
    throw InputError(fmt::format("line {}: the line is continued, but the file ends", number));
  }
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
    for_each_statement(text, [this](const Settings& settings, int line) { add_switch(settings, line); });
    join_switches();
    if (has_link_speed_) {
      inventory_.notes.emplace_back("LinkSpeed has no unit in Slurm, so it is not used");
    }
    return std::move(inventory_);
  }

 private:
  struct Child {
    int parent;
    std::string name;
    int line;
  };

  void add_switch(const Settings& settings, int line) {
    if (!settings.contains("switchname") || (!settings.contains("nodes") && !settings.contains("switches"))) {
      throw InputError("a line needs SwitchName=, and Nodes= or Switches=");
    }
    const std::string& name = settings.at("switchname");
    const auto index = static_cast<int>(inventory_.switches.size());
    if (!switches_.emplace(name, index).second) {
      throw InputError(fmt::format("the switch {} has a line already", quote(name)));
    }
    inventory_.switches.push_back(name);
    has_link_speed_ = has_link_speed_ || settings.contains("linkspeed");
    std::set<std::string> seen;
    for (const std::string& node : names(settings, "nodes")) {
      const auto [entry, is_new] = nodes_.emplace(node, static_cast<int>(nodes_.size()));
      if (is_new) {
        inventory_.nodes.push_back(node);
      }
      if (seen.insert(node).second) {
        inventory_.cables.push_back({entry->second, index, true});
      }
    }
    for (std::string& child : names(settings, "switches")) {
      children_.push_back({index, std::move(child), line});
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
  std::map<std::string, int> nodes_;
  std::map<std::string, int> switches_;
  std::vector<Child> children_;
  bool has_link_speed_ = false;
};

}  // namespace

Inventory read_slurm_topology(std::string_view text) { return ConfReader().read(text); }

}  // namespace hopcast
