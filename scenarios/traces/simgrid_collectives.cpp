#include "scenarios/traces/simgrid_collectives.hpp"

#include <numeric>
#include <ranges>
#include <utility>

#include "scenarios/traces/simgrid_requests.hpp"
#include "sim/units/error.hpp"
#include "sim/units/units.hpp"

namespace hopcast {
namespace {

class SimgridCollective {
  using enum Collective;

 public:
  explicit SimgridCollective(const RecordedCall& call)
      : recorder_(call.recorder),
        requests_(call.requests),
        rank_(call.rank),
        ranks_(call.ranks),
        call_(call.kind) {}

  bool read(std::string_view action, SimgridLine& words) {
    blocks_ = requests_ == nullptr || !action.starts_with('i');
    action.remove_prefix(blocks_ ? 0 : 1);
    if (action == "comm_dup" || action == "comm_split") {
      words.skip(words.left());
      add_collective(allreduce, {to_all(4), 0});
      return true;
    }
    const std::optional<Collective> operation = collective_named(action == "exscan" ? "scan" : action);
    if (!operation) {
      return false;
    }
    if (ranks_ > 1) {
      recorder_.note(
          "the trace names no communicator, so every collective is taken to be over all ranks, in their "
          "order");
    }
    if (operation == barrier) {
      add_collective(barrier, {});
    } else if (operation == bcast) {
      const std::int64_t count = words.counts(1)[0];
      const int root = words.index_or(0);
      add_collective(bcast, {0, SimgridLine::known_bytes(count, words.type_or_derived())}, root);
    } else if (operation == alltoallv) {
      pairs(words);
    } else if (operation == reduce_scatter && is_block_of_zeros(words)) {
      block_of_zeros(words);
    } else {
      is_reduction(*operation) ? reduction(*operation, words) : blocks(*operation, words);
    }
    return true;
  }

 private:
  /// The count and datatype of what a rank sends or receives. An ignored count may be any text.
  struct Side {
    std::string_view count = "0";
    int type = SimgridLine::byte_code;
  };

  void add(TraceStep step) {
    step.call = call_;
    recorder_.add(rank_, step);
  }

  /// The amounts are as Score-P would count them.
  void add_collective(Collective operation, Amounts amounts, int root = 0,
                      int code = SimgridLine::byte_code) {
    const std::map<std::int64_t, Datatype> by_size{
        {2, Datatype::int16},
        {4, code == SimgridLine::float_code ? Datatype::single : Datatype::int32},
        {8, code == SimgridLine::double_code ? Datatype::real : Datatype::int64}};
    TraceStep step{.kind = TraceStep::Kind::collective,
                   .flags = blocks_ ? TraceStep::blocking : std::uint8_t{0},
                   .operation = static_cast<std::uint8_t>(operation),
                   .peer = root};
    const std::int64_t element = code == SimgridLine::derived_code ? 1 : SimgridLine::bytes(1, code);
    step.datatype = by_size.contains(element) ? by_size.at(element) : Datatype::byte;
    recorder_.size_collective(rank_, step, amounts, true);
    blocks_ ? add(step) : requests_->begin(SimgridRequests::key_of(operation), {step});
  }
  std::int64_t to_all(std::int64_t size) const { return (Bytes(size) * ranks_).count(); }

  /// Checks that the line has a count for each rank in each of its lists, and some other values.
  void require(const SimgridLine& words, std::size_t lists, std::size_t others) const {
    if (words.left() < lists * ranks_ + others) {
      refuse_counts();
    }
  }
  [[noreturn]] static void refuse_counts() {
    throw InputError(
        "the line ends too soon, or its counts are not those of all ranks; SimGrid does not record a "
        "collective's communicator, so one over fewer ranks cannot be replayed");
  }

  /// The line also has the flops of the operator.
  void reduction(Collective operation, SimgridLine& words) {
    if (operation == reduce_scatter) {
      require(words, 1, 1);
    }
    const std::vector<std::int64_t> counts = words.counts(operation == reduce_scatter ? ranks_ : 1);
    const double flops = words.number();
    const int root = operation == reduce ? words.index_or(0) : 0;
    const int code = words.type_or_derived();
    const std::int64_t size = SimgridLine::known_bytes(counts[operation == reduce_scatter ? rank_ : 0], code);
    add_collective(operation,
                   operation == reduce_scatter ? Amounts{0, to_all(size)}
                                               : Amounts{operation == reduce ? size : to_all(size), size},
                   root, code);
    recorder_.compute(rank_, flops);
  }

  /// For MPI_Reduce_scatter_block, SimGrid writes a zero for each element of a block, and then the datatype.
  static bool is_block_of_zeros(const SimgridLine& words) {
    std::size_t zeros = 0;
    while (zeros + 1 < words.left() && words.peek(zeros) == "0") {
      ++zeros;
    }
    return zeros + 1 == words.left() && words.peek(zeros).size() <= 2;
  }
  void block_of_zeros(SimgridLine& words) {
    const std::size_t count = words.left() - 1;
    words.skip(count);
    const int code = words.type_or_derived();
    recorder_.note(
        "the size of a reducescatter was not recorded, so it is taken for an MPI_Reduce_scatter_block with "
        "one element a rank for each zero on its line");
    add_collective(reduce_scatter_block,
                   {to_all(SimgridLine::known_bytes(static_cast<std::int64_t>(count), code)), 0}, 0, code);
  }

  /// Whether the tracer has left out a receive count of 0. It writes both datatypes, where a line written by
  /// hand may have the count and one datatype.
  bool lacks_received(Collective operation, const SimgridLine& words) const {
    const bool sends_nothing = words.left() > 0 && words.peek(0) == "0";
    if (!has_root(operation)) {
      return words.left() == 3 && sends_nothing;
    }
    if (words.left() != 4 || words.peek(1).size() > std::to_string(ranks_).size()) {
      return false;
    }
    const std::int64_t root = parse_count(words.peek(1));
    return root < ranks_ && (root != rank_ || sends_nothing);
  }
  /// Whether the tracer has left out the negative send count of a gatherv in place.
  bool lacks_sent(const SimgridLine& words) const {
    const auto ranks = static_cast<std::size_t>(ranks_);
    return words.left() == ranks + 3 && words.peek(ranks) == std::to_string(rank_) &&
           words.peek(ranks + 1) == words.peek(ranks + 2);
  }

  /// Takes one count, or a list of them, and returns this rank's.
  std::string_view own_count(SimgridLine& words, bool is_list) const {
    const std::string_view count = words.peek(is_list ? rank_ : 0);
    words.skip(is_list ? ranks_ : 1);
    return count;
  }

  void blocks(Collective operation, SimgridLine& words) {
    const bool has_list = has_variable_counts(operation);
    if (has_list) {
      require(words, 1, 1);
    }
    const bool has_received = has_list || !lacks_received(operation, words);
    const bool has_sent = operation != gatherv || !lacks_sent(words);
    const std::size_t list = operation == gatherv && has_sent ? 1 : 0;
    const bool lists_nothing =
        has_list && std::ranges::all_of(std::views::iota(list, list + ranks_),
                                        [&words](std::size_t at) { return words.peek(at) == "0"; });
    Side out;
    Side in;
    if (has_sent) {
      out.count = own_count(words, operation == scatterv);
    }
    if (has_received) {
      in.count = own_count(words, has_list && operation != scatterv);
    }
    const int root = has_root(operation) ? words.index_or(0) : 0;
    if (lists_nothing && has_root(operation) && root == rank_ && out.count != in.count) {
      throw InputError(
          "the root has no counts, so its communicator has the ranks in another order, which SimGrid does "
          "not record");
    }
    // An allgatherv may end in a displacement for each rank, after two datatypes, one or none.
    const auto ranks = static_cast<std::size_t>(ranks_);
    const std::size_t displacements =
        operation == allgatherv && words.left() > 2 && words.left() >= ranks ? ranks : 0;
    const std::size_t types = words.left() - displacements;
    if (operation == allgatherv && types < 2 && parse_count(out.count) != parse_count(in.count)) {
      refuse_counts();
    }
    out.type = types > 0 ? words.type_or_derived() : words.usual_type;
    in.type = displacements > 0 && types < 2 ? out.type : words.type_or_derived();
    words.skip(displacements);
    const std::int64_t block = block_size(operation, root, out, in);
    add_collective(operation, has_root(operation) ? Amounts{block, block} : Amounts{to_all(block), 0}, root);
  }

  /// MPI ignores one side at a rank that is not the root. Elsewhere the two sides are of one size, unless the
  /// call is in place, so the second stands in for a first of a derived datatype.
  std::int64_t block_size(Collective operation, int root, Side out, Side in) const {
    const bool scatters = operation == scatter || operation == scatterv;
    const auto [first, second] =
        !has_root(operation) || (rank_ == root) != scatters ? std::pair(in, out) : std::pair(out, in);
    const bool stands_in = first.type == SimgridLine::derived_code &&
                           second.type != SimgridLine::derived_code &&
                           (!has_root(operation) || rank_ == root);
    const Side& side = stands_in ? second : first;
    return SimgridLine::known_bytes(parse_count(side.count), side.type);
  }

  void pairs(SimgridLine& words) {
    require(words, 2, 2);
    const double total = words.number();
    const std::vector<std::int64_t> sent = words.counts(ranks_);
    words.word();
    const std::vector<std::int64_t> received = words.counts(ranks_);
    const bool has_types = words.left() > 0;
    const int out = words.type_or_derived();
    const int in = words.type_or_derived();
    double bytes = 0;
    for (int peer = 0; peer < ranks_; ++peer) {
      const std::int64_t size = SimgridLine::known_bytes(sent[peer], out);
      bytes += static_cast<double>(size);
      add({.kind = TraceStep::Kind::counts,
           .size = size,
           .request = static_cast<std::uint64_t>(SimgridLine::known_bytes(received[peer], in))});
    }
    // The total is of elements for MPI_Alltoallv, and of bytes for MPI_Alltoallw.
    if (has_types && total != bytes && total != std::accumulate(sent.begin(), sent.end(), 0.0)) {
      recorder_.note(
          "the total of an alltoallv does not fit its counts; if it is an MPI_Alltoallw, only its first "
          "datatype was recorded, and the sizes are wrong");
    }
    add_collective(alltoallv, {});
  }

  Recorder& recorder_;
  SimgridRequests* requests_;
  int rank_;
  int ranks_;
  std::uint16_t call_;
  bool blocks_ = true;
};

}  // namespace

bool record_simgrid_collective(std::string_view action, SimgridLine& words, const RecordedCall& call) {
  return SimgridCollective(call).read(action, words);
}

}  // namespace hopcast
