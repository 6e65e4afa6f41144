#include "scenarios/workloads/collective_call.hpp"

#include <mutex>

#include "protocols/runtime/limits.hpp"
#include "scenarios/format/limits.hpp"
#include "scenarios/machine/mpi_parameters.hpp"

namespace hopcast {
namespace {

template <class Enum>
Enum named(std::span<const std::string_view> names, std::string_view name) {
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

std::vector<Choice> datatype_choices() {
  std::vector<Choice> choices;
  std::ranges::transform(datatype_names, std::back_inserter(choices), [](std::string_view name) {
    return Choice{std::string(name),
                  fmt::format("{} B", size_of(named<Datatype>(datatype_names, name)).count())};
  });
  return choices;
}

std::vector<Choice> operator_choices() {
  std::vector<Choice> choices;
  std::ranges::transform(operator_names, std::back_inserter(choices),
                         [](std::string_view name) { return Choice{std::string(name), "One of MPI's"}; });
  choices.push_back({"user", "A user's that commutes"});
  choices.push_back({"non-commutative", "A user's that must be applied in rank order"});
  return choices;
}

const std::vector<Choice>& operation_choices() {
  static const std::vector<Choice> choices = [] {
    std::vector<Choice> all;
    for (const std::string_view name : collective_names) {
      const auto operation = static_cast<Collective>(all.size());
      const char* size = is_sized_by_block(operation) ? "size is each rank's block" : "size is the vector";
      all.push_back({std::string(name), operation == Collective::barrier ? "It has no size" : size});
    }
    return all;
  }();
  return choices;
}

/// Every name of every operation's algorithms, each once.
std::vector<Choice> all_algorithm_choices() {
  static std::mutex mutex;
  static std::vector<Choice> choices;
  static const Algorithm* listed = nullptr;  // a registration makes a new table
  const std::scoped_lock lock(mutex);
  if (const std::span<const Algorithm> all = algorithms(); listed != all.data()) {
    listed = all.data();
    choices = {algorithm_choices(Collective::barrier).front()};
    for (const Algorithm& algorithm : all) {
      if (std::ranges::count(choices, algorithm.name, &Choice::name) == 0) {
        choices.push_back({std::string(algorithm.name)});
      }
    }
  }
  return choices;
}

}  // namespace

Parameters CollectiveCall::parameters() {
  Parameters members{
      choice("operation", operation_, operation_choices(), "The collective").required(),
      choice("algorithm", name_, all_algorithm_choices(),
             "By default that of mpi.algorithms, or else the library's choice"),
      value("size", size_, "As OSU counts it: the vector, or each rank's block; 8B by default",
            {{Bytes(), largest_message}}),
      list("sizes", spec_.sizes, "For variable counts, in place of size: each rank's block. The list repeats",
           [](Bytes& size) { return size_parameter(size, "A block"); }),
      value("root", spec_.root, "The root's rank within its group"),
      choice("datatype", datatype_, datatype_choices(),
             "By default float for a reduction whose sizes allow it, and otherwise byte"),
      choice("operator", operator_, operator_choices(), "Of a reduction; sum by default"),
      value("nonblocking", nonblocking_, "Start the collective, and wait for it later")};
  std::ranges::move(tuning_parameters(spec_.wish.tuning), std::back_inserter(members));
  std::ranges::move(groups_.parameters(), std::back_inserter(members));
  return members;
}

void CollectiveCall::prepare(const Job& job) {
  spec_.operation = named<Collective>(collective_names, operation_);
  spec_.size = size_.value_or(Bytes(spec_.operation == Collective::barrier || !spec_.sizes.empty() ? 0 : 8));
  spec_.commutative = operator_ != "non-commutative";
  spec_.built_in = spec_.commutative && operator_ != "user";
  spec_.combines =
      spec_.built_in && !operator_.empty() ? named<Operator>(operator_names, operator_) : Operator::sum;
  spec_.wish.library = name_ == "default";
  spec_.wish.algorithm =
      name_.empty() || name_ == "default" ? nullptr : &find_algorithm(spec_.operation, name_);
  check_keys();
  settle_element();
  groups_.prepare(job);
  for (const Group& group : groups_.all()) {
    check_group(group.size());
    layouts_.try_emplace(group.size(), spec_, group.size());
  }
}

void CollectiveCall::check_keys() {
  const auto refuse_if = [this](bool wrong, std::string_view what) {
    if (wrong) {
      throw InputError(fmt::format("{} {}", operation_, what));
    }
  };
  refuse_if(!spec_.sizes.empty() && !has_variable_counts(spec_.operation),
            "has one size for all ranks, so it takes no \"sizes\"");
  refuse_if(!spec_.sizes.empty() && size_, R"(takes "size" or "sizes", not both)");
  // These only get a note, so that one scenario can sweep the operation.
  const auto note_if = [this](bool unused, std::string_view key) {
    if (unused) {
      notes_.push_back(fmt::format("{} has no {}, so workload.{} has no effect on it", operation_, key, key));
    }
  };
  note_if(spec_.root != 0 && !has_root(spec_.operation), "root");
  note_if(!operator_.empty() && !is_reduction(spec_.operation), "operator");
  note_if(spec_.size > Bytes() && spec_.operation == Collective::barrier, "size");
}

void CollectiveCall::settle_element() {
  const auto divides = [this](Bytes element) {
    const auto whole = [element](Bytes size) { return size.count() % element.count() == 0; };
    return whole(spec_.size) && std::ranges::all_of(spec_.sizes, whole);
  };
  if (!datatype_.empty()) {
    spec_.datatype = named<Datatype>(datatype_names, datatype_);
  } else if (is_reduction(spec_.operation) && divides(size_of(Datatype::single))) {
    spec_.datatype = Datatype::single;
  }
  spec_.element = size_of(spec_.datatype);
  if (!divides(spec_.element)) {
    throw InputError(
        fmt::format("every size must be a multiple of a {}'s {} B", datatype_, spec_.element.count()));
  }
}

void CollectiveCall::check_group(int ranks) const {
  if (spec_.root >= ranks) {
    throw InputError(fmt::format("root is {}, but the ranks{} are 0 to {}", spec_.root,
                                 groups_.is_whole() ? "" : " of a group", ranks - 1));
  }
  const std::int64_t pairs = std::int64_t{ranks} * ranks;
  const bool by_pair = spec_.operation == Collective::alltoallv && !spec_.sizes.empty();
  if (std::ssize(spec_.sizes) > ranks && (!by_pair || std::ssize(spec_.sizes) != pairs)) {
    throw InputError(fmt::format("sizes has {} entries for {} ranks", spec_.sizes.size(), ranks));
  }
  check_in_flight(by_pair ? pairs : 0);
}

/// A rank that is in several groups starts all its collectives before it waits.
Task CollectiveCall::run(const Communicator& comm, std::vector<Request>& requests) const {
  const std::vector<int> own = groups_.is_whole() ? std::vector{0} : groups_.of(comm.rank());
  const std::size_t earlier = requests.size();
  for (const int index : own) {
    const Communicator group = groups_.is_whole() ? comm : comm.split(groups_.all(), index);
    const Layout& layout = layouts_.at(group.size());
    if (nonblocking_ || own.size() > 1) {
      co_await start_collective(group, layout, requests.emplace_back(), groups_.slot(index), nonblocking_);
    } else {
      co_await run_collective(group, layout, groups_.slot(index));
    }
  }
  if (!nonblocking_) {
    co_await comm.wait_all(std::span(requests).subspan(earlier));
    requests.resize(earlier);
  }
}

std::vector<Instance> CollectiveCall::instances() const {
  std::vector<Instance> all;
  all.reserve(groups_.all().size());
  for (const Group& group : groups_.all()) {
    all.push_back({&layouts_.at(group.size()), &group, groups_.slot(static_cast<int>(all.size()))});
  }
  return all;
}

std::optional<NcclBandwidths> CollectiveCall::bandwidths(double time_us) const {
  const Collective operation = spec_.operation;
  if (layouts_.size() != 1 || !spec_.sizes.empty() || operation == Collective::barrier ||
      operation == Collective::scan || time_us == 0) {
    return std::nullopt;
  }
  const int ranks = layouts_.begin()->first;
  const double algorithm =
      static_cast<double>(spec_.size.count()) * (is_sized_by_block(operation) ? ranks : 1) / time_us / 1e3;
  const double remote =
      operation == Collective::bcast || operation == Collective::reduce ? 1 : (ranks - 1.0) / ranks;
  return NcclBandwidths{algorithm, algorithm * remote * (operation == Collective::allreduce ? 2 : 1)};
}

void CollectiveCall::note_unused_tuning(const Outcome& outcome, Result& result) const {
  for (const AlgorithmUse& use : outcome.algorithms) {
    if (use.is_step || use.operation != operation_) {
      continue;
    }
    const TuningDefaults takes =
        use.is_nccls ? TuningDefaults() : find_algorithm(spec_.operation, use.algorithm).takes;
    for (const std::string_view key : spec_.wish.tuning.not_among(takes)) {
      result.notes.push_back(
          fmt::format("{} takes no {}, so workload.{} has no effect on it", use.algorithm, key, key));
    }
  }
}

}  // namespace hopcast
