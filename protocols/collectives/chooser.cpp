#include "protocols/collectives/chooser.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "protocols/collectives/hierarchy.hpp"
#include "protocols/collectives/stand_in.hpp"
#include "protocols/nccl/nccl.hpp"
#include "protocols/runtime/world.hpp"
#include "sim/units/error.hpp"
#include "sim/units/text.hpp"
#include "sim/units/units.hpp"

namespace hopcast {
namespace {

template <class T>
T first_given(const std::optional<T>& taken, const std::optional<T>& requested,
              const std::optional<T>& ruled) {
  return taken ? requested.value_or(ruled.value_or(*taken)) : T();
}

/// The first rule that holds, unless one is `chosen` already, and then each revision of it.
const Rule* follow(std::span<const Rule> rules, const CallProperties& properties, const Rule* chosen) {
  for (const Rule& rule : rules) {
    const bool applies = chosen == nullptr
                             ? !rule.instead_of
                             : rule.instead_of && same_name(*rule.instead_of, chosen->algorithm);
    chosen = applies && rule.holds(properties) ? &rule : chosen;
  }
  return chosen;
}

/// What the decision's algorithm needs and lacks; empty if it can run.
std::string lacks(Chooser::Decision& decision, const CallProperties& properties,
                  const Chooser::Caller* caller) {
  const Precondition& needs = decision.algorithm->needs;
  if (needs.holds != nullptr && !needs.holds(properties, decision.tuning)) {
    return std::string(needs.text);
  }
  if (needs.consult == nullptr || caller == nullptr) {
    return "";
  }
  return decision.verdicts.emplace_back(decision.algorithm, needs.consult(caller->comm, caller->call))
      .second.lacks;
}

std::string describe(const Chooser::Decision& decision) {
  const Tuning& tuning = decision.tuning;
  std::vector<std::string> parts;
  if (tuning.segment > Bytes()) {
    parts.push_back(fmt::format("segment={}", tuning.segment));
  }
  for (const auto& [name, value] : {std::pair("radix", tuning.ports > 0 ? 0 : tuning.radix),
                                    {"window", tuning.window},
                                    {"ports", tuning.ports}}) {
    if (value > 0) {
      parts.push_back(fmt::format("{}={}", name, value));
    }
  }
  if (tuning.nearest_first) {
    parts.emplace_back("nearest-first");
  }
  if (decision.copies > 0) {
    parts.push_back(fmt::format("copies={}", decision.copies));
  }
  if (decision.host_work != 1) {
    parts.push_back(fmt::format("host_work={:.3g}", decision.host_work));
  }
  if (!decision.verdicts.empty() && decision.verdicts.back().first == decision.algorithm) {
    parts.push_back(decision.verdicts.back().second.plan);
  }
  return fmt::to_string(fmt::join(parts, " "));
}

CallProperties properties_of(const Communicator& comm, const Call& call) {
  const bool by_block = is_sized_by_block(call.operation);
  // An alltoallv's blocks differ from rank to rank, so no choice may depend on them.
  const Bytes total = call.operation == Collective::alltoallv ? Bytes() : call.total();
  const Hierarchy& levels = comm.hierarchy();
  const Machine& machine = comm.world().machine();
  const Cluster& cluster = machine.cluster_of(comm.member(0));
  const bool several_sites = machine.site_count() > 1 && !comm.hierarchy(Division::sites).is_undivided;
  const bool shares_nodes = levels.has_two_levels() || (levels.is_undivided && comm.size() > 1);
  return {call.operation,
          comm.size(),
          by_block ? total / comm.size() : total,
          total,
          call.element,
          call.blocks.are_equal(),
          call.commutative,
          call.built_in,
          call.nonblocking,
          levels.has_two_levels(),
          levels.consecutive,
          cluster.multicast && cluster.transport == Transport::rdma && !levels.is_undivided && !several_sites,
          shares_nodes,
          !levels.is_undivided,
          several_sites,
          shares_nodes && std::ranges::all_of(machine.all_sites(), [](const Site& site) {
            return site.node.shared_memory.has_value();
          })};
}

/// Open MPI returns at once from a call that has no data, if every rank can know that.
bool is_skipped(const Call& call) {
  return call.tuning.as_open_mpi && !call.is_step && call.operation != Collective::barrier &&
         !has_variable_counts(call.operation) && call.total() == Bytes();
}

Task skip() { co_return; }

}  // namespace

Chooser::Pick Chooser::by_rules(const CallProperties& properties, bool own_rules) const {
  const auto operation = static_cast<std::size_t>(properties.operation);
  const std::span<const Rule> own =
      own_rules ? std::span(settings_.rules[operation]) : std::span<const Rule>();
  const Rule* chosen = follow(own, properties, nullptr);
  const double copies = chosen == nullptr ? 0 : chosen->copies.value_or(0);
  bool is_users = chosen != nullptr && !same_name(chosen->algorithm, "default");
  if (!is_users) {
    const Rule* library =
        settings_.library ? follow(settings_.library->rules[operation], properties, nullptr) : nullptr;
    chosen = library == nullptr ? nullptr : follow(own, properties, library);
    is_users = chosen != library && !same_name(chosen->algorithm, "default");
    chosen = is_users ? chosen : library;
  }
  if (chosen == nullptr) {
    return {&algorithms(properties.operation).front(), {}, false, copies};
  }
  return {&find_algorithm(properties.operation, chosen->algorithm), chosen->tuning, is_users,
          chosen->copies.value_or(copies), chosen->tentative.value_or(false)};
}

Tuning Chooser::tune(const Algorithm& algorithm, const TuningDefaults& requested,
                     const TuningDefaults& ruled) const {
  const TuningDefaults& takes = algorithm.takes;
  Tuning tuning{first_given(takes.segment, requested.segment, ruled.segment),
                first_given(takes.radix, requested.radix, ruled.radix),
                first_given(takes.window, requested.window, ruled.window),
                first_given(takes.ports, requested.ports, ruled.ports)};
  if (takes.radix && requested.radix) {
    if (takes.ports && requested.ports && *requested.radix != *requested.ports + 1) {
      throw InputError(
          fmt::format("with ports, the radix of {} is ports + 1; give one of the two", algorithm.name));
    }
    tuning.ports = takes.ports ? requested.ports.value_or(0) : 0;
  }
  if (tuning.ports == TuningDefaults::all_rails) {
    tuning.ports = tuning.radix > 0 ? 0 : rails_;
  }
  if (tuning.ports > 0) {
    tuning.radix = tuning.ports + 1;
  }
  if (tuning.radix == 1 && !algorithm.traits.allows_radix_one) {
    throw InputError(fmt::format("the radix of {} must be at least 2", algorithm.name));
  }
  return tuning;
}

const Algorithm* Chooser::forced(Collective operation, const AlgorithmRequest& request) const {
  const std::string& name = settings_.algorithms[static_cast<std::size_t>(operation)];
  return request.algorithm != nullptr || request.library || name.empty() || name == "default"
             ? request.algorithm
             : &find_algorithm(operation, name);
}

const Algorithm* Chooser::users_choice(const CallProperties& properties,
                                       const AlgorithmRequest& request) const {
  if (const Algorithm* asked = forced(properties.operation, request); asked != nullptr || request.library) {
    return asked;
  }
  const Pick ruled = by_rules(properties, true);
  return ruled.is_users ? ruled.algorithm : nullptr;
}

void Chooser::list(AlgorithmUse use, Time now) {
  if (std::ranges::count(uses_, use) == 0) {
    uses_.push_back(std::move(use));
    first_used_.push_back(now);
  }
}

Chooser::Decision Chooser::decide(const CallProperties& properties, const AlgorithmRequest& request,
                                  const Caller* caller) const {
  if (request.yields) {
    const Decision usual = decide(properties, {.library = request.library}, caller);
    return usual.is_users && !usual.is_of_shape
               ? usual
               : decide(properties, {request.algorithm, request.library}, caller);
  }
  const Algorithm* asked = forced(properties.operation, request);
  const Pick first = asked != nullptr ? Pick{asked, {}, true} : by_rules(properties, !request.library);
  Decision decision{first.algorithm, tune(*first.algorithm, request.tuning, first.tuning)};
  decision.copies = first.copies;
  decision.is_users = first.is_users && !first.is_tentative;
  decision.tentative = first.is_tentative ? std::optional(first.tuning) : std::nullopt;
  std::string missing = lacks(decision, properties, caller);
  if (decision.is_users && !missing.empty()) {
    decision.fallback = fmt::format("{} needs {}", first.algorithm->name, missing);
    decision.is_of_shape = first.algorithm->needs.is_of_shape && decision.verdicts.empty();
  }
  // "default" leads to the user's rules, then the library's, and at last to an algorithm that needs nothing.
  for (int defaults = asked != nullptr && !request.library ? 0 : 1; !missing.empty();
       missing = lacks(decision, properties, caller)) {
    const std::string_view fallback = decision.algorithm->needs.fallback;
    Pick next{&algorithms(properties.operation).front()};
    if (fallback != "default") {
      next = {&find_algorithm(properties.operation, fallback), {.ports = decision.tuning.ports}};
    } else if (++defaults <= 2) {
      next = by_rules(properties, defaults == 1);
      decision.copies = std::max(decision.copies, next.copies);
    }
    decision.algorithm = next.algorithm;
    decision.tuning = tune(*next.algorithm, request.tuning, next.tuning);
  }
  if (decision.tuning.segment == TuningDefaults::by_size) {
    decision.tuning.segment = kibibytes(std::max<std::int64_t>(properties.size.in_whole(kibibytes(64)), 64));
  }
  decision.tuning.as_open_mpi =
      settings_.library && settings_.library->nearest_first && request.algorithm != decision.algorithm;
  decision.tuning.nearest_first = decision.tuning.as_open_mpi && decision.algorithm->traits.has_nearest_first;
  return decision;
}

/// Replaces a tentative choice by the fastest of the library's repertoire.
Chooser::Decision Chooser::improve(Decision decision, const CallProperties& properties,
                                   const AlgorithmRequest& request, const Caller& caller) const {
  if (!decision.tentative || !settings_.library || properties.nonblocking || properties.several_sites ||
      !properties.equal_blocks || properties.ranks < 3 || caller.call.is_step) {
    return decision;
  }
  std::vector<AlgorithmRequest> candidates{{decision.algorithm, request.library, *decision.tentative}};
  for (const Rule& rule : settings_.library->repertoire[static_cast<std::size_t>(properties.operation)]) {
    const Algorithm& rival = find_algorithm(properties.operation, rule.algorithm);
    const Precondition& needs = rival.needs;
    if (&rival != decision.algorithm && rule.holds(properties) &&
        (needs.holds == nullptr || needs.holds(properties, tune(rival, {}, rule.tuning)))) {
      candidates.push_back({&rival, request.library, rule.tuning});
    }
  }
  if (const std::size_t best = candidates.size() > 1
                                   ? caller.comm.world().trials().fastest(caller.comm, properties, candidates)
                                   : 0;
      best > 0) {
    decision.algorithm = candidates[best].algorithm;
    decision.tuning = tune(*decision.algorithm, request.tuning, candidates[best].tuning);
  }
  return decision;
}

const Chooser::Decision& Chooser::choose(const CallProperties& properties, const AlgorithmRequest& request,
                                         const Caller& caller, bool is_timed) {
  const bool is_step = caller.call.is_step;
  const auto stands = [&caller](const std::pair<const Algorithm*, OffloadDecision>& earlier) {
    return earlier.first->needs.consult(caller.comm, caller.call) == earlier.second;
  };
  std::optional<Memo>& memo = memos_[static_cast<std::size_t>(properties.operation)];
  if (!memo || memo->properties != properties || memo->request != request || memo->is_step != is_step ||
      memo->is_timed != is_timed || !std::ranges::all_of(memo->decision.verdicts, stands)) {
    memo = {properties, request, is_step, is_timed,
            improve(decide(properties, request, &caller), properties, request, caller)};
    Decision& decision = memo->decision;
    if (!is_step && caller.comm.blocks()) {
      decision.host_work = host_work_of(settings_.corrections, properties, decision.algorithm->name);
    }
    AlgorithmUse use{std::string(name_of(properties.operation)),
                     std::string(decision.algorithm->name),
                     describe(decision),
                     is_step && decision.is_of_shape ? "" : decision.fallback,
                     is_step,
                     decision.tuning.ports > 0};
    if (is_timed && (!is_step || properties.ranks > 1)) {
      list(std::move(use), caller.comm.now());
    }
  }
  return memo->decision;
}

namespace {

Task choose_and_run(const Communicator& comm, Call call, const AlgorithmRequest& request, bool stands_in) {
  World& world = comm.world();
  AlgorithmRequest own = request;
  own.library = call.by_library = request.library || call.by_library;
  const CallProperties properties = properties_of(comm, call);
  if (Nccl* nccl = world.nccl()) {
    if (const Algorithm* asked = world.chooser().users_choice(properties, own);
        Nccl::has_kernel(call.operation, asked)) {
      return nccl->run(comm, call, asked);
    }
  }
  const Chooser::Decision& decision =
      world.chooser().choose(properties, own, {comm, call}, world.is_timed(comm.member(0)));
  if (decision.algorithm->traits.is_registered) {
    world.need_one_thread("an algorithm of your own");
  }
  call.tuning = decision.tuning;
  if (is_skipped(call)) {
    return skip();
  }
  const auto run = [&] {
    return decision.algorithm->run(decision.copies > 0 ? comm.with_copies(decision.copies) : comm, call);
  };
  const double host_work = stands_in && comm.blocks()
                               ? host_work_of(world.services().settings.collectives.corrections, properties,
                                              decision.algorithm->name)
                               : decision.host_work;
  return host_work == 1 ? run() : with_host_work(comm, host_work, run());
}

}  // namespace

Task perform(const Communicator& comm, Call call, const AlgorithmRequest& request) {
  return choose_and_run(comm, call, request, false);
}

Task perform_as_stand_in(const Communicator& comm, const Call& step, const AlgorithmRequest& request) {
  return choose_and_run(comm, step, request, true);
}

}  // namespace hopcast
