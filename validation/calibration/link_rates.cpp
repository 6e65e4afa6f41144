#include "validation/calibration/link_rates.hpp"

#include <fmt/format.h>

#include <cmath>

#include "sim/units/percentile.hpp"
#include "sim/units/units.hpp"

namespace hopcast {
namespace {

/// The highest one-way rate measured between two nodes, in bytes a second, by one pair or by several.
/// A shaper's `burst` takes no time, and does not count.
double peak_rate(std::span<const Measurement> measurements, Bytes burst, bool lone) {
  std::vector<double> rates{0, 0};
  for (const Measurement& m : measurements) {
    const std::int64_t pairs = m.count("pairs", 1);
    const bool streams = m.traits().times_bandwidth;
    if (m.nodes == 2 && (pairs == 1) == lone && (streams || (m.traits().times_latency && lone)) &&
        m.statistic != Statistic::min) {
      rates.push_back(
          (static_cast<double>(m.size.count()) * static_cast<double>(streams ? pairs * m.window() : 1) -
           static_cast<double>(burst.count())) /
          m.time_us * 1e6);
    }
  }
  std::ranges::sort(rates);
  return rates[rates.size() - 2];  // the highest may be an outlier
}

/// The ping-pongs of one pair between two nodes, the shortest first. There are none unless they reach 64 KiB.
std::vector<Measurement> lone_ping_pongs(std::span<const Measurement> measurements) {
  std::vector<Measurement> found;
  std::ranges::copy_if(measurements, std::back_inserter(found), [](const Measurement& m) {
    return m.nodes == 2 && m.traits().times_latency && m.count("pairs", 1) == 1 &&
           m.statistic != Statistic::min;
  });
  std::ranges::stable_sort(found, {}, &Measurement::size);
  return !found.empty() && found.back().size >= kibibytes(64) ? found : std::vector<Measurement>();
}

double bytes_on(const Wire& link, Bytes size) {
  return static_cast<double>((size + link.header * size.in_whole(link.mtu)).count());
}

/// No core is as slow as 1 Gb/s, so such a pace is the cable's. A fit would take it for the cores'.
void admit_slow_cable(Setup& setup, const Measurement& longest, std::vector<std::string>& notes) {
  const Wire link = setup.bare().machine.model.link;
  const double rate = bytes_on(link, longest.size) / longest.time_us * 1e6;
  if (link.rate && rate < std::min(link.rate->bytes_per_second() / 2, 1e9 / 8)) {
    const std::string text = fmt::format("{:.3g}Mb/s", rate * 8 / 1e6);
    setup.set("machine.link.rate", text);
    notes.push_back(fmt::format(
        "the longest ping-pong is far slower than the preset's link, so machine.link.rate is taken to be {}",
        text));
  }
}

/// Messages that outrun the cable by a constant number of bytes show a token bucket.
void admit_shaper(Setup& setup, std::span<const Measurement> ping_pongs, std::vector<std::string>& notes) {
  const Machine machine = setup.bare().machine.model;
  const auto gain = [&](const Measurement& m) {
    return bytes_on(machine.link, m.size) -
           machine.link.rate->bytes_per_second() * (m.time_us - ping_pongs.front().time_us) / 1e6;
  };
  if (!machine.link.rate || machine.rails > 1 || machine.transport != Transport::tcp ||
      std::abs(gain(ping_pongs.back())) > static_cast<double>(ping_pongs.back().size.count()) / 8) {
    return;
  }
  std::vector<double> gains{0};
  for (const Measurement& m : ping_pongs) {
    if (m.size >= kibibytes(8) && m.size <= kibibytes(64)) {
      gains.push_back(gain(m));
    }
  }
  if (const Bytes burst(std::llround(median(gains))); burst > machine.link.mtu) {
    setup.set("machine.link.burst", to_string(burst));
    notes.push_back(fmt::format(
        "messages outrun the cable, as behind a token bucket, so machine.link.burst is taken to be {}",
        to_string(burst)));
  }
}

}  // namespace

void admit_rates(Setup& setup, const Setup& known, std::span<const Measurement> measurements,
                 std::vector<std::string>& notes) {
  if (const std::vector<Measurement> ping_pongs = lone_ping_pongs(measurements); !ping_pongs.empty()) {
    if (!known.gives("machine.link.rate") && !known.gives("machine.loggp.G")) {
      admit_slow_cable(setup, ping_pongs.back(), notes);
    }
    if (!known.gives("machine.link.burst")) {
      admit_shaper(setup, ping_pongs, notes);
    }
  }
  const Scenario bare = setup.bare();
  const Machine& machine = bare.machine.model;
  const double lone = peak_rate(measurements, machine.link.burst, true);
  const double several = peak_rate(measurements, machine.link.burst, false);
  const bool has_long = std::ranges::any_of(measurements, [](const Measurement& m) {
    return m.nodes == 2 && m.count("pairs", 1) == 1 && m.is_between_pairs() && m.size >= mebibytes(1);
  });
  int rails = bare.machine.rails.value_or(1);
  if (!bare.machine.rails && machine.rail_speeds.empty() && machine.transport == Transport::rdma &&
      has_long && lone > 0 && several > 1.6 * lone) {
    rails = static_cast<int>(std::min(std::round(several / lone), 16.0));
    setup.set("machine.rails", std::to_string(rails));
    notes.push_back(fmt::format("several pairs reach {} and one pair {}, so a node is taken to have {} rails",
                                readable_bandwidth(several), readable_bandwidth(lone), rails));
  }
  if (const double peak = std::max(lone, several);
      machine.link.rate && peak > 1.05 * rails * machine.link.rate->bytes_per_second()) {
    const bool is_users = known.gives("machine.link.rate");
    notes.push_back(fmt::format("{} was measured, more than machine.link.rate and machine.rails allow; {}",
                                readable_bandwidth(peak),
                                is_users ? "no fit can reach it" : "G now sets the pace of every cable"));
    if (!is_users) {
      setup.set("machine.link", "null");
      setup.set("machine.loggp.G", fmt::format("{:.4g}GB/s", peak / rails / 1e9));
    }
  }
}

}  // namespace hopcast
