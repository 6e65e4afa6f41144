#include "tools/cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <map>

#include "protocols/runtime/data_observer.hpp"
#include "protocols/runtime/deadlock.hpp"
#include "scenarios/format/limits.hpp"
#include "sim/process/file_guard.hpp"
#include "sim/process/parallel.hpp"
#include "sim/process/version.hpp"
#include "sim/units/error.hpp"
#include "sim/units/text.hpp"
#include "tools/api/output_file.hpp"
#include "tools/api/validation.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/overrides.hpp"
#include "tools/cli/sweep_flags.hpp"
#include "tools/cli/termination_message.hpp"
#include "tools/cli/validation_flags.hpp"
#include "tools/report/progress_line.hpp"

namespace hopcast {
namespace {

constexpr const char* examples = R"(Examples:
  hopcast run scenarios/examples/allreduce.json
  hopcast run scenario.json --set machine.nodes=64 --set workload.size=1MiB
  hopcast run scenario.json --sweep workload.size=8,4K,1M --format csv -o times.csv
  hopcast run scenario.json --sweep workload.size=8:1M:x2 --sweep workload.algorithm=default,ring \
      --baseline workload.algorithm=default --report times.html
  hopcast tune scenario.json -o rules.conf
  hopcast explain scenario.json --timeline timeline.json
  hopcast advise scenario.json --max-nodes 4
  hopcast check scenario.json --verify
  hopcast topology fabric.topo
  hopcast import osu_allreduce.log --nodes 4 --ranks-per-node 32
  hopcast calibrate measurements.csv --preset infiniband-hdr -o machine.json
  hopcast calibrate osu_latency.log nodes=2 osu_allreduce.log nodes=4 ranks_per_node=32
  hopcast validate study.json --max-error 0.2
  hopcast validate osu_bw.log --against machine.json
  hopcast list presets

A whole scenario:
  {"machine": {"preset": "infiniband-edr", "nodes": 16},
   "workload": {"type": "collective", "operation": "allreduce", "size": "1MiB"}}

Exit status: 0 done, 1 not verified or above --max-error, 2 bad input, 3 deadlock.)";

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", fmt::format("hopcast {}", version()));
    app_.footer(examples);
    app_.require_subcommand(0, 1);

    add_simulating_commands();
    CLI::App& check =
        add_command("check", "Check a scenario, and print it with its preset and defaults", "json",
                    [this](Format format) { return check_command(scenarios(), verifies_, format); });
    add_scenario_options(check);
    check.add_flag("--verify", verifies_, "Also prove on symbolic data that its collectives are correct");

    add_scenario_options(
        add_command(
            "topology", "Describe or draw the fabric of a scenario or a topology file", "table",
            [this](Format format) { return topology_command(with_flags(load_fabric(file_)), format); },
            {"table", "csv", "json", "dot"}),
        "A scenario, the output of ibnetdiscover, a Slurm topology.conf, or a Graphviz graph");

    add_validation_commands();
    add_command("list", "Show what can be chosen", "table", [this](Format format) {
      return list_command(topic_, format);
    }).add_option("TOPIC", topic_, "presets, workloads, algorithms, ..., or a preset's name for its sources");

    add_command("schema", "Print the JSON Schema of scenarios, or a table of their keys", "json",
                schema_command);
  }

  ExitStatus run(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& err) {
    try {
      app_.parse(std::vector(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::ParseError& error) {
      return app_.exit(error, out, err) == 0 ? ExitStatus::done : ExitStatus::bad_input;
    }
    if (!chosen_) {
      err << app_.help();
      return ExitStatus::bad_input;
    }
    const FileGuard guard;
    check_files();
    run_.makes_report = !report_.empty();
    const CommandOutput result = work();
    deliver(result, output_, report_, out, err);
    if (!spent_journal_.empty() && result.failure.empty()) {
      std::filesystem::remove(spent_journal_);
    }
    if (!result.failure.empty()) {
      err << "hopcast: " << with_flag_names(result.failure) << "\n";
      return result.status;
    }
    return ExitStatus::done;
  }

 private:
  void check_files() const {
    const std::string journal = run_.sweep.journal;
    const std::string set_aside =
        std::filesystem::is_regular_file(journal) && !run_.sweep.resumes ? journal + ".old" : "";
    check_outputs({output_, run_.timeline.file, report_, journal, set_aside}, logs_.files);
  }

  CommandOutput work() const {
    const TerminationMessage on_stop("hopcast: stopped, with no result written\n");
    const HeartbeatScope heartbeats(heartbeat_line());
    const ThreadsScope threads(threads_);
    return chosen_();
  }

  CLI::App& add_command(const char* name, const char* help, const std::string& usual_format,
                        const std::function<CommandOutput(Format)>& command,
                        const std::vector<std::string>& formats = {"table", "csv", "json"}) {
    CLI::App& app = *app_.add_subcommand(name, help);
    app.add_option("--format", format_,
                   fmt::format("By default {}, or as the output file's name ends", usual_format))
        ->transform(CLI::IsMember(formats, CLI::ignore_case));
    app.add_option("-o,--output", output_, "Write to a file in place of standard output")->type_name("FILE");
    app.callback([=, this] { chosen_ = [=, this] { return command(format(usual_format, formats)); }; });
    return app;
  }

  void add_simulating_commands() {
    CLI::App& run = add_command("run", "Simulate every point of a scenario", "table",
                                [this](Format format) { return simulate(format); });
    add_run_options(run);
    add_sweep_flags(run, run_.sweep);

    CLI::App& merge =
        add_command("merge", "Print a sweep from its journals, such as those of its shards", "table",
                    [this](Format format) { return merge_command(logs_.files, run_, format); });
    merge.add_option("FILE", logs_.files, "Journals, or the output files beside them")->required();
    add_baseline_flag(merge, run_.sweep);
    for (CLI::App* command : {&run, &merge}) {
      command->add_flag("--wide", run_.is_wide, "Show every column in a table, also those that never vary");
    }
    add_report(merge);

    add_run_options(add_command(
        "explain", "Say where a scenario's time goes, and what it depends on", "table",
        [this](Format format) { return explain_command(scenarios(), run_.threads, run_.timeline, format); }));

    CLI::App& advise = add_command(
        "advise", "Say what a prediction's interval owes to each unknown, and what would narrow it most",
        "table", [this](Format format) {
          return present(hopcast::advise(scenarios(), max_nodes_, {run_.threads}), format);
        });
    add_scenario_options(advise);
    add_threads(advise, run_.threads);
    advise.add_option("--max-nodes", max_nodes_, "The most nodes that you can run a benchmark on")
        ->capture_default_str()
        ->check(CLI::Range(1, most_ranks));

    CLI::App& tune = add_command(
        "tune", "Find the fastest of Open MPI's algorithms, and write them as its rules", "table",
        [this](Format format) {
          return present(hopcast::tune(scenarios(), run_.threads, progress_line("runs"), datatypes_), format);
        });
    add_scenario_options(tune);
    add_threads(tune, run_.threads);
    tune.add_flag_callback(
        "--plain-datatypes", [this] { datatypes_ = Datatypes::plain; },
        "Tune more, for programs whose ranks all send and receive with the same datatype in a call, whose "
        "data starts at offset 0, and never pass 0 or NULL for a datatype that MPI ignores");
    makes_file(tune, "Of the table of gains; by default table",
               "The rules file; without it, standard output");
  }

  /// Its -o is for what it makes, so that name says nothing of the format.
  void makes_file(CLI::App& app, const char* format_help, const char* output_help) {
    app.get_option("--format")->description(format_help);
    app.get_option("--output")->description(output_help);
    app.preparse_callback([this](std::size_t /*arguments*/) { format_ = "table"; });
  }

  void add_validation_commands() {
    add_log_options(
        add_command("import", "Print benchmark logs as measurement CSV", "csv",
                    [this](Format format) { return present(import_measurements(log_options()), format); }),
        false);
    CLI::App& calibrate =
        add_command("calibrate", "Fit a machine file to benchmark logs, or to a study", "table",
                    [this](Format format) { return present(hopcast::calibrate(log_options()), format); });
    add_log_options(calibrate, true);
    makes_file(calibrate, "Of the report on the fit; by default table",
               "The machine file; without it, standard output");
    CLI::App& validate = add_command(
        "validate", "Compare predictions with a study's measurements, with logs, or with a trace's own times",
        "table",
        [this](Format format) { return present(hopcast::validate(log_options(), validation_), format); });
    add_log_options(validate, true);
    add_comparison_flags(validate, validation_);
  }

  void add_log_options(CLI::App& app, bool simulates) {
    add_log_flags(app, logs_);
    if (simulates) {
      app.add_option("--preset", logs_.preset,
                     "The kind of machine, for all that the measurements leave open");
      app.add_option("--set", settings_, "A key that you know, and that is not fitted")
          ->type_name("KEY=VALUE")
          ->allow_extra_args(false);
      add_threads(app, logs_.effort.threads);
      add_report(app);
    }
  }

  LogOptions log_options() const {
    LogOptions options = with_described_files(logs_);
    for (const std::string& setting : settings_) {
      options.settings.push_back(key_and_value("--set", setting));
    }
    if (isatty(STDERR_FILENO) != 0) {
      options.effort.on_stage = [](const std::string& stage) { std::cerr << stage + "\033[K\n"; };
    }
    return options;
  }

  void add_scenario_options(CLI::App& app, const char* help = "A scenario in JSON") {
    app.add_option("FILE", file_, help)->required();
    app.add_option("--set", settings_, "Override a key")->type_name("KEY=VALUE")->allow_extra_args(false);
    for (const auto& [flag, about] :
         {std::pair("--sweep", "Run once for each value, or over a range such as 8B:1MiB:x2"),
          {"--with", "Vary a key together with the --sweep before it"}}) {
      const auto take = [this, is_tied = flag == std::string_view("--with")](const std::string& argument) {
        sweeps_.push_back({argument, is_tied});
      };
      app.add_option_function<std::string>(flag, take, about)->type_name("KEY=A,B")->trigger_on_parse();
    }
  }

  void add_threads(CLI::App& app, int& threads) {
    threads = available_cores();
    app.add_option("-j,--jobs", threads, "Simulations at once; by default one for each core")
        ->check(CLI::Range(1, 1024));
    app.add_option("--threads", threads_, "Threads within one simulation; by default the idle cores")
        ->check(CLI::Range(1, 1024));
  }

  void add_report(CLI::App& app) {
    app.add_option("--report", report_, "Also write a page of charts")->type_name("FILE.html");
  }

  void add_run_options(CLI::App& app) {
    add_scenario_options(app);
    add_threads(app, run_.threads);
    add_report(app);
    TimelineOptions& timeline = run_.timeline;
    CLI::Option* file =
        app.add_option("--timeline", timeline.file, "Also write the run as trace events for Perfetto")
            ->type_name("FILE");
    app.add_option("--timeline-ranks", timeline.ranks, "Only these, such as 0-7,12")->needs(file);
    app.add_option("--timeline-from", timeline.from, "Only from this time")->needs(file);
    app.add_option("--timeline-to", timeline.to, "Only up to this time")->needs(file);
  }

  /// A sweep that is written to a file has a journal beside that. It stays if a point fails, and a shard's
  /// stays for `merge`.
  CommandOutput simulate(Format format) {
    const ScenarioSet set = scenarios();
    SweepOptions& sweep = run_.sweep;
    const bool is_shard = app_.get_subcommand("run")->count("--shard") > 0;
    const bool is_file =
        !output_.empty() && (!std::filesystem::exists(output_) || std::filesystem::is_regular_file(output_));
    if (sweep.journal.empty() && is_file && (set.size() > 1 || sweep.resumes || is_shard)) {
      sweep.journal = journal_beside(output_);
      spent_journal_ = is_shard ? "" : sweep.journal;
      check_files();
    }
    if (sweep.resumes && sweep.journal.empty()) {
      throw InputError("--resume needs the -o FILE or the --journal FILE of the earlier run");
    }
    return run_command(set, run_, format);
  }

  Format format(const std::string& usual, const std::vector<std::string>& formats) const {
    const auto by_ending = std::ranges::find_if(
        formats, [this](const std::string& name) { return lower_case(output_).ends_with("." + name); });
    const std::string& otherwise = by_ending == formats.end() ? usual : *by_ending;
    const std::map<std::string, Format> by_name{
        {"table", Format::table}, {"csv", Format::csv}, {"json", Format::json}, {"dot", Format::dot}};
    return by_name.at(format_.empty() ? otherwise : format_);
  }

  ScenarioSet scenarios() const { return with_flags(ScenarioSet::load(file_)); }

  ScenarioSet with_flags(ScenarioSet set) const {
    set = overridden(std::move(set), settings_, sweeps_);
    note_inputs(set.files());
    return set;
  }

  CLI::App app_{"Hopcast predicts how long communication takes on a cluster.", "hopcast"};
  std::function<CommandOutput()> chosen_;
  std::string file_;
  std::string topic_;
  std::string format_;
  std::optional<int> threads_;
  std::string output_;
  std::vector<std::string> settings_;
  std::vector<SweepFlag> sweeps_;
  std::string report_;
  std::filesystem::path spent_journal_;
  RunOptions run_;
  LogOptions logs_;
  ValidateOptions validation_;
  bool verifies_ = false;
  int max_nodes_ = usual_advised_nodes;
  Datatypes datatypes_ = Datatypes::any;
};

}  // namespace

int run_command_line(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& err) {
  const auto fail = [&err](const char* message, ExitStatus status) {
    err << "hopcast: " << with_flag_names(message) << "\n";
    return static_cast<int>(status);
  };
  try {
    return static_cast<int>(CommandLine().run(arguments, out, err));
  } catch (const Deadlock& deadlock) {
    return fail(deadlock.what(), ExitStatus::deadlock);
  } catch (const WrongResult& wrong) {
    return fail(wrong.what(), ExitStatus::not_verified);
  } catch (const InputError& error) {
    return fail(error.what(), ExitStatus::bad_input);
  } catch (const std::filesystem::filesystem_error& error) {
    return fail(error.what(), ExitStatus::bad_input);
  } catch (const std::bad_alloc&) {
    return fail("the scenario needs more memory than this process may have", ExitStatus::bad_input);
  }
}

int run_program(int argc, const char* const* argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // a write past a limit on file sizes then fails like any other
  std::signal(SIGPIPE, SIG_IGN);  // so that the files are written also if nobody reads the streams
  return run_command_line({argv + 1, argv + argc}, std::cout, std::cerr);
}

}  // namespace hopcast
