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
    {"wait", make_wait_step, "Waits for all that the rank has started"},
    {"test", make_test_step, "Polls once"},
    {"collective", make_collective_step, "A collective among the step's ranks"},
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

std::vector<bool> named_ranks(const std::vector<std::string>& texts, const Job& job) {
  std::vector<bool> chosen(job.ranks);
  for (const std::string& text : texts) {
    const bool is_odd = same_name(text, "odd");
    if (same_name(text, "last")) {
      chosen.back() = true;
    } else if (same_name(text, "all")) {
      chosen.assign(job.ranks, true);
    } else if (is_odd || same_name(text, "even")) {
      for (int rank = is_odd ? 1 : 0; rank < job.ranks; rank += 2) {
        chosen[rank] = true;
      }
    } else if (text.empty() || text.find_first_not_of("0123456789-, ") != std::string::npos) {
      throw InputError(fmt::format(
          R"({} is none of "all", "even", "odd", "last", or numbers such as "0-7,12")", quote(text)));
    } else {
      std::ranges::for_each(listed_ranks({text}, job), [&chosen](RankId rank) { chosen[rank] = true; });
    }
  }
  return chosen;
}

RankSubset subset_within(const Stage& stage, const std::vector<std::string>& texts) {
  if (texts.empty()) {
    return stage.cast;
  }
  std::vector<bool> chosen = named_ranks(texts, stage.job);
  int count = 0;
  for (int rank = 0; rank < stage.job.ranks; ++rank) {
    chosen[rank] = chosen[rank] && stage.cast.has(rank);
    count += chosen[rank] ? 1 : 0;
  }
  return {std::make_shared<const std::vector<bool>>(std::move(chosen)), count};
}

}  // namespace

void Stage::note(std::string_view text) const {
  notes.push_back(fmt::format("{}: {}", place.substr(0, place.size() - 1), text));
}

void prepare_peers(Peers& peers, const Stage& stage, bool allows_any) {
  peers.prepare(stage.grid, allows_any);
  for (std::size_t index = 0; index < peers.size(); ++index) {
    int rank = 0;
    while (rank < stage.job.ranks && !(stage.cast.has(rank) && peers.at(index, rank))) {
      ++rank;
    }
    if (rank == stage.job.ranks) {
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
  return members;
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
  double calls = 0;
  for (std::size_t index = 0; Chosen & each : steps_) {
    const std::string name = fmt::format("steps[{}]", index++);
    in_context(name, [&] {
      each.subset = in_context("ranks", [&] { return subset_within(stage, each.ranks); });
      if (each.subset.count == 0) {
        stage.notes.push_back(fmt::format("no rank takes workload.{}{}", stage.place, name));
      } else {
        calls +=
            each.step->prepare({stage.job, stage.grid, each.subset, stage.place + name + ".", stage.notes});
      }
    });
    calls += stage.cast.count - each.subset.count;  // passing over a step takes time too
  }
  return calls;
}

Task Steps::run(ProgramRank& self) const {
  for (const Chosen& each : steps_) {
    if (each.subset.has(self.comm.rank())) {
      co_await each.step->run(self);
    }
  }
}

}  // namespace hopcast
