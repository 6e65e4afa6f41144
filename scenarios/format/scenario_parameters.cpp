#include "scenarios/format/limits.hpp"
#include "scenarios/format/scenario.hpp"
#include "scenarios/machine/mpi_parameters.hpp"

namespace hopcast {
namespace {

Parameter declare_background_job(BackgroundJob& job) {
  const auto members = [&job]() -> Parameters {
    return {section("workload", "What it does again and again; the keys are those of workload",
                    [&job] { return job.work.parameters(); })
                .required()
                .repeating(),
            value("nodes", job.tenancy.nodes,
                  "Nodes added for it, drawn at random among those of the timed job", {{1, most_ranks}}),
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

Parameters timed_parameters(ChosenWorkload& work) {
  Parameters members = work.parameters();
  members.push_back(
      choice("method", work.method,
             {{"once", "From rest"},
              {"barrier", "Again and again; each rank times itself from when it leaves a barrier"},
              {"loop", "Again and again, back to back"}},
             "How it is timed; benchmarks use the last two"));
  return members;
}

}  // namespace

Parameter declare_scenario(Scenario& scenario) {
  const auto members = [&scenario]() -> Parameters {
    Machine& model = scenario.machine.model;
    return {
        value("version", scenario.version, "The version of this format", {{1, scenario_version}}),
        value("title", scenario.title, "The heading of a report"),
        choice("engine", model.engine,
               {{"native",
                 "Queues short messages at every link, and shares busy links fairly among connections"},
                {"simgrid", "SimGrid's flow model, with max-min fairness"},
                {"packet", "Every packet, with finite buffers, flow control and congestion control"}},
               "How messages share links"),
        value("seed", model.seed, "Fixes every random choice",
              {{0, std::numeric_limits<std::int64_t>::max() - most_repetitions}}),
        value("repetitions", scenario.repetitions,
              "Runs of each point, with the seeds that follow; results give their median and percentiles",
              {{1, most_repetitions}}),
        declare_machine(scenario.machine).required(),
        declare_mpi(scenario.mpi, scenario.library),
        section("workload", "What is timed", [&scenario] { return timed_parameters(scenario.work); })
            .required(),
        list("background", scenario.background, "Jobs that share the fabric with the timed one",
             declare_background_job),
        declare_noise(model.noise),
        declare_uncertainty(scenario.uncertainty),
        declare_prices(scenario.prices),
        declare_calibration(scenario.calibration),
    };
  };
  return section("", "A machine, an MPI library and a workload", members);
}

}  // namespace hopcast
