#pragma once

#include <algorithm>

#include "scenarios/programs/peers.hpp"
#include "scenarios/programs/step_accounts.hpp"

namespace hopcast {

struct RankSubset {
  /// Whether each rank is in the subset; null if all are, or if `listed` names them.
  std::shared_ptr<const std::vector<bool>> chosen;
  int count;
  /// The ranks of a small subset, rising; otherwise null.
  std::shared_ptr<const std::vector<int>> listed = nullptr;

  bool has(int rank) const {
    return listed ? std::ranges::binary_search(*listed, rank) : !chosen || (*chosen)[rank];
  }
  /// The subset's ranks, rising.
  std::vector<int> members() const;
};

/// The names that a program gives to its steps and its requests.
struct ProgramNames {
  struct Use {
    int number;
    bool is_started = false;
  };

  Use& request(const std::string& name);

  StepAccounts steps;
  std::map<std::string, Use> requests;
};

/// What a step is prepared for. The references last only for the call.
struct Stage {
  const Job& job;
  const RankGrid& grid;
  RankSubset cast;
  /// The step's path, as a prefix for messages: "steps[1].steps[0]."
  std::string place;
  std::vector<std::string>& notes;
  ProgramNames* names = nullptr;

  void note(std::string_view text) const;
};

/// Prepares the peers, and notes those that exist for none of the step's ranks.
void prepare_peers(Peers& peers, const Stage& stage, bool allows_any = false);

struct ProgramRank {
  Communicator& comm;
  /// The requests of its non-blocking steps since its last wait.
  std::vector<Request> requests;
  /// The working set: the bytes of those requests, and of one-sided operations that are not yet completed.
  Bytes in_messages;
  Bytes in_window;
  /// The open requests that have a name, each with its number. They are not among `requests`.
  std::vector<std::pair<int, Request>> named;

  /// `more` is the size of a blocking step's buffers.
  void set_working_set(Bytes more = {}) const { comm.set_working_set(in_messages + in_window + more); }
};

/// One step of a program. After `prepare` it is constant.
class Step {
 public:
  Step() = default;
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  virtual ~Step() = default;

  /// The step's keys, other than `type` and `ranks`.
  virtual Parameters parameters() { return {}; }
  /// Checks the step, and returns the number of calls that all ranks make for it. Throws InputError.
  virtual double prepare(const Stage& stage) { return stage.cast.count; }
  virtual Task run(ProgramRank& self) const = 0;
  /// Whether it leaves requests for a later wait.
  virtual bool starts_requests() const { return false; }
  /// Its line in the table of steps, unless the user names it; empty if its own steps have the lines.
  virtual std::string label(const std::string& type) const { return type; }
};

/// Steps in order, each on its own ranks.
class Steps {
 public:
  Parameter parameter(std::string help);
  double prepare(const Stage& stage);
  Task run(ProgramRank& self) const;

 private:
  struct Chosen {
    std::string type;
    std::shared_ptr<Step> step;
    std::vector<std::string> ranks;
    RankSubset subset;
    std::string name;
    std::string request;
    std::optional<int> account;
    std::optional<int> request_number;

    Parameters parameters();
    void enter_names(ProgramNames& names);
  };

  std::vector<Chosen> steps_;
  /// The places of the steps that many ranks take. Each rank looks at them all.
  std::vector<int> common_;
  /// A rank and a place for each of the other steps that it takes, sorted.
  std::vector<std::pair<int, int>> rare_;
};

enum class Messaging : std::uint8_t { send, recv, sendrecv, isend, irecv };
enum class WindowCall : std::uint8_t {
  put,
  get,
  accumulate,
  get_accumulate,
  fetch_and_op,
  compare_and_swap,
  post,
  start,
  lock,
  flush,
  unlock,
  fence,
  complete,
  wait
};

std::unique_ptr<Step> make_compute_step();
std::unique_ptr<Step> make_message_step(Messaging kind);
std::unique_ptr<Step> make_wait_step();
std::unique_ptr<Step> make_test_step();
std::unique_ptr<Step> make_collective_step();
std::unique_ptr<Step> make_neighbour_step();
std::unique_ptr<Step> make_window_step(WindowCall call);
std::unique_ptr<Step> make_loop_step();

}  // namespace hopcast
