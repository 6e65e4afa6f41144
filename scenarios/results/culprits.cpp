#include "scenarios/results/culprits.hpp"

#include "scenarios/format/scenario.hpp"
#include "scenarios/machine/assembly.hpp"
#include "scenarios/results/simulation.hpp"
#include "topologies/analysis/slow_cables.hpp"

namespace hopcast {
namespace {

constexpr std::size_t most_costly_cables = 10;
constexpr std::size_t most_slow_cables = 40;
constexpr std::size_t most_cables_tried = 5;
/// A smaller part of the time is no cause worth naming.
constexpr double least_cable_share = 0.002;
constexpr double least_window_share = 0.02;

/// Knows a cable by its number in the whole machine.
class CableFinder {
 public:
  explicit CableFinder(const Machine& machine) : links_(machine) {
    for (int site = 0; site < machine.site_count(); ++site) {
      const ClusterLinks& own = links_.of_site(site);
      for (const SlowCable& slow : slow_cables(own.fabric(), usual_rate(machine.cluster(site)))) {
        slow_[cable_of(own.first_link()) + slow.id] = slow.speed;
      }
    }
  }

  /// Each with its rate over that of its peers.
  const std::map<CableId, double>& slow() const { return slow_; }

  CostlyCable describe(CableId cable) const {
    const std::array link{forward(cable)};
    const Link& own = links_[link[0]];
    return {links_.names(link).front(), cable, own.rate.unlimited() ? own.goodput : own.rate,
            slow_.contains(cable) ? std::optional(slow_.at(cable)) : std::nullopt};
  }

  /// Makes the cable so many times as fast. False for a node's bus, whose rate all nodes share.
  bool speed_up(Machine& machine, CableId cable, double factor) const {
    for (int from = 0; from < machine.site_count(); ++from) {
      Site& site = machine.all_sites()[from];
      if (const CableId first = cable_of(links_.of_site(from).first_link());
          cable >= first && cable < first + site.fabric->cables()) {
        site.fabric = std::make_shared<Fabric>(site.fabric->with_faster(cable - first, factor));
        return true;
      }
      if (site.uplink && cable == cable_of(links_.out_of(from))) {
        site.uplink = site.uplink->scaled(factor);
        return true;
      }
      for (int to = 0; to < machine.site_count() && !machine.wide_links.empty(); ++to) {
        if (cable == cable_of(links_.between(from, to))) {
          Rate& rate = machine.wide_links[from * machine.sites.size() + to].bandwidth;
          rate = rate.scaled(factor);
          return true;
        }
      }
    }
    return false;
  }

 private:
  Links links_;
  std::map<CableId, double> slow_;
};

std::vector<Bytes> bytes_on(const PathRecord& record, CableId cable, std::size_t jobs) {
  std::vector<Bytes> all(jobs);
  for (const LinkId link : {forward(cable), backward(cable)}) {
    if (const auto own = record.bytes_by_job.find(link); own != record.bytes_by_job.end()) {
      std::ranges::transform(own->second, all, all.begin(), std::plus());
    }
  }
  return all;
}

}  // namespace

std::vector<CostlyCable> costly_cables(const Scenario& scenario, const Outcome& outcome,
                                       std::span<const PathHop> path, double time_us) {
  std::map<CableId, double> added;
  for (const PathHop& hop : path) {
    added[cable_of(hop.link)] += hop.added.microseconds();
  }
  std::erase_if(added, [time_us](const auto& each) { return each.second < least_cable_share * time_us; });
  // A slow cable off the path may be the next to hold the job up.
  const CableFinder finder(scenario.machine.model);
  for (const auto& [cable, speed] : finder.slow()) {
    if (bytes_on(outcome.path_record, cable, scenario.background.size() + 1).front() > Bytes()) {
      added.try_emplace(cable);
    }
  }
  std::vector<std::pair<CableId, double>> ranked(added.begin(), added.end());
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<CableId, double>::second);

  std::vector<CostlyCable> cables;
  for (const auto& [cable, added_us] : ranked) {
    if (cables.size() >= (finder.slow().contains(cable) ? most_slow_cables : most_costly_cables)) {
      continue;
    }
    CostlyCable& own = cables.emplace_back(finder.describe(cable));
    own.added_us = added_us;
    own.bytes_by_job = bytes_on(outcome.path_record, cable, scenario.background.size() + 1);
    const auto gain_at = [&](double factor) {
      Scenario changed = scenario;
      return cables.size() <= most_cables_tried && finder.speed_up(changed.machine.model, own.cable, factor)
                 ? std::optional(time_us - simulate_job(changed).result.time_us)
                 : std::nullopt;
    };
    own.gain_if_repaired_us = own.speed ? gain_at(1 / *own.speed) : std::nullopt;
    own.gain_if_doubled_us = gain_at(2);
  }
  return cables;
}

std::optional<double> time_if_all_repaired(const Scenario& scenario, std::span<const CostlyCable> cables) {
  if (std::ranges::count_if(cables, [](const CostlyCable& each) { return each.speed.has_value(); }) < 2) {
    return std::nullopt;
  }
  const CableFinder finder(scenario.machine.model);
  Scenario repaired = scenario;
  for (const CostlyCable& each : cables) {
    finder.speed_up(repaired.machine.model, each.cable, 1 / each.speed.value_or(1));
  }
  return simulate_job(repaired).result.time_us;
}

std::vector<LimitingWindow> limiting_windows(const Scenario& scenario, double time_us) {
  std::vector<LimitingWindow> windows;
  for (const bool is_wide : {true, false}) {
    Scenario changed = scenario;
    Machine& machine = changed.machine.model;
    LimitingWindow window{is_wide ? "machine.wan.window" : "machine.tcp_window", LimitingWindow::opened};
    const auto open = [&window](Bytes& size) {
      window.size = std::min(window.size, std::exchange(size, std::max(size, LimitingWindow::opened)));
    };
    for (int from = 0; from < machine.site_count(); ++from) {
      for (int to = 0; is_wide && to < machine.site_count(); ++to) {
        if (from != to) {
          open(machine.wide_links[from * machine.sites.size() + to].window);
        }
      }
      if (Site& site = machine.all_sites()[from]; !is_wide && site.transport == Transport::tcp) {
        open(site.tcp_window);
      }
    }
    window.time_if_opened_us =
        window.size < LimitingWindow::opened ? simulate_job(changed).result.time_us : time_us;
    if (window.time_if_opened_us < (1 - least_window_share) * time_us) {
      windows.push_back(std::move(window));
    }
  }
  return windows;
}

}  // namespace hopcast
