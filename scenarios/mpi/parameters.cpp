#include "scenarios/mpi/parameters.hpp"

#include "scenarios/format/json.hpp"
#include "scenarios/limits.hpp"

namespace hopcast {
namespace {

Parameters forced_algorithms(CollectiveSettings& settings) {
  Parameters members;
  for (std::size_t index = 0; index < settings.algorithms.size(); ++index) {
    const auto operation = static_cast<Collective>(index);
    members.push_back(choice(canonical_key(name_of(operation)), settings.algorithms.at(index),
                             algorithm_choices(operation), "In place of the library's choice"));
  }
  return members;
}

Parameters mpi_parameters(MpiSettings& mpi, std::string& library) {
  return {
      choice("library", library, library_choices(), "Whose rules choose the algorithms of collectives"),
      section("algorithms", "Forced algorithms, wherever their operation runs",
              [&mpi] { return forced_algorithms(mpi.collectives); }),
      declare_rules(mpi.collectives.rules),
      value("eager_limit", mpi.eager_limit,
            "The longest message that is sent without waiting for its receive"),
      value("shared_memory_eager_limit", mpi.shared_memory_eager_limit,
            "The same through shared memory, where it differs"),
      value("eager_fragment", mpi.eager_fragment,
            "A longer eager message between nodes goes in pieces, whose copies overlap the wire",
            {{Bytes(64), largest_message}}),
      choice("rendezvous", mpi.rendezvous,
             {{"read", "RTS, RDMA read, FIN"}, {"copy", "RTS, CTS, then fragments that both cores copy"}},
             "The protocol of longer messages"),
      value("fragment", mpi.fragment, "Of a copy rendezvous", {{kibibytes(1), largest_message}}),
      choice("progress", mpi.progress,
             {{"polling", "Only inside a wait or a test"},
              {"offload", "At once: the NIC matches, and runs the rendezvous"}},
             "When a rank sees what arrives"),
      choice("striping", mpi.striping,
             {{striping_names[0], "Everything on rail 0"},
              {striping_names[1], "Each rank of a node has its own rail, in turn"},
              {striping_names[2], "Each message takes the sender's next rail"},
              {striping_names[3], "A long message is split equally"},
              {striping_names[4], "A long message is split by the rails' bandwidths"},
              {striping_names[5], "A long message goes in stripes, each on the rail that is free first"}},
             "How messages use several rails"),
      value("striping_threshold", mpi.striping_threshold, "The shortest message that is split"),
  };
}

}  // namespace

std::vector<Choice> algorithm_choices(Collective operation) {
  std::vector<Choice> choices{{"default", "The library's choice"}};
  for (const Algorithm& algorithm : algorithms(operation)) {
    std::string help(algorithm.summary);
    if (const std::vector<std::string_view> keys = algorithm.takes.not_among({}); !keys.empty()) {
      help += fmt::format(". Takes {}", fmt::join(keys, ", "));
    }
    if (algorithm.needs.holds != nullptr) {
      help += fmt::format(". Needs {}; otherwise {}", algorithm.needs.text, algorithm.needs.fallback);
    }
    choices.push_back({std::string(algorithm.name), help});
  }
  return choices;
}

Parameter declare_mpi(MpiSettings& mpi, std::string& library) {
  return section("mpi", "The MPI library", [&mpi, &library] { return mpi_parameters(mpi, library); });
}

}  // namespace hopcast
