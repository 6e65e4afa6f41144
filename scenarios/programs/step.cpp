#include "scenarios/programs/step.hpp"

#include "scenarios/format/variants.hpp"
#include "scenarios/workloads/groups.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

template <Messaging Kind>
std::unique_ptr<Step> message() {
  return make_message_step(Kind);
}
template <WindowCall Call>
std::unique_ptr<Step> window() {
  return make_window_step(Call);
}

constexpr auto step_types = std::to_array<Variant<Step>>({
    {"compute", make_compute_step, "The application's own work"},
    {"send", message<Messaging::send>, "A blocking send to each peer in turn"},
    {"recv", message<Messaging::recv>, "A blocking receive from each peer in turn"},
    {"sendrecv", message<Messaging::sendrecv>, "Both at once, for each pair of to and from in turn"},
    {"isend", message<Messaging::isend>, "Starts a send to each peer"},
    {"irecv", message<Messaging::irecv>, "Starts a receive from each peer"},
    {"wait", make_wait_step, "Waits for some requests, or for all that the rank has started"},
    {"test", make_test_step, "Polls once"},
    {"collective", make_collective_step, "A collective among the step's ranks"},
    {"neighbour-alltoall", make_neighbour_step,
     "Exchanges a block with each neighbour, as MPI_Neighbor_alltoall"},
    {"neighbour-allgather", make_neighbour_step, "The same messages, as MPI_Neighbor_allgather"},
    {"put", window<WindowCall::put>, "Writes to each target"},
    {"get", window<WindowCall::get>, "Reads from each target"},
    {"accumulate", window<WindowCall::accumulate>, "Reduces into each target"},
    {"get-accumulate", window<WindowCall::get_accumulate>, "The same, and returns what was there"},
    {"fetch-and-op", window<WindowCall::fetch_and_op>, "The same, on one element"},
    {"compare-and-swap", window<WindowCall::compare_and_swap>, "Replaces one element if it matches"},
    {"fence", window<WindowCall::fence>, "MPI_Win_fence, which all ranks must call"},
    {"post", window<WindowCall::post>, "Exposes the window to some origins"},
    {"start", window<WindowCall::start>, "Begins access to some targets"},
    {"complete", window<WindowCall::complete>, "Ends what start began"},
    {"win-wait", window<WindowCall::wait>, "Ends what post began"},
    {"lock", window<WindowCall::lock>, "Locks each target"},
    {"flush", window<WindowCall::flush>, "Waits until the operations on each target have taken effect"},
    {"unlock", window<WindowCall::unlock>, "Unlocks each target"},
    {"loop", make_loop_step, "Repeats its steps"},
});

/// The ranks of the stage that the texts name, rising.
std::vector<int> named_ranks(const std::vector<std::string>& texts, const Stage& stage) {
  std::vector<int> named;
  bool evens = false;
  bool odds = false;
  for (const std::string& text : texts) {
    if (same_name(text, "last")) {
      named.push_back(stage.job.ranks - 1);
    } else if (same_name(text, "all") || same_name(text, "even") || same_name(text, "odd")) {
      evens = evens || !same_name(text, "odd");
      odds = odds || !same_name(text, "even");
    } else if (text.empty() || text.find_first_not_of("0123456789-, ") != std::string::npos) {
      throw InputError(fmt::format(
          R"({} is none of "all", "even", "odd", "last", or numbers such as "0-7,12")", quote(text)));
    } else {
      std::ranges::copy(listed_ranks({text}, stage.job), std::back_inserter(named));
    }
  }
  std::erase_if(named, [&stage](int rank) { return !stage.cast.has(rank); });
  if (evens || odds) {
    std::ranges::copy_if(stage.cast.members(), std::back_inserter(named),
                         [&](int rank) { return rank % 2 == 0 ? evens : odds; });
  }
  std::ranges::sort(named);
  named.erase(std::ranges::unique(named).begin(), named.end());
  return named;
}

/// The subset is a list or a bit for each rank, whichever is smaller.
RankSubset subset_within(const Stage& stage, const std::vector<std::string>& texts) {
  if (texts.empty()) {
    return stage.cast;
  }
  std::vector<int> named = named_ranks(texts, stage);
  const auto count = static_cast<int>(named.size());
  if (count <= stage.job.ranks / std::numeric_limits<unsigned>::digits) {
    return {nullptr, count, std::make_shared<const std::vector<int>>(std::move(named))};
  }
  std::vector<bool> chosen(stage.job.ranks);
  for (const int rank : named) {
    chosen[rank] = true;
  }
  return {std::make_shared<const std::vector<bool>>(std::move(chosen)), count};
}

}  // namespace

std::vector<int> RankSubset::members() const {
  if (listed) {
    return *listed;
  }
  std::vector<int> all;
  all.reserve(count);
  for (int rank = 0; std::ssize(all) < count; ++rank) {
    if (has(rank)) {
      all.push_back(rank);
    }
  }
  return all;
}

void Stage::note(std::string_view text) const {
  notes.push_back(fmt::format("{}: {}", place.substr(0, place.size() - 1), text));
}

void prepare_peers(Peers& peers, const Stage& stage, bool allows_any) {
  peers.prepare(stage.grid, allows_any);
  const std::vector<int> ranks = peers.size() > 0 ? stage.cast.members() : std::vector<int>();
  for (std::size_t index = 0; index < peers.size(); ++index) {
    if (std::ranges::none_of(ranks, [&](int rank) { return peers.at(index, rank).has_value(); })) {
      stage.note(fmt::format("no rank has the peer {}", quote(peers.text(index))));
    }
  }
}

Parameters Steps::Chosen::parameters() {
  Parameters members = variant_parameters<Step>(step_types, type, step, "What the step does");
  members.push_back(list(
      "ranks", ranks, "Who takes the step: numbers such as 0-7,12, or even, odd or last; by default all",
      [](std::string& text) { return value("", text, "Ranks"); },
      [this] {
        if (ranks.empty()) {
          throw InputError("the list is empty; leave it out for all ranks");
        }
      }));
  members.push_back(value("name", name, "Its line in the table of steps; by default its type or operation"));
  members.push_back(
      value("request", request, "For a non-blocking step: a name by which a wait can choose it"));
  return members;
}

ProgramNames::Use& ProgramNames::request(const std::string& name) {
  return requests.try_emplace(lower_case(name), Use{static_cast<int>(requests.size())}).first->second;
}

void Steps::Chosen::enter_names(ProgramNames& names) {
  if (const std::string label = step->label(type); !label.empty()) {
    account = names.steps.open(name.empty() ? label : name, type == "compute");
  } else if (!name.empty()) {
    throw InputError("a loop has no line in the table of steps, so name its own steps");
  }
  if (!request.empty()) {
    if (!step->starts_requests()) {
      throw InputError("only a non-blocking step has a request");
    }
    request_number = names.request(request).number;
    names.request(request).is_started = true;
  }
}

Parameter Steps::parameter(std::string help) {
  return list("steps", steps_, std::move(help),
              [](Chosen& each) {
                return section("", "A step", [&each] { return each.parameters(); }).defined_as("step");
              })
      .required();
}

double Steps::prepare(const Stage& stage) {
  if (steps_.empty()) {
    throw InputError("steps is empty");
  }
  common_.clear();
  rare_.clear();
  double calls = 0;
  for (int place = 0; place < std::ssize(steps_); ++place) {
    Chosen& each = steps_[place];
    const std::string name = fmt::format("steps[{}]", place);
    in_context(name, [&] {
      each.subset = in_context("ranks", [&] { return subset_within(stage, each.ranks); });
      if (each.subset.count == 0) {
        stage.notes.push_back(fmt::format("no rank takes workload.{}{}", stage.place, name));
      } else {
        calls += each.step->prepare(
            {stage.job, stage.grid, each.subset, stage.place + name + ".", stage.notes, stage.names});
      }
      if (stage.names != nullptr) {
        each.enter_names(*stage.names);
      }
    });
    if (each.subset.listed && !each.ranks.empty()) {
      for (const int rank : *each.subset.listed) {
        rare_.emplace_back(rank, place);
      }
    } else {
      common_.push_back(place);
      calls += stage.cast.count - each.subset.count;  // passing over a step takes time too
    }
  }
  std::ranges::sort(rare_);
  return std::max<double>(calls, stage.cast.count);
}

Task Steps::run(ProgramRank& self) const {
  const int rank = self.comm.rank();
  std::span<const int> common = common_;
  std::span<const std::pair<int, int>> rare =
      std::ranges::equal_range(rare_, rank, {}, &std::pair<int, int>::first);
  while (!common.empty() || !rare.empty()) {
    const bool is_rare = common.empty() || (!rare.empty() && rare.front().second < common.front());
    const Chosen& each = steps_[is_rare ? rare.front().second : common.front()];
    rare = rare.subspan(is_rare ? 1 : 0);
    common = common.subspan(is_rare ? 0 : 1);
    if (!each.subset.has(rank)) {
      continue;
    }
    const Time start = self.comm.now();
    const std::size_t earlier = self.requests.size();
    co_await each.step->run(self);
    if (each.account) {
      StepAccounts::charge(self.comm, *each.account, start);
    }
    for (; each.request_number && self.requests.size() > earlier; self.requests.pop_back()) {
      self.named.emplace_back(*each.request_number, std::move(self.requests.back()));
    }
  }
}

}  // namespace hopcast
