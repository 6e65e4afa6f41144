#include "tools/cli/sweep_flags.hpp"

#include "tools/cli/overrides.hpp"

namespace hopcast {

using Texts = std::vector<std::string>;

void add_baseline_flag(CLI::App& app, SweepOptions& options) {
  const auto take = [&options](const Texts& arguments) {
    for (const std::string& argument : arguments) {
      options.baseline.push_back(key_and_value("--baseline", argument));
    }
  };
  app.add_option_function<Texts>("--baseline", take,
                                 "Add each point's speed-up over that with this swept value")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void add_sweep_flags(CLI::App& app, SweepOptions& options) {
  const auto take_details = [&options](const Texts& names) {
    for (const DetailTable& table : detail_tables) {
      options.extras.*table.is_wanted = std::ranges::count(names, table.subject) > 0;
    }
  };
  Texts subjects;
  std::ranges::transform(detail_tables, std::back_inserter(subjects), &DetailTable::subject);
  app.add_option_function<Texts>(
         "--by", take_details,
         "Also give results for each link, rank, flow or step, or the deepest queues over time")
      ->transform(CLI::IsMember(subjects, CLI::ignore_case))
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_flag("--counts", options.extras.counts, "Add each point's numbers of switches and cables");
  add_baseline_flag(app, options);
  app.add_option_function<std::string>(
         "--shard", [&options](const std::string& text) { options.shard = Shard::parse(text); },
         "Run one of N parts of the sweep; I counts from 0 or from 1")
      ->type_name("I/N");
  app.add_option_function<std::string>(
         "--journal", [&options](const std::string& file) { options.journal = file; },
         "Keep rows here as they finish; by default beside the output file, until the sweep ends")
      ->type_name("FILE");
  app.add_flag("--resume", options.resumes, "Go on from the journal");
}

}  // namespace hopcast
