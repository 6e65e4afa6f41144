#include "scenarios/machine/mpi_parameters.hpp"

#include <fmt/ranges.h>

#include "scenarios/format/json.hpp"
#include "scenarios/format/limits.hpp"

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

Parameters thread_parameters(ProgressThread& thread) {
  return {
      value("wake_up", thread.wake_up, "From an arrival until the sleeping thread runs"),
      value("share", thread.share, "Its share of the rank's core while both have work", {{0.01, 1.0}}),
      value("own_core", thread.own_core, "It has a core to itself, and takes nothing from the computation")};
}

Parameter declare_adaptation(Adaptation& rule) {
  const auto members = [&rule]() -> Parameters {
    return {
        value("window", rule.window, "How many of an envelope's last RTRs count",
              {{1, Adaptation::longest_window}}),
        value("stop_below", rule.stop_below, "It stops when a smaller share of them was used", {{0.0, 1.0}}),
        value("resume_from", rule.resume_from, "It resumes when this share would have been", {{0.0, 1.0}})};
  };
  return section(
      "adaptation", "When an adaptive rendezvous speculates", members, [&rule](const Given& /*given*/) {
        if (rule.resume_from < rule.stop_below) {
          throw InputError(
              fmt::format("resume_from ({}) is below stop_below ({})", rule.resume_from, rule.stop_below));
        }
      });
}

Parameters mpi_parameters(MpiSettings& mpi, std::string& library) {
  const Parameters eager =
      eager_parameters(mpi.eager_limit, mpi.shared_memory_eager_limit, mpi.eager_fragment);
  return {
      choice("library", library, library_choices(), "Whose rules choose the algorithms of collectives"),
      section("algorithms", "Forced algorithms, wherever their operation runs",
              [&mpi] { return forced_algorithms(mpi.collectives); }),
      declare_rules(mpi.collectives.rules),
      declare_corrections(mpi.collectives.corrections),
      eager[0],
      eager[1],
      eager[2],
      value("nonblocking_eager_limit", mpi.nonblocking_eager_limit,
            "A lower limit for MPI_Isend and one-sided operations, as UCX has; no eager message is then "
            "split over rails"),
      value("match_time", mpi.match_time,
            "For each posted receive or unexpected message that a search passes over"),
      value("wan_eager_limit", mpi.wan_eager_limit,
            "The eager limit between sites; by default there is none"),
      value("send_buffer", mpi.send_buffer,
            "With RDMA, an eager send waits while more than this, or 256 messages, of its rank are "
            "unacknowledged",
            {{kibibytes(1), largest_message}}),
      choice("rendezvous", mpi.rendezvous,
             {{"read", "RTS, RDMA read, FIN"},
              {"write", "RTS, CTS, RDMA write, FIN"},
              {"speculative", "An early receiver sends an RTR, and the sender writes; otherwise as read"},
              {"adaptive", "Speculative, but only where RTRs are used"},
              {"copy", "RTS, CTS, then fragments that both cores copy"}},
             "The protocol of longer messages"),
      declare_adaptation(mpi.adaptation),
      value("fragment", mpi.fragment, "Of a copy rendezvous, and of one-sided operations by messages",
            {{kibibytes(1), largest_message}}),
      choice(
          "exchanges", mpi.exchanges,
          {{"together", "Both directions at once, as if the ranks were exactly in step"},
           {"in-turn", "Where the sender is the later rank, the CTS waits behind the receiver's own data"}},
          "How a rank sends one long message by TCP while it receives another"),
      choice("progress", mpi.progress,
             {{"polling", "Only inside a wait or a test"},
              {"thread", "When a progress thread has woken"},
              {"offload", "At once: the NIC matches, and runs the rendezvous"}},
             "When a rank sees what arrives"),
      section("progress_thread", "With progress at thread", [&mpi] { return thread_parameters(mpi.thread); }),
      value("poll_on_post", mpi.poll_on_post,
            "Posting a send or a receive polls once; by default only under speculation"),
      choice("one_sided", mpi.one_sided,
             {{"immediate", "In the call; synchronisation has messages of its own"},
              {"deferred", "When the epoch closes, with synchronisation carried on the last"},
              {"batched", "As deferred, but short ones share a message, which leaves when it is full"}},
             "When one-sided operations are issued"),
      choice("one_sided_transport", mpi.one_sided_transport,
             {{"rdma", "RDMA where the network has it, and the origin's own copy within a node"},
              {"messages", "Messages that need the target's progress"}},
             "What carries one-sided operations"),
      choice("striping", mpi.striping,
             {{striping_names[0], "Everything on rail 0"},
              {striping_names[1], "Each rank of a node has its own rail, in turn"},
              {striping_names[2], "Each message takes the sender's next rail"},
              {striping_names[3], "A long message is split equally"},
              {striping_names[4], "A long message is split by the rails' bandwidths"},
              {striping_names[5], "A long message goes in stripes, each on the rail that is free first"}},
             "How messages use several rails"),
      value("striping_threshold", mpi.striping_threshold, "The shortest message that is split"),
      choice("rail_rule", mpi.rail_rule,
             {{"mvapich", "A message that is not split takes its sender's rail"},
              {"open-mpi", "As Open MPI's ob1: on two rails, all eager messages take the slower"}},
             "The details of the policies that split messages"),
      declare_nccl(mpi.nccl),
  };
}

}  // namespace

Parameters eager_parameters(Bytes& limit, std::optional<Bytes>& in_node, std::optional<Bytes>& fragment) {
  return {value("eager_limit", limit, "The longest message that is sent without waiting for its receive"),
          value("shared_memory_eager_limit", in_node, "The same through shared memory, where it differs"),
          value("eager_fragment", fragment,
                "A longer eager message between nodes goes in pieces, whose copies overlap the wire",
                {{Bytes(64), largest_message}})};
}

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
