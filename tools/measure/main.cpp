// hopcast-measure needs MPI and C++17 alone, so that it builds on a cluster's login node.

#include <getopt.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <stdexcept>

#include "tools/measure/benchmarks.hpp"

namespace hopcast::measure {
namespace {

constexpr const char* usage = R"(usage: mpirun ... hopcast-measure [OPTION...]

Measures what hopcast calibrate needs, and writes measurement CSV. Start it on two nodes, with as many
ranks on each as your jobs have, bound to cores. On one node it measures that node alone.

  -o, --output FILE       Write to this file, and not to standard output
  --max-size BYTES        The longest message, from 1024 to 134217728; 4194304 by default
  --milliseconds N        The time to spend on each point; 100 by default
  --as-nodes N            Count the ranks as N nodes, where the library is made to use its network within one
  -h, --help
)";

struct Options {
  std::string output;
  std::size_t largest_size = 4 << 20;
  double seconds_for_point = 0.1;
  int as_nodes = 0;
  bool help = false;
};

int count_in(const char* text, const std::string& flag, long least, long most) {
  char* end = nullptr;
  const long count = std::strtol(text, &end, 10);
  if (*end != '\0' || count < least || count > most) {
    throw std::invalid_argument(flag + " takes a whole number from " + std::to_string(least) + " to " +
                                std::to_string(most) + ", and not '" + text + "'");
  }
  return static_cast<int>(count);
}

Options options_in(int count, char** arguments) {
  const std::array<option, 6> known{{{"output", required_argument, nullptr, 'o'},
                                     {"max-size", required_argument, nullptr, 's'},
                                     {"milliseconds", required_argument, nullptr, 'm'},
                                     {"as-nodes", required_argument, nullptr, 'n'},
                                     {"help", no_argument, nullptr, 'h'}}};
  Options options;
  opterr = 0;  // every rank would print it
  for (int flag = 0; (flag = getopt_long(count, arguments, "o:h", known.data(), nullptr)) != -1;) {
    switch (flag) {
      case 'o':
        options.output = optarg;
        break;
      case 's':
        options.largest_size = count_in(optarg, "--max-size", 1024, 128 << 20);
        break;
      case 'm':
        options.seconds_for_point = count_in(optarg, "--milliseconds", 1, 60'000) / 1e3;
        break;
      case 'n':
        options.as_nodes = count_in(optarg, "--as-nodes", 1, 1 << 20);
        break;
      case 'h':
        options.help = true;
        break;
      default:
        throw std::invalid_argument(std::string(arguments[optind - 1]) +
                                    " is unknown, or lacks its value; see --help");
    }
  }
  if (optind < count) {
    throw std::invalid_argument(std::string(arguments[optind]) + " is no option; see --help");
  }
  return options;
}

class Campaign {
 public:
  Campaign(const Team& job, const Stopwatch& stopwatch, std::size_t largest_size)
      : job_(job), benchmarks_(stopwatch, largest_size) {}

  void run() {
    const int full = job_.ranks_per_node;
    if (job_.nodes > 1) {
      stage("a pair on two nodes", job_.part(2, 1), &Benchmarks::pair);
      for (int pairs = 1; pairs < full;) {
        pairs = std::min(pairs == 1 ? 2 : 4 * pairs, full);
        stage(std::to_string(pairs) + " pairs on two nodes", job_.part(2, pairs),
              [](Benchmarks& benchmarks, const Team& team) { benchmarks.streams(team, false, 4); });
      }
    }
    pairs_within_node();
    stage("one core", job_.part(1, 1), &Benchmarks::local);
    if (full > 1) {
      stage("all ranks' cores on one node", job_.part(1, full), &Benchmarks::local);
      stage("collectives on one node", job_.part(1, full), &Benchmarks::collectives);
    }
    if (job_.nodes > 1) {
      stage("collectives on all nodes", job_.part(job_.nodes, full), &Benchmarks::collectives);
    }
  }

 private:
  void say(const std::string& text) const {
    if (job_.rank == 0) {
      std::cerr << "hopcast-measure: " << text << '\n';
    }
  }

  void stage(const std::string& name, const Team& team,
             const std::function<void(Benchmarks&, const Team&)>& work) {
    say(name);
    if (team.is_member()) {
      work(benchmarks_, team);
    }
    MPI_Barrier(job_.comm);
  }

  void pairs_within_node() {
    const std::vector<int> sockets = job_.sockets();
    if (sockets.size() > 1 && std::count(sockets.begin(), sockets.end(), -1) > 0) {
      say("some ranks are bound to no socket, so times may vary; bind them with --bind-to or --cpu-bind");
      stage("a pair within a node", job_.pair_with(1, ""), &Benchmarks::pair);
      return;
    }
    for (const bool same : {true, false}) {
      const std::string placement = same ? "same-socket" : "cross-socket";
      const auto other = std::find_if(sockets.begin() + 1, sockets.end(),
                                      [&](int socket) { return (socket == sockets.front()) == same; });
      if (other != sockets.end()) {
        stage("a " + placement + " pair",
              job_.pair_with(static_cast<int>(other - sockets.begin()), placement), &Benchmarks::pair);
      }
    }
  }

  const Team& job_;
  Benchmarks benchmarks_;
};

/// Every rank throws the same std::invalid_argument, or none does.
void measure(const Options& options) {
  const Team job = Team::of_job(options.as_nodes);
  if (job.size() < 2) {
    throw std::invalid_argument("it needs at least two ranks; start it with mpirun or srun");
  }
  // A job that is cut short leaves its rows here, and an earlier file as it was.
  const std::string partial = options.output + ".part";
  const bool has_file = job.rank == 0 && !options.output.empty();
  std::ofstream file;
  if (has_file) {
    file.open(partial);
  }
  std::ostream& out = options.output.empty() ? std::cout : file;
  const auto check_output = [&] {
    if (job.agreed(out.flush().good() ? 1 : 0) == 0) {
      throw std::invalid_argument("cannot write " +
                                  (options.output.empty() ? "the results" : options.output));
    }
  };
  const Stopwatch stopwatch(out, options.seconds_for_point);
  if (job.rank == 0) {
    stopwatch.write_header();
  }
  check_output();
  Campaign(job, stopwatch, options.largest_size).run();
  if (has_file && (!file.flush() || std::rename(partial.c_str(), options.output.c_str()) != 0)) {
    file.setstate(std::ios::failbit);
  }
  check_output();
}

}  // namespace
}  // namespace hopcast::measure

int main(int count, char** arguments) {
  using namespace hopcast::measure;
  MPI_Init(&count, &arguments);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int status = 0;
  try {
    if (const Options options = options_in(count, arguments); !options.help) {
      measure(options);
    } else if (rank == 0) {
      std::cout << usage;
    }
  } catch (const std::invalid_argument& error) {
    if (rank == 0) {
      std::cerr << "hopcast-measure: " << error.what() << '\n';
    }
    status = 2;
  }
  MPI_Finalize();
  return status;
}
