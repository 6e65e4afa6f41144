#include "scenarios/machine/sites.hpp"

#include <map>

#include "sim/units/text.hpp"

namespace hopcast {
namespace {

constexpr int any_site = -1;
/// The entries of `machine.wan`, by the pair of sites that each names.
using Entries = std::map<std::pair<int, int>, const WanSettings*>;

void add_site(Machine& machine, const std::optional<std::string>& name, const ClusterSettings& settings,
              const Cluster& cluster) {
  Site site{cluster, name.value_or(fmt::format("site{}", machine.sites.size()))};
  if (trim(site.name).empty() || site.name.find_first_of("/,[]") != std::string::npos) {
    throw InputError(fmt::format("the name {} is empty, or has one of / , [ ]", quote(site.name)));
  }
  if (std::ranges::any_of(machine.sites,
                          [&](const Site& other) { return same_name(other.name, site.name); })) {
    throw InputError(fmt::format("two sites are called {}", quote(site.name)));
  }
  site.first_node = machine.sites.empty() ? 0 : machine.sites.back().first_node + machine.sites.back().nodes;
  site.uplink = settings.uplink;
  if (settings.gateway) {
    const Directory::Entry entry = Directory(site.fabric->wiring()).find(*settings.gateway);
    if (!entry.is_node) {
      throw InputError(
          fmt::format("the gateway {} is a switch; name a node on it", quote(*settings.gateway)));
    }
    site.gateway = entry.index;
  }
  machine.sites.push_back(std::move(site));
}

Entries entries_of(const MachineSettings& machine) {
  Entries entries;
  for (const WanSettings& entry : machine.wan) {
    in_context(fmt::format("machine.wan[{}]", entries.size()), [&] {
      const auto site = [&](const std::optional<std::string>& name) {
        return name ? find_site(machine.model, *name) : any_site;
      };
      const std::pair ends(site(entry.from), site(entry.to));
      if (ends.first != any_site && ends.first == ends.second) {
        throw InputError("from and to are the same site");
      }
      if (!entries.emplace(ends, &entry).second) {
        throw InputError("an earlier entry is for the same sites");
      }
    });
  }
  return entries;
}

WideLink link_between(const Machine& machine, const Entries& entries, int from, int to) {
  // The nearest match first.
  const std::array<std::pair<int, int>, 7> matches{{{from, to},
                                                    {to, from},
                                                    {from, any_site},
                                                    {any_site, to},
                                                    {to, any_site},
                                                    {any_site, from},
                                                    {any_site, any_site}}};
  const auto given = [&]<class T>(std::optional<T> WanSettings::* key) {
    for (const std::pair<int, int>& ends : matches) {
      if (const auto entry = entries.find(ends); entry != entries.end() && entry->second->*key) {
        return entry->second->*key;
      }
    }
    return std::optional<T>();
  };
  const std::optional<Time> latency = given(&WanSettings::latency);
  const std::optional<Rate> bandwidth = given(&WanSettings::bandwidth);
  if (!latency || !bandwidth) {
    throw InputError(fmt::format(R"(machine.wan gives no "{}" between {} and {})",
                                 latency ? "bandwidth" : "latency", quote(machine.sites[from].name),
                                 quote(machine.sites[to].name)));
  }
  return {*latency, *bandwidth,
          given(&WanSettings::window).value_or(WideLink().window) * given(&WanSettings::streams).value_or(1)};
}

}  // namespace

int find_site(const Machine& machine, const std::string& name) {
  std::vector<std::string> names;
  for (const Site& site : machine.sites) {
    if (same_name(site.name, name)) {
      return static_cast<int>(names.size());
    }
    names.push_back(site.name);
  }
  for (int number = 0; number < machine.site_count(); ++number) {
    if (name == std::to_string(number)) {
      return number;
    }
  }
  throw InputError(
      fmt::format("there is no site {}; the nearest name is {}", quote(name), quote(nearest(name, names))));
}

void join_sites(MachineSettings& machine, std::vector<std::string>& notes) {
  Machine& model = machine.model;
  if (!machine.has_sites()) {
    if (!machine.wan.empty() || machine.uplink || machine.gateway) {
      notes.emplace_back("there is no machine.sites, so machine.wan, uplink and gateway have no effect");
    }
    return;
  }
  for (int site = 0; site < machine.site_count.value_or(0); ++site) {
    in_context("machine", [&] { add_site(model, std::nullopt, machine, model); });
  }
  for (const SiteSettings& site : machine.sites) {
    in_context(fmt::format("machine.sites[{}]", model.sites.size()),
               [&] { add_site(model, site.name, site, site.model); });
  }
  model.nodes = model.sites.back().first_node + model.sites.back().nodes;
  const Entries entries = entries_of(machine);
  for (int from = 0; from < model.site_count(); ++from) {
    for (int to = 0; to < model.site_count(); ++to) {
      model.wide_links.push_back(from == to ? WideLink() : link_between(model, entries, from, to));
    }
  }
}

}  // namespace hopcast
