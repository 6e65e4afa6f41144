#include "protocols/collectives/algorithms.hpp"
#include "scenarios/workloads/workload.hpp"

namespace hopcast {
namespace {

/// Each distinct value of a column of the algorithm table, explained by the other column's values beside it.
std::vector<Choice> choices_of(std::string_view Algorithm::* column, std::string_view Algorithm::* beside) {
  std::vector<Choice> choices;
  for (const Algorithm& algorithm : algorithms()) {
    const auto same = std::ranges::find(choices, algorithm.*column, &Choice::name);
    if (same == choices.end()) {
      choices.push_back({std::string(algorithm.*column), std::string(algorithm.*beside)});
    } else {
      same->help += fmt::format(", {}", algorithm.*beside);
    }
  }
  return choices;
}

class Collective final : public Workload {
 public:
  Parameters parameters() override {
    std::vector<Choice> names = choices_of(&Algorithm::name, &Algorithm::operation);
    names.insert(names.begin(), {"default", "Chosen by size and rank count"});
    return {choice("operation", operation_, operations(), "The collective").required(),
            choice("algorithm", name_, names, "How it is done"),
            size_parameter(call_.size, "As OSU counts it: the vector, or for alltoall each peer's block"),
            value("root", call_.root, "The root of a bcast")};
  }

  void prepare(const Job& job) override {
    check_rank("root", call_.root, job);
    if (call_.root != 0 && operation_ != "bcast") {
      throw InputError(fmt::format("root is {}, but {} has no root", call_.root, operation_));
    }
    algorithm_ = name_ == "default" ? &default_algorithm(operation_, call_, job.ranks)
                                    : find_algorithm(operation_, name_);
    if (algorithm_ == nullptr) {
      const std::vector<Choice> all = operations();
      throw InputError(fmt::format("{} has no algorithm \"{}\"; it has {}", operation_, name_,
                                   std::ranges::find(all, operation_, &Choice::name)->help));
    }
    check_in_flight(algorithm_->floods ? std::int64_t{job.ranks} * (job.ranks - 1) : 0);
  }

  Task run(Communicator& comm) const override { return run_collective(*algorithm_, comm, call_); }

  void report(const Outcome& /*outcome*/, Result& result) const override {
    result.algorithm = algorithm_->name;
  }

 private:
  static std::vector<Choice> operations() { return choices_of(&Algorithm::operation, &Algorithm::name); }

  std::string operation_;
  std::string name_ = "default";
  Call call_{.size = Bytes(8)};
  const Algorithm* algorithm_ = nullptr;
};

}  // namespace

std::unique_ptr<Workload> make_collective() { return std::make_unique<Collective>(); }

}  // namespace hopcast
