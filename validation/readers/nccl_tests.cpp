// NVIDIA's nccl-tests. The time is that of the out-of-place call, by default as the mean over ranks.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "sim/units/text.hpp"
#include "validation/readers/benchmark_command.hpp"
#include "validation/readers/nccl_facts.hpp"
#include "validation/readers/row_placement.hpp"

namespace hopcast {
namespace {

struct NcclProgram {
  std::string_view name;
  /// Empty if no workload simulates the program.
  std::string_view benchmark;
  /// On n ranks the "bus" bandwidth is this multiple of (n - 1) / n of the algorithm's. At 0 they are equal.
  int bus_shares;
};

/// A name comes before any that it ends with.
constexpr auto nccl_programs = std::to_array<NcclProgram>({{"all_reduce_perf", "allreduce", 2},
                                                           {"all_gather_perf", "allgather", 1},
                                                           {"alltoall_perf", "alltoall", 1},
                                                           {"reduce_scatter_perf", "reduce-scatter", 1},
                                                           {"broadcast_perf", "bcast", 0},
                                                           {"reduce_perf", "reduce", 0},
                                                           {"gather_perf", "gather", 1},
                                                           {"scatter_perf", "scatter", 1},
                                                           {"sendrecv_perf", "ring-shift", 0},
                                                           {"alltoallv_perf", "", 1},
                                                           {"hypercube_perf", "", 0}});

struct ListedRank {
  int rank;
  int group;
  std::string_view host;
};

struct NcclRun {
  LogTable table;
  /// The program as the run names itself, and those that the lines above it mention.
  std::string_view own_name;
  std::set<const NcclProgram*> mentioned;
  std::vector<ListedRank> ranks;
  std::vector<std::string_view> columns;
  std::vector<Line> rows;
  Statistic statistic = Statistic::mean;
  std::ptrdiff_t headers = 0;
  bool has_ended = false;
  bool has_wrong_values = false;

  bool has_column(std::string_view name) const { return std::ranges::count(columns, name) > 0; }

  /// One field for each column; none if the row has another number of them.
  std::vector<std::string_view> fields_of(const Line& row) const {
    std::vector<std::string_view> fields = row.fields();
    if (columns.back() == "timestamp" && fields.size() > 1) {
      fields.pop_back();  // a date and a time
    }
    const std::size_t reduction = std::ranges::find(columns, "redop") - columns.begin();
    if (fields.size() + 1 == columns.size() && reduction < fields.size() && number_in(fields[reduction])) {
      fields.insert(fields.begin() + static_cast<std::ptrdiff_t>(reduction), "");
    }
    fields.resize(fields.size() == columns.size() ? fields.size() : 0);
    return fields;
  }
};

void add_programs_in(std::string_view text, std::set<const NcclProgram*>& programs) {
  constexpr std::string_view suffix = "_perf";
  for (std::size_t at = text.find(suffix); at != std::string_view::npos; at = text.find(suffix, at + 1)) {
    const std::string_view head = text.substr(0, at + suffix.size());
    const auto* const program = std::ranges::find_if(
        nccl_programs, [head](const NcclProgram& each) { return head.ends_with(each.name); });
    constexpr std::size_t longest_name = 255;
    const std::string_view rest = text.substr(at, longest_name);
    const bool is_folder = rest.find('/') < rest.find_first_of(" \t");
    if (program != nccl_programs.end() && !is_folder) {
      programs.insert(program);
    }
  }
}

/// Whether the program prints such a row. `ranks` is the size of a group, or 0 if that is unknown.
bool could_print(const NcclProgram& program, const NcclRun& run, std::span<const std::string_view> row,
                 int ranks) {
  const auto field = [&](std::string_view name) { return field_named(run.columns, row, name); };
  const std::string_view reduction = field("redop");
  const bool reduces = !reduction.empty() && reduction != "none" && reduction != "N/A";
  const bool rooted = !field("root").empty() && field("root") != "-1";
  const std::optional<Collective> operation = collective_named(program.benchmark);
  // Since every program has all columns, sendrecv prints "sum". Before, only alltoall had a redop to spare.
  const bool has_its_columns = operation
                                   ? reduces == is_reduction(*operation) && rooted == has_root(*operation) &&
                                         (operation != Collective::alltoall || run.has_column("redop"))
                                   : !rooted && (!reduces || run.has_column("root"));
  const std::optional<double> bus = number_in(field("busbw"));
  const std::optional<double> algorithm = number_in(field("algbw"));
  if (!has_its_columns || ranks == 0 || !bus || !algorithm) {
    return has_its_columns;
  }
  const double ratio = program.bus_shares == 0 ? 1 : program.bus_shares * (1 - 1.0 / ranks);
  constexpr double last_digit = 0.01;
  return std::abs(*bus - ratio * *algorithm) <= last_digit * (1 + ratio) + 0.003 * *bus;
}

/// The benchmarks that fit the row with the highest bandwidth, which has the most digits.
std::vector<std::string_view> fitting_benchmarks(const NcclRun& run, int ranks) {
  const auto bandwidth = [&run](const Line& row) {
    return number_in(field_named(run.columns, run.fields_of(row), "algbw")).value_or(-1);
  };
  const std::vector<std::string_view> row = run.fields_of(*std::ranges::max_element(run.rows, {}, bandwidth));
  std::vector<std::string_view> fitting;
  for (const NcclProgram& program : nccl_programs) {
    if (!program.benchmark.empty() && could_print(program, run, row, ranks)) {
      fitting.push_back(program.benchmark);
    }
  }
  return fitting;
}

/// The run's own name decides; then a command above it, or the user's word, where the numbers allow that;
/// and then the numbers alone.
void name_benchmark(NcclRun& run, std::string_view given, int ranks) {
  LogTable& table = run.table;
  const std::vector<std::string_view> fitting = fitting_benchmarks(run, ranks);
  const auto is_allowed = [&](std::string_view name) {
    return fitting.empty() || std::ranges::count(fitting, name) > 0;
  };
  if (!run.own_name.empty()) {
    run.mentioned.clear();
    add_programs_in(run.own_name, run.mentioned);
  }
  const NcclProgram* const program = run.mentioned.size() == 1 ? *run.mentioned.begin() : nullptr;
  const auto* const wanted = std::ranges::find_if(
      nccl_programs, [given](const NcclProgram& each) { return same_name(each.benchmark, given); });
  std::string& name = table.experiment.benchmark;
  if (program != nullptr && program->benchmark.empty()) {
    table.skipped = fmt::format("{} is not modelled", program->name);
  } else if (program != nullptr && (!run.own_name.empty() || is_allowed(program->benchmark))) {
    name = program->benchmark;
  } else if (!given.empty() && wanted != nccl_programs.end() && is_allowed(wanted->benchmark)) {
    name = wanted->benchmark;
  } else if (!given.empty() && !fitting.empty()) {
    table.skipped = fmt::format("its columns and bandwidths are those of {}, and not of {}",
                                fmt::join(fitting, " or "), given);
  } else if (fitting.size() == 1) {
    name = fitting.front();
    table.note("it names no collective; its columns and bandwidths are those of " + name);
  } else {
    table.question = fmt::format("does not name its collective{}{}; give `benchmarks`",
                                 fitting.empty() ? "" : ", and could be ", fmt::join(fitting, " or "));
  }
}

/// The ratio of the two bandwidths shows how many ranks ran.
void check_rank_count(NcclRun& run, int ranks) {
  LogTable& table = run.table;
  const auto fits = [&](int count) {
    return std::ranges::count(fitting_benchmarks(run, count), table.experiment.benchmark) > 0;
  };
  if (fits(ranks)) {
    return;
  }
  const std::string misfit = fmt::format("its bandwidths are not those of {} on {}",
                                         table.experiment.benchmark, counted(ranks, "rank"));
  if (std::ranges::any_of(std::array{ranks + 1, 2 * ranks, 3 * ranks, 4 * ranks, 8 * ranks}, fits)) {
    table.skipped =
        misfit + ", but of more; delete its partial list of ranks, and give `nodes` and `ranks_per_node`";
  } else {
    table.note(misfit + "; is its list of ranks whole?");
  }
}

/// Without MPI, a launcher starts copies that know nothing of each other, and each counts its ranks from 0.
/// This keeps the ranks of one copy.
void keep_one_copy(NcclRun& run) {
  std::vector<ListedRank>& ranks = run.ranks;
  const auto copies = std::ranges::count(ranks, 0, &ListedRank::rank);
  if (copies < 2) {
    return;
  }
  const std::ptrdiff_t each = std::ssize(ranks) / copies;
  std::ranges::stable_sort(ranks, {}, &ListedRank::host);
  for (std::ptrdiff_t index = 0; const ListedRank& listed : ranks) {
    if (listed.rank != index % each || listed.host != ranks[index - index % each].host) {
      run.table.skipped = "it interleaves the output of several jobs";
    }
    ++index;
  }
  ranks.resize(each);
  if (each == 1) {
    run.table.skipped = fmt::format(
        "it is {} runs of one rank each, which measure no network; build nccl-tests with MPI=1", copies);
  }
  run.table.note(
      fmt::format("it is {} runs on one node each, and is taken as repeats; for one job on all "
                  "nodes, build nccl-tests with MPI=1",
                  copies));
}

/// NCCL_TESTS_SPLIT divides the ranks into groups, which run at once. Returns the number of ranks in one.
int settle_groups(NcclRun& run) {
  std::map<int, int> index_of;
  for (const ListedRank& listed : run.ranks) {
    index_of.emplace(listed.group, static_cast<int>(index_of.size()));
  }
  const auto groups = static_cast<int>(index_of.size());
  const auto ranks = static_cast<int>(run.ranks.size());
  const int each = ranks / groups;
  const auto all_are_in = [&](const auto& group_of) {
    return ranks % groups == 0 && std::ranges::all_of(run.ranks, [&](const ListedRank& listed) {
             return index_of.at(listed.group) == group_of(listed.rank);
           });
  };
  if (groups > 1) {
    run.table.experiment.keys["groups"] = std::to_string(groups);
  }
  if (all_are_in([each](int rank) { return rank / each; })) {
    return each;
  }
  run.table.experiment.keys["grouping"] = "cyclic";
  if (!all_are_in([groups](int rank) { return rank % groups; })) {
    run.table.skipped = "its groups are neither equal blocks of ranks nor cyclic";
  }
  return each;
}

/// Takes the nodes and groups from the list of ranks. Returns the size of a group, or 0 without a whole list.
int place_listed_ranks(NcclRun& run) {
  LogTable& table = run.table;
  keep_one_copy(run);
  const auto ranks = static_cast<int>(run.ranks.size());
  if (ranks == 0 || !std::ranges::equal(run.ranks, std::views::iota(0, ranks), {}, &ListedRank::rank)) {
    table.note("it has no whole list of ranks, so all ranks of the job are taken to be in one group");
    return 0;
  }
  std::map<std::string_view, int> hosts;
  std::vector<int> node_of;
  node_of.reserve(run.ranks.size());
  for (const ListedRank& listed : run.ranks) {
    node_of.push_back(hosts.emplace(listed.host, static_cast<int>(hosts.size())).first->second);
  }
  const RankLayout layout = layout_of(std::move(node_of), table);
  table.is_placed = true;
  table.experiment.nodes = layout.nodes;
  table.experiment.ranks_per_node = layout.ranks_per_node;
  table.experiment.ranks = ranks;
  table.experiment.seating = layout.mapping;
  const int each = settle_groups(run);
  if (each == 1 && table.skipped.empty()) {
    table.skipped = "it is a run of one rank, which measures no network";
  }
  return each;
}

void read_nccl_row(NcclRun& run, const Line& line, const NcclFacts& facts) {
  LogTable& table = run.table;
  const std::vector<std::string_view> fields = run.fields_of(line);
  if (fields.empty()) {
    table.unread.push_back(line);
    return;
  }
  const auto field = [&](std::string_view name) { return field_named(run.columns, fields, name); };
  if (number_in(field("#wrong")) > 0) {
    table.failed.push_back(line);
    return;
  }
  for (std::size_t index = 0; index < fields.size(); ++index) {
    if (run.columns[index] == "#wrong" && number_in(fields[index]) > 0) {
      table.note(fmt::format(
          "in line {} the in-place call, whose time is not read, failed the benchmark's check", line.number));
      run.has_wrong_values = false;  // this note says more
    }
  }
  table.set_datatype(field("type"));
  const Collective operation = table.experiment.collective().value_or(Collective::barrier);
  table.experiment.keys.erase("root");
  if (has_root(operation) && is_digits(field("root"), 7) && field("root") != "0") {
    table.experiment.keys["root"] = field("root");
  }
  if (is_reduction(operation) && run.has_column("redop") && field("redop") != "sum") {
    table.note("its reductions other than sums are taken as sums");
  }
  const Bytes size = size_in(fields.front()).value_or(Bytes());
  facts.describe(table, size);
  table.add(line, size, run.statistic, number_in(field("time")));
}

void finish(NcclRun& run, std::string_view benchmark, const NcclFacts& facts) {
  LogTable& table = run.table;
  if (run.rows.empty()) {
    return;
  }
  const int ranks = place_listed_ranks(run);
  if (run.has_column("cputime")) {
    table.skipped = "it has the host's time to launch each call, and not the call's";
  }
  if (table.skipped.empty()) {
    name_benchmark(run, benchmark, ranks);
  }
  const std::optional<Collective> operation = table.experiment.collective();
  if (table.experiment.benchmark.empty()) {
    return;
  }
  if (ranks > 0) {
    check_rank_count(run, ranks);
  }
  if (!operation) {
    table.experiment.keys["steps"] = "1";
  }
  if (!operation && table.experiment.keys.contains("groups")) {
    table.skipped = "this benchmark is not modelled in several groups";
  }
  table.rows.reserve(run.rows.size());
  for (const Line& line : run.rows) {
    read_nccl_row(run, line, facts);
  }
  if (run.has_wrong_values && table.failed.empty()) {
    table.note("its data failed the benchmark's check, in rows that it does not name");
  }
  table.has_total_sizes = operation && is_sized_by_block(*operation);
  if (table.has_total_sizes && ranks > 0) {
    table.divide_sizes(ranks);
  }
}

void set_statistic(NcclRun& run, std::optional<std::string_view> average) {
  if (average == "0") {
    run.table.note("its times are rank 0's, and are taken as the mean over ranks");
  } else if (average == "2" || average == "3") {
    run.statistic = average == "2" ? Statistic::min : Statistic::max;
  }
}

class NcclReader {
 public:
  explicit NcclReader(std::string_view benchmark) : benchmark_(benchmark) {}

  LogTables read(std::span<const Line> lines) {
    for (const Line& line : lines) {
      commands_.read(line);
      if (line.has("nThread") && line.has("nGpus")) {
        read_settings(line);
      } else if (line.has("Collective test starting:")) {
        own_name_ = line.after("starting:");
        own_name_line_ = line.number;
      } else if (line.has("Rank ") && line.has(" Pid ") && line.has(" on ") && line.has(" device ")) {
        read_rank(line);
      } else if (line.has("_perf") && !line.has("concluded")) {
        add_programs_in(line.text, mentioned_);
      } else if (line.has("algbw") && line.has("busbw") && line.has("count")) {
        read_header(line);
      } else if (run_) {
        read_other(*run_, line);
      }
      facts_.read(line);
    }
    end_run();
    return std::move(tables_);
  }

 private:
  void end_run() {
    if (run_) {
      finish(*run_, benchmark_, facts_);
      facts_.end_run();
      tables_.push_back(std::move(run_->table));
    }
  }

  NcclRun& begin_run(const Line& line) {
    end_run();
    return run_.emplace(NcclRun{{"nccl-tests", line.number, {.method = Method::loop}}});
  }

  void read_settings(const Line& line) {
    // A run that crashed before its table must not name the next. Copies that start together print their
    // settings on adjacent lines.
    if (run_ && run_->columns.empty() && own_name_line_ < run_->table.line &&
        line.number > run_->table.line + 1) {
      own_name_ = {};
    }
    if (NcclRun& run = begin_run(line); line.count_after("agg iters:") > 1) {
      run.table.note("it launches its calls in groups, and is taken as a loop of single calls");
    }
  }

  void read_rank(const Line& line) {
    NcclRun& run = !run_ || run_->has_ended ? begin_run(line) : *run_;
    const std::string_view host = line.after(" on ");
    run.ranks.push_back({line.count_after("Rank ").value_or(0), line.count_after(" Group ").value_or(0),
                         host.substr(0, host.find_first_of(" \t"))});
  }

  void read_header(const Line& line) {
    // Each copy of a program without MPI has a rank 0 and a header.
    const bool goes_on =
        run_ && !run_->has_ended &&
        (run_->rows.empty() || run_->headers < std::ranges::count(run_->ranks, 0, &ListedRank::rank));
    NcclRun& run = goes_on ? *run_ : begin_run(line);
    if (++run.headers == 1) {
      set_statistic(run, commands_.take().value_or(BenchmarkCommand()).value({"-a", "--average"}));
      run.own_name = std::exchange(own_name_, {});
      run.mentioned = std::exchange(mentioned_, {});
      run.columns = words_of(line.text.substr(line.text.starts_with('#') ? 1 : 0));
    }
  }

  static void read_other(NcclRun& run, const Line& line) {
    if (line.has("Out of bounds values")) {
      run.has_wrong_values = run.has_wrong_values || line.has("FAILED");
    } else if (line.has("Avg bus bandwidth")) {
      run.has_ended = true;
    } else if (line.has("Blocking Enabled")) {
      run.table.note("it waits for each call, and is taken as a loop of calls back to back");
    } else if (!run.columns.empty() && !run.has_ended &&
               size_in(line.text.substr(0, line.text.find_first_of(" \t")))) {
      run.rows.push_back(line);
    }
  }

  std::string_view benchmark_;
  LogTables tables_;
  NcclFacts facts_;
  std::optional<NcclRun> run_;
  /// What the lines since the last table say of the next.
  std::string_view own_name_;
  int own_name_line_ = 0;
  CommandAbove commands_{"_perf"};
  std::set<const NcclProgram*> mentioned_;
};

}  // namespace

LogTables read_nccl_tests(std::span<const Line> lines, const std::string& benchmark) {
  return NcclReader(benchmark).read(lines);
}

}  // namespace hopcast
