#include "scenarios/workloads/workload.hpp"

#include <array>
#include <cmath>

#include "scenarios/format/limits.hpp"
#include "scenarios/format/variants.hpp"

namespace hopcast {
namespace {

constexpr auto types = std::to_array<Variant<Workload>>({
    {"ping-pong", make_ping_pong, "One message there and back; the time is half the round trip"},
    {"round-trip", make_round_trip,
     "Some messages with computation between them, then one answer; the time is the whole"},
    {"stream", make_stream,
     "A window of non-blocking messages between pairs of ranks; gives the bandwidth too"},
    {"dissemination", make_dissemination,
     "ceil(log2 P) rounds; round k sends to r + 2^k and receives from r - 2^k"},
    {"ring-shift", make_ring_shift, "Each step sends to r + 1 and receives from r - 1"},
    {"incast", make_incast, "Many ranks send to one"},
    {"permutation", make_permutation, "Every rank sends one message and receives one"},
    {"rdma", make_rdma, "One RDMA read, write or atomic on bare verbs, until its completion is reaped"},
    {"local", make_local, "Every rank copies or reduces in its own memory"},
    {"collective", make_collective, "One collective, such as allreduce, named by its operation"},
    {"overlap", make_overlap, "How much computation hides behind one non-blocking message"},
    {"halo", make_halo, "An exchange with neighbours, by send and receive or by one-sided operations"},
    {"one-sided", make_one_sided,
     "The one-sided benchmarks of OSU and IMB; the time is that of an operation"},
    {"stencil", make_stencil,
     "An application that updates an array, and exchanges halos with its neighbours"},
    {"fft", make_fft, "A Fourier transform of an array, by slabs or pencils"},
    {"wavefront", make_wavefront, "Sweeps through an array, as in neutron transport"},
    {"program", make_program,
     "A small application of your own: computation, messages, collectives and loops"},
    {"trace", make_trace, "A recorded program in OTF2, Chakra or SimGrid's format, or a schedule in GOAL"},
    {"training", make_training,
     "One step of training a transformer, with data, tensor, pipeline and expert parallelism"},
});

}  // namespace

bool is_workload_type(std::string_view name) {
  return std::ranges::count(types, name, &Variant<Workload>::name) > 0;
}

Parameters ChosenWorkload::parameters() {
  return variant_parameters<Workload>(types, type, workload, "What the ranks do");
}

Parameter size_parameter(Bytes& size, std::string help) {
  return value("size", size, std::move(help), {{Bytes(), largest_message}});
}

Parameter tests_parameter(int& tests) {
  return value("tests", tests, "Test calls, evenly spread over the computation", {{0, 1'000'000}});
}

Bytes checked_message(double size) {
  if (size > static_cast<double>(largest_message.count())) {
    throw InputError(
        fmt::format("a message would have {:.3g} B, which is past the limit of {}", size, largest_message));
  }
  return Bytes(std::llround(size));
}

std::optional<Gpu> common_gpu(const Job& job) {
  const auto speed_at = [&job](int rank) {
    const std::optional<Gpu>& gpu = job.machine.cluster_of(job.first + rank).node.gpu;
    return gpu ? gpu->flops : 0;
  };
  for (int rank = 1; job.machine.site_count() > 1 && rank < job.ranks; ++rank) {
    if (speed_at(rank) != speed_at(0)) {
      throw InputError("the sites have different GPUs, and computation is timed for only one kind");
    }
  }
  return job.machine.cluster_of(job.first).node.gpu;
}

void check_rank(std::string_view key, int rank, const Job& job) {
  if (rank >= job.ranks) {
    throw InputError(fmt::format("{} is {}, but the ranks are 0 to {}", key, rank, job.ranks - 1));
  }
}

void check_ranks_at_least(std::string_view what, std::int64_t needed, const Job& job) {
  if (job.ranks < needed) {
    throw InputError(
        fmt::format("{} needs {} ranks, but there are {}; raise machine.nodes or machine.ranks_per_node",
                    what, needed, job.ranks));
  }
}

}  // namespace hopcast
