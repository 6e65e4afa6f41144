#include "tools/cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <set>

#include "protocols/deadlock.hpp"
#include "protocols/observer.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output_file.hpp"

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
  hopcast list presets

A whole scenario:
  {"machine": {"preset": "infiniband-edr", "nodes": 16},
   "workload": {"type": "collective", "operation": "allreduce", "size": "1MiB"}}

Exit status: 0 done, 1 not verified, 2 bad input, 3 deadlock.)";

bool may_replace(const std::string& key, const std::string& other) {
  return other.starts_with(key + ".") || (key.ends_with(".o") && other.starts_with(key + "_"));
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
    if (!output_.empty()) {
      write_file(output_, reply.text);
    } else if (!(out << reply.text << std::flush)) {
      throw InputError("cannot write to standard output");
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
    if (std::error_code absent; std::filesystem::equivalent(output_, file_, absent)) {
      throw InputError(fmt::format("the output would overwrite {}", file_));
    }
    check_writable(output_);
  }

  Detail detail() const { return {std::ranges::count(by_, "link") > 0, std::ranges::count(by_, "rank") > 0}; }

  ScenarioSet scenarios() const { return with_flags(ScenarioSet::load(file_)); }

  ScenarioSet with_flags(ScenarioSet set) const {
    std::vector<std::pair<std::string, bool>> named;
    const auto apply = [&](const char* flag, const std::string& argument, auto method) {
      const std::size_t equals = argument.find('=');
      if (equals == std::string::npos) {
        throw InputError(fmt::format("{} takes KEY=VALUE, not {}", flag, quote(argument)));
      }
      const std::string key = canonical_key(argument.substr(0, equals));
      const bool sweeps = method == &ScenarioSet::sweep;
      for (const auto& [earlier, was_swept] : named) {
        if (sweeps && (earlier == key || (!was_swept && may_replace(key, earlier)))) {
          throw InputError(
              fmt::format("the sweep of {} would override another flag's {}", quote(key), quote(earlier)));
        }
      }
      named.emplace_back(key, sweeps);
      in_context(flag, [&] { (set.*method)(key, argument.substr(equals + 1)); });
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
