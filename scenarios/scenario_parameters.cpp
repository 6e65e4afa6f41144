#include "scenarios/limits.hpp"
#include "scenarios/scenario.hpp"

namespace hopcast {
namespace {

Parameters mpi_parameters(MpiSettings& mpi) {
  return {
      value("eager_limit", mpi.eager_limit,
            "The longest message that is sent without waiting for its receive"),
      value("shared_memory_eager_limit", mpi.shared_memory_eager_limit,
            "The same through shared memory, where it differs"),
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

Parameter declare_background_job(BackgroundJob& job) {
  const auto members = [&job]() -> Parameters {
    return {section("workload", "What it does again and again; the keys are those of workload",
                    [&job] { return job.work.parameters(); })
                .required()
                .repeating(),
            value("nodes", job.tenancy.nodes, "Nodes added for it, spread among those of the timed job",
                  {{1, most_ranks}}),
            declare_hosts(job.tenancy.hosts,
                          "Its nodes by name. With neither key it shares the timed job's nodes"),
            value("ranks_per_node", job.tenancy.ranks_per_node, "Its ranks on each node", {{1, most_ranks}}),
            value("lead", job.lead, "How long before the timed job it starts"),
            value("pause", job.pause, "After each round")};
  };
  return section("", "A job that is not timed", members, [](const Given& given) {
    if (given("nodes") && given("hosts")) {
      throw InputError(R"(give "nodes" or "hosts", not both)");
    }
  });
}

}  // namespace

Parameter declare_scenario(Scenario& scenario) {
  const auto members = [&scenario]() -> Parameters {
    Machine& model = scenario.machine.model;
    return {
        value("version", scenario.version, "The version of this format", {{1, scenario_version}}),
        choice("engine", model.engine,
               {{"native", "Queues messages at every link, cut-through"},
                {"simgrid", "SimGrid's flow model, with max-min fairness"}},
               "How messages share links"),
        value("seed", model.seed, "Fixes every random choice",
              {{0, std::numeric_limits<std::int64_t>::max() - most_repetitions}}),
        value("repetitions", scenario.repetitions,
              "Runs of each point, with the seeds that follow; results give their median and percentiles",
              {{1, most_repetitions}}),
        declare_machine(scenario.machine).required(),
        section("mpi", "The MPI library", [&scenario] { return mpi_parameters(scenario.mpi); }),
        section("workload", "What is timed", [&scenario] { return scenario.work.parameters(); }).required(),
        list("background", scenario.background, "Jobs that share the fabric with the timed one",
             declare_background_job),
        declare_noise(model.noise),
    };
  };
  return section("", "A machine, an MPI library and a workload", members);
}

}  // namespace hopcast
