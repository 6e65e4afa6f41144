#include "scenarios/format/limits.hpp"
#include "scenarios/machine/mpi_parameters.hpp"
#include "scenarios/machine/settings.hpp"

namespace hopcast {
namespace {

Parameter declare_site(SiteSettings& site) {
  const auto members = [&site] {
    Parameters all{
        value("name", site.name, "By default site0, site1 and so on"),
        value("nodes", site.nodes, "By default an even share of what the other sites leave of machine.nodes",
              {{1, most_ranks}}),
        section("mpi", "The eager limits of this site's transports", [&site] {
          return eager_parameters(site.limits.network, site.limits.shared_memory, site.limits.fragment);
        })};
    for (Parameter& member : cluster_parameters(site, site.model)) {
      member.help = "As for the machine";
      all.push_back(std::move(member).repeating());
    }
    return all;
  };
  return section("", "A site", members, [&site](const Given& given) { settle_cluster(site.model, given); });
}

Parameter declare_wide_link(WanSettings& link) {
  return section("", "The links between some sites", [&link]() -> Parameters {
    return {value("from", link.from, "A site's name or number; by default any"),
            value("to", link.to, "The same. The way back is alike, unless it has an entry of its own"),
            value("latency", link.latency, "One way: half of a ping", {{Time(), seconds(3600)}}),
            value("bandwidth", link.bandwidth, "For payload, in each direction"),
            value("window", link.window, "What one TCP stream has unacknowledged; 4MiB by default",
                  {{kibibytes(1), gibibytes(1)}}),
            value("streams", link.streams, "Between two ranks, each with its own window; 1 by default",
                  {{1, 1024}}),
            value("buffer", link.buffer, "What its router holds; by default the data of a round trip",
                  {{kibibytes(2), gibibytes(1)}}),
            value("initial_window", link.initial_window,
                  "For the packet engine: the congestion window of a new stream; by default 10 segments",
                  {{Bytes(1), gibibytes(1)}})};
  });
}

}  // namespace

Parameter declare_sites(MachineSettings& machine) {
  return list("sites", machine.sites,
              "Clusters that machine.wan joins: a count of like ones, or each one's own keys", declare_site)
      .or_count(value("", machine.site_count, "Sites that divide the nodes evenly", {{1, most_sites}}));
}

Parameter declare_wan(std::vector<WanSettings>& wan) {
  return list("wan", wan,
              "The links between sites. An entry that names more sites overrides one that names fewer",
              declare_wide_link);
}

}  // namespace hopcast
