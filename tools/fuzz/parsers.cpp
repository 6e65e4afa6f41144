#include "tools/fuzz/parsers.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "protocols/runtime/deadlock.hpp"
#include "protocols/runtime/world.hpp"
#include "scenarios/format/scenario.hpp"
#include "scenarios/results/simulation.hpp"
#include "scenarios/sweeps/sweep.hpp"
#include "scenarios/traces/chakra_player.hpp"
#include "scenarios/traces/connection_matrix.hpp"
#include "scenarios/traces/goal_reader.hpp"
#include "scenarios/traces/trace_files.hpp"
#include "sim/process/interruption.hpp"
#include "sim/units/text.hpp"
#include "tools/cli/overrides.hpp"
#include "tools/report/rows.hpp"
#include "topologies/analysis/analysis.hpp"
#include "topologies/importers/host_list.hpp"
#include "topologies/importers/importers.hpp"
#include "validation/comparison/study.hpp"

namespace hopcast {
namespace {

constexpr int most_simulated_ranks = 64;
constexpr int most_thousands_of_events = 4;
/// Relative paths lead here, where there is no file.
constexpr const char* nowhere = "/dev/null";

/// For the readers that take a path.
class FileInMemory {
 public:
  explicit FileInMemory(std::string_view text) : file_(memfd_create("fuzz", 0)) {
    if (write(file_, text.data(), text.size()) != std::ssize(text)) {
      throw std::runtime_error("cannot make a file in memory");
    }
  }
  FileInMemory(const FileInMemory&) = delete;
  FileInMemory& operator=(const FileInMemory&) = delete;
  ~FileInMemory() { close(file_); }

  std::string path() const { return fmt::format("/proc/self/fd/{}", file_); }

 private:
  int file_;
};

/// The fuzzer must not wander through the files of its machine.
void refuse_if(bool may_name_file) {
  if (may_name_file) {
    throw InputError("the text may name a file");
  }
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

void refuse_absolute_paths(std::string_view json) {
  refuse_if(contains(json, "\"/") || contains(json, " /") || contains(json, "\\"));
}

void run_briefly(const std::function<void()>& simulation) {
  const InterruptionScope scope({}, [left = most_thousands_of_events]() mutable {
    if (--left < 0) {
      throw Interrupted();
    }
  });
  simulation();
}

void simulate_start(const ScenarioSet& scenarios) {
  const Scenario scenario = scenarios.scenario(scenarios.size() - 1);
  if (const Machine& machine = scenario.machine.model;
      machine.ranks() <= most_simulated_ranks && machine.engine != EngineKind::simgrid) {
    run_briefly([&scenario] { simulate(scenario); });
  }
}

ScenarioSet on_infiniband(std::string_view workload) {
  return ScenarioSet::parse(
      fmt::format(R"({{"machine": {{"preset": "infiniband-edr"}}, "workload": {{"type": "{}"}}}})", workload),
      nowhere);
}

/// What is written exactly must read back.
template <class T>
void read_and_write(T (*parse)(std::string_view), std::string_view text) {
  const T value = parse(text);
  const std::string written = to_string(value);
  try {
    if (parse(written) == value) {
      return;
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): reported below
  }
  throw std::logic_error(fmt::format("{} is written as {}, which is another value", text, written));
}

/// The first letter says which kind.
void read_quantity(std::string_view text) {
  const std::string_view rest = text.substr(text.empty() ? 0 : 1);
  switch (text.empty() ? 'n' : text.front()) {
    case 't':
      read_and_write(parse_time, rest);
      break;
    case 's':
      read_and_write(parse_size, rest);
      break;
    case 'r':
      read_and_write(parse_rate, rest);
      break;
    case 'c':
      parse_count(rest);
      break;
    case 'f':
      parse_flag(rest);
      break;
    case '/':
      Shard::parse(rest).has(0);
      break;
    default:
      parse_number(rest);
  }
}

void read_scenario(std::string_view text) {
  refuse_absolute_paths(text);
  const ScenarioSet scenarios = ScenarioSet::parse(text, nowhere);
  scenarios.merged();
  simulate_start(scenarios);
}

/// A flag a line: the argument of a --set, or behind "+" of a --sweep, or behind "&" of a --with.
void read_flags(std::string_view text) {
  refuse_if(contains(lower_case(text), "file") || contains(lower_case(text), "extends"));
  std::vector<std::string> settings;
  std::vector<SweepFlag> sweeps;
  for (const std::string_view line : split(trim(text), '\n')) {
    if (line.starts_with('+') || line.starts_with('&')) {
      sweeps.push_back({std::string(line.substr(1)), line.starts_with('&')});
    } else {
      settings.emplace_back(line);
    }
  }
  simulate_start(overridden(on_infiniband("ping-pong"), settings, sweeps));
}

void read_host_list(std::string_view text) {
  if (const std::size_t count = count_host_list(text); count < 1000) {
    std::vector<std::string> names = expand_host_list(text);
    std::ranges::sort(names, natural_less);
    if (names.size() != count) {
      throw std::logic_error("the list has another number of names than was counted");
    }
  }
}

void read_fabric(std::string_view text) {
  if (read_topology(text, "").cables.size() > 1000) {
    return;
  }
  const FileInMemory file(text);
  ScenarioSet scenarios = on_infiniband("dissemination");
  scenarios.set("machine.topology.type", "file");
  scenarios.set("machine.topology.file", file.path());
  summarise(*scenarios.machine(0).machine.model.fabric, {});
  simulate_start(scenarios);
}

/// GOAL, SimGrid's actions, or a connection matrix.
void read_trace(std::string_view text) {
  refuse_if(contains(text, "/") && !text.starts_with("num_ranks "));  // it may be a list of files
  const FileInMemory file(text);
  std::size_t ranks = 0;
  if (is_connection_matrix(file.path())) {
    ranks = read_connection_matrix(file.path()).nodes;
  } else {
    ranks =
        is_goal(file.path()) ? read_goal(text, "").ranks.size() : read_recording(file.path()).ranks.size();
  }
  if (ranks > most_simulated_ranks) {
    return;
  }
  ScenarioSet scenarios = on_infiniband("trace");
  scenarios.set("workload.file", file.path());
  simulate_start(scenarios);
}

/// Two GPUs both play the file.
void read_chakra_trace(std::string_view text) {
  const FileInMemory file(text);
  const auto trace = std::make_shared<ChakraTrace>(ChakraTrace{{read_chakra_graph(file.path())}});
  const ChakraPlayback playback(trace, {}, 2, {.flops = 1e15});
  ScenarioSet scenarios = on_infiniband("dissemination");
  scenarios.set("machine.node.gpu", R"({"type": "h100", "per_node": 1})");
  Scenario scenario = scenarios.scenario(0);
  scenario.machine.model.cores_per_rank = trace->ranks.front().streams + 1;
  run_briefly([&] {
    World(scenario.machine.model, scenario.mpi).run([&](Communicator& comm) {
      return playback.run(comm, false);
    });
  });
}

void read_benchmark_log(std::string_view text) {
  const FileInMemory file(text);
  const Source source{.file = file.path(), .nodes = 2};
  import_logs({&source, 1});
}

void read_study(std::string_view text) {
  refuse_absolute_paths(text);
  Study::parse(text, "study", nowhere).setup.bare();
}

void read_journal(std::string_view text) {
  const FileInMemory file(text);
  const std::filesystem::path path = file.path();
  const MergedSweep sweep = merge_journals({&path, 1}, {});
  for (const Format format : {Format::table, Format::csv, Format::json}) {
    render_rows(sweep.rows, sweep.extras, format);
  }
}

constexpr auto parsers = std::to_array<FuzzedParser>({
    {"quantity", read_quantity},
    {"scenario", read_scenario},
    {"flags", read_flags},
    {"host-list", read_host_list},
    {"topology", read_fabric},
    {"trace", read_trace},
    {"chakra", read_chakra_trace},
    {"log", read_benchmark_log},
    {"study", read_study},
    {"journal", read_journal},
});

}  // namespace

bool FuzzedParser::accepts(std::string_view text) const {
  try {
    read(text);
  } catch (const InputError&) {
    return false;
  } catch (const Deadlock&) {
    return false;
  } catch (const Interrupted&) {
    return true;
  }
  return true;
}

std::span<const FuzzedParser> fuzzed_parsers() { return parsers; }

}  // namespace hopcast
