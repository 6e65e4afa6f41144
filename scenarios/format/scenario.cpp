#include "scenarios/format/scenario.hpp"

#include "models/packets/limits.hpp"
#include "scenarios/format/limits.hpp"
#include "scenarios/machine/assembly.hpp"
#include "scenarios/machine/mpi_parameters.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

/// Gives the scenario NCCL's settings if and only if that is its library, and checks that each rank has a
/// GPU.
void settle_gpus(Scenario& scenario) {
  const Machine& machine = scenario.machine.model;
  std::optional<NcclSettings>& nccl = scenario.mpi.nccl;
  if (scenario.library != "nccl") {
    if (std::exchange(nccl, std::nullopt)) {
      scenario.notes.push_back(fmt::format("mpi.library is {}, so mpi.nccl has no effect", scenario.library));
    }
    if (machine.cluster(0).node.gpu) {
      scenario.notes.push_back(fmt::format(
          "mpi.library is {}, so the buffers are in the hosts' memory; only nccl uses the GPUs' links",
          scenario.library));
    }
    return;
  }
  nccl = nccl.value_or(NcclSettings());
  for (const Site& site : machine.all_sites()) {
    if (!site.node.gpu) {
      throw InputError(
          fmt::format("mpi.library: nccl needs GPUs{}; give machine.node.gpu, or a preset such as dgx-h100",
                      site.name.empty() ? "" : ", and the site " + quote(site.name) + " has none"));
    }
  }
  if (machine.has(Transport::tcp)) {
    scenario.notes.emplace_back(
        "over TCP, NCCL's proxies copy at machine.loggp.o and O, which must be those of TCP; no measurement "
        "has checked this");
  }
  if (machine.noise.jitter || machine.noise.stragglers) {
    scenario.notes.emplace_back(
        "under NCCL, noise slows only computation, and neither the kernels that communicate nor their "
        "proxies");
  }
  for (RankId rank = 0; rank < machine.ranks(); ++rank) {
    if (const Gpu& gpu = *machine.cluster_of(rank).node.gpu; machine.slot_of(rank) >= gpu.per_node) {
      throw InputError(
          fmt::format("machine: each rank needs a GPU, and {} has more ranks than its {}; lower "
                      "ranks_per_node, or raise node.gpu.per_node. Background jobs need GPUs too",
                      machine.node_name(machine.node_of(rank)), counted(gpu.per_node, "GPU")));
    }
  }
}

/// Adds a note for each setting that has no effect, or a surprising one.
void note_surprises(Scenario& scenario, const WorkloadRequirements& needs) {
  const Machine& machine = scenario.machine.model;
  const MpiSettings& mpi = scenario.mpi;
  const auto note_if = [&scenario](bool condition, std::string text) {
    if (condition) {
      scenario.notes.push_back(std::move(text));
    }
  };
  const auto some_cluster = [&machine](const auto& holds) {
    return std::ranges::any_of(machine.all_sites(), holds);
  };
  note_if(!machine.has(Transport::tcp) && mpi.uses_rdma(machine) &&
              (some_cluster([](const Cluster& c) { return c.tcp_window != Cluster().tcp_window; }) ||
               (mpi.fragment != MpiSettings().fragment && !mpi.wan_eager_limit)),
          fmt::format("machine.tcp_window and mpi.fragment have no effect on a rendezvous by RDMA{}",
                      machine.names_sites() ? "; the window between sites is machine.wan.window" : ""));
  note_if(some_cluster([](const Cluster& c) { return c.node.registration.has_value(); }) &&
              !mpi.uses_rdma(machine),
          "only RDMA registers memory, so machine.node.registration has no effect");
  note_if(some_cluster([](const Cluster& c) {
            return c.node.registration && c.node.registration->warm && !c.node.registration->cache;
          }),
          "machine.node.registration costs nothing unless warm is false or its cache is limited");
  note_if(some_cluster([](const Cluster& c) { return c.node.cache_bandwidth && !c.node.memory_bandwidth; }),
          "machine.node.cache_bandwidth has no effect without machine.node.memory_bandwidth");
  note_if(scenario.work.type == "overlap" && scenario.work.method != Method::once,
          "under this workload.method, overlap times only its own calls with the given lead and compute, and "
          "finds no overlap");
  note_if(mpi.wan_eager_limit && !machine.names_sites(),
          "there is no machine.sites, so mpi.wan_eager_limit has no effect");
  note_if(needs.rails > 1 && mpi.striping != StripingKind::none,
          "the trace names each send's nic, so mpi.striping has no effect");
  note_if(mpi.rendezvous != RendezvousKind::copy && !mpi.uses_rdma(machine),
          "TCP has no RDMA, so the rendezvous is copy");
  note_if(mpi.rendezvous != RendezvousKind::adaptive && mpi.adaptation != Adaptation(),
          "mpi.adaptation has no effect unless mpi.rendezvous is adaptive");
  note_if(machine.nodes == 1 && machine.node.shared_memory && mpi.rendezvous != RendezvousKind::read &&
              mpi.rendezvous != RendezvousKind::copy,
          "within a node the receiver copies, so mpi.rendezvous has no effect");
  note_if(mpi.progress != ProgressKind::thread && mpi.thread != ProgressThread(),
          "mpi.progress_thread has no effect unless mpi.progress is thread");
  note_if(mpi.thread.own_core && mpi.thread.share != ProgressThread().share,
          "a thread with its own core shares none, so mpi.progress_thread.share has no effect");
  note_if(mpi.progress == ProgressKind::offload && !mpi.uses_rdma(machine),
          "a NIC cannot run a copy rendezvous, so progress is polling");
  note_if(machine.engine == EngineKind::packet && some_cluster([](const Cluster& c) {
            return c.packets.node_cable_latency > c.node_cable_latency();
          }),
          "machine.link.node_latency is a part of L, so it is cut to half of that");
  note_if(!mpi.nccl &&
              some_cluster([](const Cluster& c) { return c.ranks_per_node > 1 && !c.node.shared_memory; }),
          "machine.node.shared_memory is not given, so the ranks of a node talk through its NIC");
}

/// Notes a node of the timed job that is also among the named hosts of the job with the given ranks.
void note_shared_host(Scenario& scenario, std::size_t index, RankId first, int ranks) {
  const Machine& machine = scenario.machine.model;
  std::vector<bool> is_timed(machine.nodes);
  for (RankId rank = 0; rank < scenario.ranks; ++rank) {
    is_timed[machine.node_of(rank)] = true;
  }
  for (RankId rank = first; rank < first + ranks; ++rank) {
    if (is_timed[machine.node_of(rank)]) {
      scenario.notes.push_back(fmt::format(
          "background[{}].hosts has {}, which the timed job also runs on, so the two share its NICs", index,
          quote(machine.node_name(machine.node_of(rank)))));
      return;
    }
  }
}

}  // namespace

WorkloadRequirements resolve_machine(Scenario& scenario, FileCache& files) {
  WorkloadRequirements needs = scenario.work.workload->load(files);
  Demand demand{needs.ranks, needs.rails};
  int cores = needs.cores_per_rank;
  for (BackgroundJob& job : scenario.background) {
    const WorkloadRequirements own = job.work.workload->load(files);
    job.ranks = own.ranks.value_or(0);
    cores = std::max(cores, own.cores_per_rank);
    demand.rails = std::max(demand.rails, own.rails);
    demand.added_nodes += job.tenancy.nodes.value_or(0);
    check_count("background nodes", demand.added_nodes, most_ranks);
  }
  scenario.machine.model.cores_per_rank = cores;
  scenario.notes = needs.notes;
  std::ranges::move(assemble(scenario.machine, demand, files), std::back_inserter(scenario.notes));
  return needs;
}

void resolve(Scenario& scenario, FileCache& files, std::optional<int> ranks) {
  const WorkloadRequirements needs = resolve_machine(scenario, files);
  scenario.mpi.collectives.library = library_named(scenario.library);
  std::ranges::transform(scenario.machine.sites, std::back_inserter(scenario.mpi.site_limits),
                         &SiteSettings::limits);
  std::vector<JobAllocation> background;
  std::ranges::transform(scenario.background, std::back_inserter(background), &BackgroundJob::tenancy);
  const std::vector<int> counts = place_ranks(scenario.machine, ranks ? ranks : needs.ranks, background);

  const Machine& machine = scenario.machine.model;
  check_count("cores", std::int64_t{machine.ranks()} * machine.cores_per_rank, most_devices);
  if (machine.engine == EngineKind::packet) {
    check_for_packets(machine);
  }
  settle_gpus(scenario);
  scenario.ranks = counts.front();
  scenario.named_rails = needs.rails;
  if (machine.noise.stragglers && machine.noise.stragglers->count > scenario.ranks) {
    throw InputError(fmt::format("noise.stragglers.count is {}, but the job has {}",
                                 machine.noise.stragglers->count, counted(scenario.ranks, "rank")));
  }
  if (scenario.work.method != Method::once && !scenario.work.workload->can_repeat()) {
    throw InputError(fmt::format("a {} runs once, so workload.method must be once", scenario.work.type));
  }
  in_context("workload",
             [&] { scenario.work.workload->prepare({0, scenario.ranks, machine, scenario.mpi}); });
  RankId first = scenario.ranks;
  for (std::size_t index = 0; index < scenario.background.size(); ++index) {
    BackgroundJob& job = scenario.background[index];
    in_context(fmt::format("background[{}]", index), [&] {
      if (job.ranks > 0 && job.ranks != counts[index + 1]) {
        throw InputError(fmt::format("the trace has {}, but the job has {}", counted(job.ranks, "rank"),
                                     counts[index + 1]));
      }
      job.ranks = counts[index + 1];
      job.work.workload->prepare({first, job.ranks, machine, scenario.mpi});
    });
    if (!job.tenancy.hosts.empty()) {
      note_shared_host(scenario, index, first, job.ranks);
    }
    first += job.ranks;
  }
  note_surprises(scenario, needs);
}

}  // namespace hopcast
