// The Intel MPI Benchmarks. Their MB differs between versions, so only times and message rates are read.

#include <algorithm>

#include "sim/units/text.hpp"
#include "validation/readers/log.hpp"

namespace hopcast {
namespace {

class ImbReader {
 public:
  LogTables read(std::span<const Line> lines) {
    for (const Line& line : lines) {
      if (line.has("IMB-P2P part") || line.has("MPI-1 part")) {
        pairs_halves_ = line.has("P2P");
      } else if (line.text.starts_with("# Benchmarking ")) {
        tables_.push_back({std::string(line.after("Benchmarking")), line.number});
        columns_.clear();
        groups_ = 1;
        aggregate_ = false;
      } else if (tables_.empty()) {
        continue;
      } else if (line.has("#repetitions")) {
        columns_ = line.fields();
        classify(tables_.back());
      } else if (line.text.starts_with('#')) {
        read_comment(tables_.back(), line);
      } else if (!columns_.empty()) {
        read_row(tables_.back(), line);
      }
    }
    return std::move(tables_);
  }

 private:
  void read_comment(LogTable& table, const Line& line) {
    if (!columns_.empty()) {
      columns_.clear();
    } else if (line.has("#processes =")) {
      table.ranks = table.job_ranks = line.count_after("=");
    } else if (line.has("groups of") && line.count_after("(") && line.count_after("groups of")) {
      groups_ = *line.count_after("(");
      table.ranks = table.job_ranks = static_cast<int>(
          std::min<std::int64_t>(std::int64_t{groups_} * *line.count_after("groups of"), 1 << 30));
    } else if (line.has("additional process") && table.ranks) {
      table.job_ranks = *table.ranks + line.count_after("(").value_or(0);
    } else if (line.has("MODE:")) {
      aggregate_ = line.after("MODE:") == "AGGREGATE";
    }
  }

  bool classify_collective(Experiment& experiment, const std::string& name) const {
    for (const std::string_view operation : collective_names) {
      const bool nonblocking = same_name("i" + std::string(operation), name);
      if ((nonblocking || same_name(operation, name)) && operation != "reduce-scatter-block") {
        experiment.benchmark = operation;
        experiment.method = name == "barrier" ? Method::loop : Method::barrier;
        if (nonblocking) {
          experiment.keys["nonblocking"] = "true";
        }
        if (groups_ > 1) {
          experiment.keys["groups"] = std::to_string(groups_);
        }
        return true;
      }
    }
    return false;
  }

  static bool classify_one_sided(LogTable& table, const std::string& name) {
    for (const auto& [known, operation] : {std::pair("unidir_put", "put"),
                                           {"unidir_get", "get"},
                                           {"bidir_put", "put"},
                                           {"bidir_get", "get"},
                                           {"one_put_all", "put"},
                                           {"one_get_all", "get"},
                                           {"accumulate", "accumulate"}}) {
      if (name == known) {
        Experiment& experiment = table.experiment;
        experiment.benchmark = "one-sided";
        experiment.keys["operation"] = operation;
        // IMB-EXT, which fences, writes Unidir_Put. IMB-RMA, which flushes, writes Unidir_put.
        const bool flushes =
            table.title.find("_put") != std::string::npos || table.title.find("_get") != std::string::npos;
        experiment.keys["sync"] = flushes ? "flush" : "fence";
        if (name.starts_with("bidir")) {
          experiment.keys["bidirectional"] = "true";
        } else if (name.ends_with("_all")) {
          experiment.keys["targets"] = "all";
        } else if (name == "accumulate") {
          experiment.keys["targets"] = "root";
        }
        return true;
      }
    }
    return false;
  }

  void classify(LogTable& table) const {
    std::string name = lower_case(table.title);
    name.erase(0, name.starts_with("multi-") ? 6 : 0);
    Experiment& experiment = table.experiment;
    experiment.method = Method::loop;
    if (name.starts_with("pingpong")) {
      experiment.benchmark = "ping-pong";
    } else if (name.starts_with("pingping")) {
      table.make_stream(true);
      experiment.keys["window"] = "1";
    } else if (name == "uniband" || name == "biband") {
      table.make_stream(name == "biband");
      experiment.keys["acknowledged"] = "true";
    } else if (name == "sendrecv") {
      experiment.benchmark = "ring-shift";
      experiment.keys["steps"] = "1";
    } else if (name == "exchange") {
      experiment.benchmark = "halo";
      experiment.keys = {{"neighbours", "2"}, {"sync", "send-recv"}};
    } else if (!classify_collective(experiment, name) && !classify_one_sided(table, name)) {
      table.skipped = "the benchmark is unknown";
    }
    if (groups_ > 1 && name.starts_with("ping") && !pairs_halves_) {
      experiment.keys["peer"] = "1";
    } else if (groups_ > 1 && !experiment.collective()) {
      table.skipped = "this benchmark is not modelled in several groups";
    }
  }

  void read_row(LogTable& table, const Line& line) const {
    const std::vector<std::string_view> fields = line.fields();
    if (!size_in(fields.front())) {
      return;
    }
    const auto field = [&](std::string_view name) {
      const std::size_t index = std::ranges::find(columns_, name) - columns_.begin();
      return index < columns_.size() && index < fields.size() ? fields[index] : std::string_view();
    };
    const std::optional<Bytes> size = field("#bytes").empty() ? Bytes() : size_in(field("#bytes"));
    if (!size || fields.size() != columns_.size()) {
      table.unread.push_back(line);
      return;
    }
    Experiment& experiment = table.experiment;
    if (aggregate_) {
      experiment.keys["window"] = field("#repetitions");
    }
    if (experiment.flag("acknowledged")) {
      const double messages = 64.0 * table.ranks.value_or(2) / (experiment.flag("bidirectional") ? 1 : 2);
      table.add(line, *size, Statistic::max, time_at(number_in(field("Msg/sec")), messages * 1e6));
    }
    for (const auto& [name, statistic] : {std::pair("t[usec]", Statistic::max),
                                          {"t_pure[usec]", Statistic::max},
                                          {"t_min[usec]", Statistic::min},
                                          {"t_avg[usec]", Statistic::mean},
                                          {"t_max[usec]", Statistic::max}}) {
      if (!field(name).empty()) {
        table.add(line, *size, statistic, number_in(field(name)));
      }
    }
  }

  LogTables tables_;
  std::vector<std::string_view> columns_;
  int groups_ = 1;
  bool aggregate_ = false;
  bool pairs_halves_ = false;
};

}  // namespace

LogTables read_imb(std::span<const Line> lines) { return ImbReader().read(lines); }

}  // namespace hopcast
