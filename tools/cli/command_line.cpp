#include "tools/cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include <iostream>
#include <set>
#include <thread>

#include "protocols/deadlock.hpp"
#include "protocols/observer.hpp"
#include "scenarios/limits.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"
#include "sim/units.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/cli/validation_commands.hpp"

namespace hopcast {
namespace {

constexpr int exit_not_verified = 1;
constexpr int exit_bad_input = 2;
constexpr int exit_deadlock = 3;

constexpr const char* examples = R"(Examples:
  hopcast run scenarios/examples/allreduce.json
  hopcast run scenario.json --set machine.nodes=64 --set workload.size=1MiB
  hopcast run scenario.json --sweep workload.size=8,4K,1M --format csv -o times.csv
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

bool may_replace(const std::string& key, const std::string& other) {
  return other.starts_with(key + ".") || (key.ends_with(".o") && other.starts_with(key + "_"));
}

std::pair<std::string, std::string> key_and_value(const char* flag, const std::string& argument) {
  const std::size_t equals = argument.find('=');
  if (equals == std::string::npos) {
    throw InputError(fmt::format("{} takes KEY=VALUE, not {}", flag, quote(argument)));
  }
  return {canonical_key(argument.substr(0, equals)), argument.substr(equals + 1)};
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "hopcast " HOPCAST_VERSION);
    app_.footer(examples);
    app_.require_subcommand(0, 1);

    CLI::App& run = add_command("run", "Simulate every point of a scenario", "table", [this](Format format) {
      return run_command(scenarios(), threads_, detail(), format);
    });
    add_scenario_options(run);
    run.add_option("-j,--jobs", threads_, "Points to run at once")->check(CLI::Range(1, 1024));
    run.add_option("--by", by_, "Also give results for each link or rank")
        ->transform(CLI::IsMember({"link", "rank"}, CLI::ignore_case))
        ->delimiter(',')
        ->allow_extra_args(false);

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
    if (!output_.empty()) {
      check_output();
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
    CLI::App& validate =
        add_command("validate", "Compare predictions with a study's measurements, or with logs", "table",
                    [this](Format format) { return validate_command(log_options(), validation_, format); });
    add_log_options(validate, true);
    validate.add_option("--against", validation_.against, "Fit nothing, and use this machine file or preset")
        ->type_name("MACHINE");
    const auto add_fraction = [&validate](const char* flag, auto& target, const char* help) {
      return validate
          .add_option_function<std::string>(
              flag,
              [flag, &target](const std::string& text) {
                target = in_context(flag, [&] { return parse_number(text); });
                if (target >= 5 && text.find('%') == std::string::npos) {
                  throw InputError(fmt::format("{} is a fraction, so write {}% or, if you mean it, {:g}%",
                                               flag, text, 100 * parse_number(text)));
                }
              },
              help)
          ->type_name("FRACTION");
    };
    add_fraction("--tolerance", validation_.tolerance,
                 "Beyond this a point is slower or faster than it should be; 25% by default")
        ->needs("--against");
    add_fraction("--max-error", validation_.max_error,
                 "Exit with status 1 above this error, such as 0.2 or 20%");
    validate
        .add_option("--gate", validation_.gate,
                    "The error that --max-error limits: median for a study, p90 with --against")
        ->transform(CLI::IsMember({"median", "p90", "worst"}, CLI::ignore_case))
        ->needs("--max-error");
  }

  void add_log_options(CLI::App& app, bool simulates) {
    Source& source = logs_.source;
    app.add_option(
           "FILE", logs_.files,
           "Output of OSU, IMB, Netgauge, NetPIPE, nccl-tests or perftest; measurement CSV; or a study")
        ->required();
    app.add_option("--nodes", source.nodes, "Of the job that wrote the logs")
        ->check(CLI::Range(1, most_ranks));
    app.add_option("--ranks-per-node", source.ranks_per_node, "Of that job")
        ->check(CLI::Range(1, most_ranks));
    app.add_option_function<std::string>(
        "--placement",
        [&source](const std::string& name) {
          source.seating = static_cast<Seating>(
              in_context("--placement", [&] { return index_among(seating_names, name); }));
        },
        "Of its ranks: block or cyclic; for a pair within a node, same-socket or cross-socket");
    for (CLI::Option* selection :
         {app.add_option("--benchmark", source.benchmarks,
                         "Only these benchmarks; it also names that of nccl-tests"),
          app.add_option("--ranks", source.ranks, "Only the tables of these rank counts"),
          app.add_option("--table", source.tables, "Only these tables of each file, counted from 1")}) {
      selection->delimiter(',')->allow_extra_args(false);
    }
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

  Format format(const std::string& usual, const std::vector<std::string>& formats) const {
    const auto by_ending = std::ranges::find_if(
        formats, [this](const std::string& name) { return lower_case(output_).ends_with("." + name); });
    const std::string& otherwise = by_ending == formats.end() ? usual : *by_ending;
    return static_cast<Format>(std::ranges::find(formats, format_.empty() ? otherwise : format_) -
                               formats.begin());
  }

  void check_output() const {
    std::vector<std::string> inputs = logs_.files;
    inputs.insert(inputs.end(), {file_, validation_.against});
    for (const std::string& input : inputs) {
      if (std::error_code absent; std::filesystem::equivalent(output_, input, absent)) {
        throw InputError(fmt::format("the output would overwrite {}", input));
      }
    }
    check_writable(output_);
  }

  Detail detail() const { return {std::ranges::count(by_, "link") > 0, std::ranges::count(by_, "rank") > 0}; }

  ScenarioSet scenarios() const { return with_flags(ScenarioSet::load(file_)); }

  ScenarioSet with_flags(ScenarioSet set) const {
    std::vector<std::pair<std::string, bool>> named;
    const auto apply = [&](const char* flag, const std::string& argument, auto method) {
      const auto setting = key_and_value(flag, argument);
      const std::string& key = setting.first;
      const bool sweeps = method == &ScenarioSet::sweep;
      for (const auto& [earlier, was_swept] : named) {
        if (sweeps && (earlier == key || (!was_swept && may_replace(key, earlier)))) {
          throw InputError(
              fmt::format("the sweep of {} would override another flag's {}", quote(key), quote(earlier)));
        }
      }
      named.emplace_back(key, sweeps);
      in_context(flag, [&] { (set.*method)(key, setting.second); });
    };
    for (const std::string& setting : settings_) {
      apply("--set", setting, &ScenarioSet::set);
    }
    for (const std::string& sweep : sweeps_) {
      apply("--sweep", sweep, &ScenarioSet::sweep);
    }
    return set;
  }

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
