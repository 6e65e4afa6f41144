#include "scenarios/traces/simgrid_collectives.hpp"

namespace hopcast {
namespace {

class SimgridCollective {
  using enum Collective;

 public:
  explicit SimgridCollective(const RecordedCall& call)
      : recorder_(call.recorder), rank_(call.rank), ranks_(call.ranks), call_(call.kind) {}

  bool read(std::string_view action, SimgridLine& words) {
    const std::optional<Collective> operation = collective_named(action == "exscan" ? "scan" : action);
    if (action == "comm_dup") {
      add_collective(allreduce, {to_all(4), 0});
    } else if (!operation) {
      return false;
    } else if (operation == barrier) {
      add_collective(barrier, {});
    } else if (operation == bcast) {
      const std::int64_t count = words.counts(1)[0];
      const int root = words.index_or(0);
      add_collective(bcast, {0, SimgridLine::bytes(count, words.type())}, root);
    } else if (operation == alltoallv) {
      pairs(words);
    } else {
      is_reduction(*operation) ? reduction(*operation, words) : blocks(*operation, words);
    }
    return true;
  }

 private:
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
                   .flags = TraceStep::blocking,
                   .operation = static_cast<std::uint8_t>(operation),
                   .peer = root};
    step.datatype = by_size.contains(SimgridLine::bytes(1, code)) ? by_size.at(SimgridLine::bytes(1, code))
                                                                  : Datatype::byte;
    recorder_.size_collective(rank_, step, amounts, true);
    add(step);
  }
  std::int64_t to_all(std::int64_t size) const { return (Bytes(size) * ranks_).count(); }

  /// The line also has the flops of the operator.
  void reduction(Collective operation, SimgridLine& words) {
    const std::vector<std::int64_t> counts = words.counts(operation == reduce_scatter ? ranks_ : 1);
    const double flops = words.number();
    const int root = operation == reduce ? words.index_or(0) : 0;
    const int code = words.type();
    const std::int64_t size = SimgridLine::bytes(counts[operation == reduce_scatter ? rank_ : 0], code);
    add_collective(operation,
                   operation == reduce_scatter ? Amounts{0, to_all(size)}
                                               : Amounts{operation == reduce ? size : to_all(size), size},
                   root, code);
    recorder_.compute(rank_, flops);
  }

  void blocks(Collective operation, SimgridLine& words) {
    const std::int64_t sent =
        words.counts(operation == scatterv ? ranks_ : 1)[operation == scatterv ? rank_ : 0];
    const bool lists_received = operation == gatherv || operation == allgatherv;
    const std::int64_t received = words.counts(lists_received ? ranks_ : 1)[lists_received ? rank_ : 0];
    const int root = has_root(operation) ? words.index_or(0) : 0;
    const std::int64_t out = SimgridLine::bytes(sent, words.type());
    const std::int64_t in = SimgridLine::bytes(received, words.type());
    // Only some of the two counts mean something at each rank, and with MPI_IN_PLACE.
    const bool scatters = operation == scatter || operation == scatterv;
    const std::int64_t block = !has_root(operation) || (rank_ == root) != scatters ? in : out;
    add_collective(operation, has_root(operation) ? Amounts{block, block} : Amounts{to_all(block), 0}, root);
  }

  void pairs(SimgridLine& words) {
    words.word();
    const std::vector<std::int64_t> sent = words.counts(ranks_);
    words.word();
    const std::vector<std::int64_t> received = words.counts(ranks_);
    const int out = words.type();
    const int in = words.type();
    for (int peer = 0; peer < ranks_; ++peer) {
      add({.kind = TraceStep::Kind::counts,
           .size = SimgridLine::bytes(sent[peer], out),
           .request = static_cast<std::uint64_t>(SimgridLine::bytes(received[peer], in))});
    }
    add_collective(alltoallv, {});
  }

  Recorder& recorder_;
  int rank_;
  int ranks_;
  std::uint16_t call_;
};

}  // namespace

bool record_simgrid_collective(std::string_view action, SimgridLine& words, const RecordedCall& call) {
  return SimgridCollective(call).read(action, words);
}

}  // namespace hopcast
