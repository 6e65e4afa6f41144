#include "tools/cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include <iostream>
#include <set>
#include <thread>

#include "protocols/deadlock.hpp"
#include "protocols/observer.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/cli/overrides.hpp"
#include "tools/cli/validation_commands.hpp"
#include "tools/cli/validation_flags.hpp"

namespace hopcast {
namespace {

constexpr int exit_not_verified = 1;
constexpr int exit_bad_input = 2;
constexpr int exit_deadlock = 3;

constexpr const char* examples = R"(Examples:
  hopcast run scenarios/examples/allreduce.json
  hopcast run scenario.json --set machine.nodes=64 --set workload.size=1MiB
  hopcast run scenario.json --sweep workload.size=8,4K,1M --format csv -o times.csv
  hopcast explain scenario.json --timeline timeline.json
  hopcast check scenario.json --verify
  hopcast topology fabric.topo
  hopcast import osu_allreduce.log --nodes 4 --ranks-per-node 32
  hopcast calibrate measurements.csv --preset infiniband-hdr -o machine.json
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
    app_.set_version_flag("--version", "hopcast " HOPCAST_VERSION);
    app_.footer(examples);
    app_.require_subcommand(0, 1);

    CLI::App& run = add_command("run", "Simulate every point of a scenario", "table", [this](Format format) {
      return run_command(scenarios(), threads_, detail(), timeline_, format);
    });
    add_run_options(run);
    run.add_option("--by", by_, "Also give results for each link or rank")
        ->transform(CLI::IsMember({"link", "rank"}, CLI::ignore_case))
        ->delimiter(',')
        ->allow_extra_args(false);

    add_run_options(add_command(
        "explain", "Say where a scenario's time goes, and what it depends on", "table",
        [this](Format format) { return explain_command(scenarios(), threads_, timeline_, format); }));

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

  int run(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& err) {
    try {
      app_.parse(std::vector(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::ParseError& error) {
      return app_.exit(error, out, err) == 0 ? 0 : exit_bad_input;
    }
    if (!chosen_) {
      err << app_.help();
      return exit_bad_input;
    }
    check_output(output_);
    check_output(timeline_.file);
    if (!output_.empty() &&
        std::filesystem::weakly_canonical(output_) == std::filesystem::weakly_canonical(timeline_.file)) {
      throw InputError("--timeline and --output name one file");
    }
    const Reply reply = chosen_();
    std::set<std::string_view> said;
    for (const std::string& note : reply.notes) {
      if (said.insert(note).second) {
        err << "note: " << note << "\n";
      }
    }
    const std::string& main = reply.product.empty() ? reply.text : reply.product;
    if (!output_.empty()) {
      write_file(output_, main);
    } else {
      out << main;
    }
    if (!reply.product.empty()) {
      (output_.empty() ? err : out) << reply.text;
    }
    if (!(out << std::flush)) {
      throw InputError("cannot write to standard output");
    }
    if (!reply.failure.empty()) {
      err << "hopcast: " << reply.failure << "\n";
      return exit_not_verified;
    }
    return 0;
  }

 private:
  /// The `formats` are in the order of their enumerators.
  CLI::App& add_command(const char* name, const char* help, const std::string& usual_format,
                        const std::function<Reply(Format)>& command,
                        const std::vector<std::string>& formats = {"table", "csv", "json"}) {
    CLI::App& app = *app_.add_subcommand(name, help);
    app.add_option("--format", format_,
                   fmt::format("By default {}, or as the output file's name ends", usual_format))
        ->transform(CLI::IsMember(formats, CLI::ignore_case));
    app.add_option("-o,--output", output_, "Write to a file in place of standard output")->type_name("FILE");
    app.callback([=, this] { chosen_ = [=, this] { return command(format(usual_format, formats)); }; });
    return app;
  }

  void add_validation_commands() {
    add_log_options(add_command("import", "Print benchmark logs as measurement CSV", "csv",
                                [this](Format format) { return import_command(log_options(), format); }),
                    false);
    CLI::App& calibrate = add_command(
        "calibrate", "Fit a machine file to benchmark logs, or to a study", "table", [this](Format format) {
          return calibrate_command(log_options(), format_.empty() ? Format::table : format);
        });
    add_log_options(calibrate, true);
    calibrate.get_option("--format")->description("Of the report on the fit; by default table");
    calibrate.get_option("--output")->description("The machine file; without it, standard output");
    CLI::App& validate = add_command(
        "validate", "Compare predictions with a study's measurements, with logs, or with a trace's own times",
        "table", [this](Format format) { return this->validate(format); });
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
      logs_.effort.threads = static_cast<int>(std::thread::hardware_concurrency());
      app.add_option("-j,--jobs", logs_.effort.threads, "Simulations at once; by default one for each core")
          ->check(CLI::Range(1, 1024));
    }
  }

  LogOptions log_options() const {
    LogOptions options = logs_;
    for (const std::string& setting : settings_) {
      options.settings.push_back(key_and_value("--set", setting));
    }
    if (isatty(STDERR_FILENO) != 0) {
      options.effort.on_stage = [](const std::string& stage) { std::cerr << stage << "\n"; };
    }
    return options;
  }

  void add_scenario_options(CLI::App& app, const char* help = "A scenario in JSON") {
    app.add_option("FILE", file_, help)->required();
    app.add_option("--set", settings_, "Override a key")->type_name("KEY=VALUE")->allow_extra_args(false);
    app.add_option("--sweep", sweeps_, "Run once for each value")
        ->type_name("KEY=A,B")
        ->allow_extra_args(false);
  }

  void add_run_options(CLI::App& app) {
    add_scenario_options(app);
    app.add_option("-j,--jobs", threads_, "Points to run at once")->check(CLI::Range(1, 1024));
    CLI::Option* file =
        app.add_option("--timeline", timeline_.file, "Also write the run as trace events for Perfetto")
            ->type_name("FILE");
    app.add_option("--timeline-ranks", timeline_.ranks, "Only these, such as 0-7,12")->needs(file);
    app.add_option("--timeline-from", timeline_.from, "Only from this time")->needs(file);
    app.add_option("--timeline-to", timeline_.to, "Only up to this time")->needs(file);
  }

  Reply validate(Format format) {
    if (!is_scenario(logs_.files.front())) {
      if (!validation_.measured.empty()) {
        throw InputError("--measured is for a scenario with a trace workload");
      }
      return validate_command(log_options(), validation_, format);
    }
    if (logs_.files.size() > 1 || logs_.describes_logs() || !logs_.preset.empty()) {
      throw InputError("give a scenario alone, without the flags for logs; --set changes its keys");
    }
    file_ = logs_.files.front();
    return validate_trace_command(scenarios(), validation_, format);
  }

  Format format(const std::string& usual, const std::vector<std::string>& formats) const {
    const auto by_ending = std::ranges::find_if(
        formats, [this](const std::string& name) { return lower_case(output_).ends_with("." + name); });
    const std::string& otherwise = by_ending == formats.end() ? usual : *by_ending;
    return static_cast<Format>(std::ranges::find(formats, format_.empty() ? otherwise : format_) -
                               formats.begin());
  }

  void check_output(const std::string& output) const {
    if (output.empty()) {
      return;
    }
    std::vector<std::string> inputs = logs_.files;
    inputs.insert(inputs.end(), {file_, validation_.against, validation_.measured});
    for (const std::string& input : inputs) {
      if (std::error_code absent; std::filesystem::equivalent(output, input, absent)) {
        throw InputError(fmt::format("the output would overwrite {}", input));
      }
    }
    check_writable(output);
  }

  Detail detail() const { return {std::ranges::count(by_, "link") > 0, std::ranges::count(by_, "rank") > 0}; }

  ScenarioSet scenarios() const { return with_flags(ScenarioSet::load(file_)); }

  ScenarioSet with_flags(ScenarioSet set) const { return overridden(std::move(set), settings_, sweeps_); }

  CLI::App app_{"Hopcast predicts how long communication takes on a cluster.", "hopcast"};
  std::function<Reply()> chosen_;
  std::string file_;
  std::string topic_;
  std::string format_;
  std::string output_;
  std::vector<std::string> settings_;
  std::vector<std::string> sweeps_;
  std::vector<std::string> by_;
  LogOptions logs_;
  ValidateOptions validation_;
  TimelineOptions timeline_;
  int threads_ = 1;
  bool verifies_ = false;
};

}  // namespace

int run_command_line(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& err) {
  const auto fail = [&err](std::string_view message, int status) {
    err << "hopcast: " << message << "\n";
    return status;
  };
  try {
    return CommandLine().run(arguments, out, err);
  } catch (const Deadlock& deadlock) {
    return fail(deadlock.what(), exit_deadlock);
  } catch (const WrongResult& wrong) {
    return fail(wrong.what(), exit_not_verified);
  } catch (const InputError& error) {
    return fail(error.what(), exit_bad_input);
  } catch (const std::filesystem::filesystem_error& error) {
    return fail(error.what(), exit_bad_input);
  } catch (const std::bad_alloc&) {
    return fail("the scenario needs more memory than this process may have", exit_bad_input);
  }
}

}  // namespace hopcast
