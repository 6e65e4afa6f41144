#include "scenarios/results/path_picture.hpp"

#include "scenarios/format/scenario.hpp"
#include "scenarios/results/simulation.hpp"

namespace hopcast {
namespace {

constexpr std::size_t most_lanes = 24;
constexpr std::size_t most_drawn_hops = 4000;

std::vector<RankId> ranks_to_draw(std::span<const PathHop> path, RankId last, int ranks) {
  std::map<RankId, Time> visits{{last, Time::max() / 2}};
  for (const PathHop& hop : path) {
    visits[hop.source] += hop.end - hop.start;
    visits[hop.destination] += hop.end - hop.start;
  }
  std::erase_if(visits, [ranks](const auto& each) { return each.first >= ranks; });
  for (RankId rank = 0; rank < ranks && visits.size() < most_lanes; ++rank) {
    visits.try_emplace(rank);
  }
  std::vector<RankId> chosen;
  std::ranges::transform(visits, std::back_inserter(chosen), [](const auto& each) { return each.first; });
  std::ranges::stable_sort(chosen, std::greater(), [&visits](RankId rank) { return visits[rank]; });
  chosen.resize(std::min(chosen.size(), most_lanes));
  std::ranges::sort(chosen);
  return chosen;
}

/// `from` and `to` count bins.
void add_to_bins(std::vector<double>& bins, double from, double to) {
  for (int bin = std::max(static_cast<int>(from), 0); bin < PathPicture::bins && bin < to; ++bin) {
    bins[bin] = std::min(bins[bin] + std::min(to, bin + 1.0) - std::max(from, 1.0 * bin), 1.0);
  }
}

}  // namespace

PathPicture path_picture(const Scenario& scenario, const Outcome& outcome, std::span<const PathHop> path,
                         RankId rank) {
  PathPicture picture{.end = outcome.duration};
  for (const BackgroundJob& job : scenario.background) {
    picture.start = std::max(picture.start, job.lead);
  }
  for (const PathHop& hop : path) {
    PathHop* last = picture.hops.empty() ? nullptr : &picture.hops.back();
    if (last != nullptr && last->source == hop.source && last->destination == hop.destination &&
        last->end >= hop.start) {
      last->end = hop.end;
    } else if (picture.hops.size() < most_drawn_hops) {
      picture.hops.push_back(hop);
    }
  }
  const TimelineScope scope{ranks_to_draw(path, rank, scenario.ranks)};
  for (const RankId each : scope.ranks) {
    picture.lanes.push_back(
        {each, std::vector<double>(PathPicture::bins), std::vector<double>(PathPicture::bins)});
  }
  const auto bin_of = [&](Time time) {
    return (time - picture.start) / (picture.end - picture.start) * PathPicture::bins;
  };
  try {
    const Timeline timeline = simulate_job(scenario, {.timeline = scope}).outcome.timeline;
    for (const Timeline::Work& work : timeline.work) {
      PathPicture::Lane& lane =
          picture.lanes[std::ranges::lower_bound(scope.ranks, work.rank) - scope.ranks.begin()];
      add_to_bins(work.cause == Cause::computation ? lane.computing : lane.in_library, bin_of(work.start),
                  bin_of(work.end));
    }
  } catch (const InputError&) {  // the timeline is too long
    picture.lanes.clear();
  }
  return picture;
}

}  // namespace hopcast
