#include "topologies/routing/router.hpp"

#include <algorithm>
#include <utility>

#include "sim/units/error.hpp"

namespace hopcast {
namespace {

constexpr int most_shortest_candidates = 64;
constexpr int detour_candidates = 4;
/// How many of a regular wiring's other routes to try around a cable that is down, before the graph search.
constexpr int most_retries = 16;

/// Without a cycle there is one path between two switches, and nothing to balance.
bool has_cycle(const SwitchGraph& graph) {
  std::size_t ports = 0;
  for (int at = 0; at < graph.switches(); ++at) {
    ports += graph.ports(at).size();
  }
  return std::cmp_greater(ports / 2, graph.switches() - graph.parts());
}

}  // namespace

void check_routing(const Wiring& wiring, Routing routing) {
  const bool suits_all = routing == Routing::fixed || routing == Routing::ecmp ||
                         routing == Routing::adaptive || routing == Routing::spray;
  const Routing needed = routing == Routing::ugal ? Routing::minimal : routing;
  if (!suits_all && needed != wiring.own_routing()) {
    throw InputError(
        "this routing belongs to another topology; static, ecmp, adaptive and spray suit them all");
  }
}

Router::Router(const Fabric& fabric, Routing routing, std::uint64_t seed, Delay delay)
    : fabric_(fabric),
      wiring_(fabric.wiring()),
      routing_(routing == wiring_.own_routing() ? Routing::fixed : routing),
      regular_(wiring_.own_routing() != Routing::balanced),
      has_one_switch_(regular_ && wiring_.switches() == 1),
      has_one_cable_a_node_(regular_ && wiring_.adapter(wiring_.nodes() - 1, fabric.rails() - 1) ==
                                            static_cast<CableId>(wiring_.nodes() - 1)),
      salt_(RandomStream(seed, "ecmp").next()),
      random_(seed, "adaptive routes"),
      delay_(std::move(delay)),
      searches_(fabric.planes()),
      tables_(fabric.planes()) {
  check_routing(wiring_, routing);
  for (int plane = 0; plane < fabric.planes(); ++plane) {
    if (const SwitchGraph* graph = fabric.graph(plane)) {
      searches_[plane].emplace(*graph);
      if (!regular_ && routing_ == Routing::fixed && has_cycle(*graph)) {
        tables_[plane].emplace(*graph, wiring_.cables());
      }
    }
  }
}

bool Router::works(const Route& path, int plane) const {
  return std::ranges::all_of(path, [&](LinkId link) {
    return fabric_.speed(plane * fabric_.cables_in_plane() + cable_of(link)) > 0;
  });
}

/// Sets `path` to working links between the two switches, and returns the number of such paths.
double Router::candidate(const RouteRequest& request, std::uint64_t digits, Way way, Route& path) {
  const int plane = fabric_.plane_of(request.rail);
  for (int retry = 0; regular_ && retry <= most_retries; ++retry) {
    path.clear();
    Selector selector(digits);
    const int from = port(request.source, request.rail);
    const int to = port(request.destination, request.rail_at_destination());
    way == Way::shortest ? wiring_.path(from, to, selector, path) : wiring_.detour(from, to, selector, path);
    if (!searches_[plane] || works(path, plane)) {
      return selector.paths();
    }
    digits = mix_bits(digits + request.destination + 1);
  }
  path.clear();
  const CableId source = wiring_.adapter(request.source, request.rail);
  const CableId destination = wiring_.adapter(request.destination, request.rail_at_destination());
  Selector selector(digits);
  tables_[plane] ? tables_[plane]->path(source, destination, path)
                 : searches_[plane]->path(source, destination, selector, path);
  return selector.paths();
}

/// Takes the candidate with the least delay over all its links. With detours among them, that is UGAL-G.
double Router::adapt(const RouteRequest& request) {
  const LinkId first_link = forward(fabric_.plane_of(request.rail) * fabric_.cables_in_plane());
  const std::uint64_t digits =
      wiring_.static_digits(port(request.destination, request.rail_at_destination()));
  std::optional<Time> least;
  const auto consider = [&](std::uint64_t tried_digits, Way way) {
    const double paths = candidate(request, tried_digits, way, tried_);
    std::ranges::for_each(tried_, [first_link](LinkId& link) { link += first_link; });
    const Time cost = delay_(tried_);
    if (!least || cost < *least) {
      least = cost;
      std::swap(path_, tried_);
    }
    return paths;
  };
  double paths = consider(digits, Way::shortest);
  for (int turn = 1; turn < std::min<double>(paths, most_shortest_candidates); ++turn) {
    consider(paths <= most_shortest_candidates ? digits + turn : random_.next(), Way::shortest);
  }
  const bool has_detours = wiring_.own_routing() == Routing::minimal && routing_ != Routing::spray;
  for (int turn = 0; has_detours && !path_.empty() && turn < detour_candidates; ++turn) {
    consider(random_.next(), Way::detour);
    ++paths;
  }
  std::ranges::for_each(path_, [first_link](LinkId& link) { link -= first_link; });
  return paths;
}

bool Router::cross_switches(const RouteRequest& request, LinkId first_link, Route& route) {
  const std::uint64_t digits =
      routing_ == Routing::ecmp && !pinned_
          ? mix_bits(mix_bits(request.flow) + salt_)
          : wiring_.static_digits(port(pinned_.value_or(request.destination), request.rail_at_destination()));
  const double paths =
      adapts() && !pinned_ ? adapt(request) : candidate(request, digits, Way::shortest, path_);
  for (const LinkId link : path_) {
    route.push_back(first_link + link);
  }
  return paths > 1;
}

}  // namespace hopcast
