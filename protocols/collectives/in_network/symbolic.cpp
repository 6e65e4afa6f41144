#include "protocols/collectives/in_network/symbolic.hpp"

#include <fmt/format.h>

namespace hopcast {
namespace {

/// Stands for the switches' memory, in that of the first member. No collective's buffer has so high a number.
constexpr auto in_switches = static_cast<Buffer>(65535);

/// The bytes of `slice` that lie within `window`, where its first byte is at `start`.
struct Overlap {
  Overlap(const Slice& slice, Bytes start, const Slice& window)
      : first(std::clamp(start, window.offset, window.end())),
        size(std::clamp(start + slice.size, window.offset, window.end()) - first),
        part(slice.sub(size > Bytes() ? first - start : Bytes(), size)) {}

  Bytes first;
  Bytes size;
  Slice part;
};

class SymbolicTree {
 public:
  SymbolicTree(DataObserver& observer, const Call& call, RankId holder, const RailTree& tree, Slice share)
      : observer_(observer),
        call_(call),
        holder_(holder),
        tree_(tree),
        share_(share),
        held_(tree.branches.size()) {}

  void enter(int member, RankId rank, const Buffers& buffers) {
    const bool is_bcast = call_.operation == Collective::bcast;
    const Slice given = is_bcast && member == call_.root ? buffers.out : buffers.in;
    const bool is_block =
        call_.operation == Collective::allgather || call_.operation == Collective::allgatherv;
    const Overlap own(given, is_block ? call_.blocks.offset(member) : Bytes(), share_);
    observer_.moved(rank, own.part, holder_, at(member, own.first, own.size));
    held_[member] = {{own.first, own.size}};
  }

  void aggregate() {
    for (int branch = 0; branch + 1 < std::ssize(tree_.branches); ++branch) {
      const int above = tree_.members() + tree_.branches[branch].parent;
      const bool combines = is_reduction(call_.operation) && !held_[above].empty();
      for (const auto& [first, size] : held_[branch]) {
        if (const Slice sum = at(above, first, size); combines) {
          observer_.reduced(holder_, sum, at(branch, first, size), sum);
        } else {
          observer_.moved(holder_, at(branch, first, size), holder_, sum);
          held_[above].emplace_back(first, size);
        }
      }
    }
  }

  void leave(int member, RankId rank, const Buffers& buffers) {
    const bool is_block =
        call_.operation == Collective::reduce_scatter || call_.operation == Collective::reduce_scatter_block;
    const bool gets = call_.operation != Collective::reduce || member == call_.root;
    const Overlap own(gets ? buffers.out : Slice(), is_block ? call_.blocks.offset(member) : Bytes(), share_);
    observer_.moved(holder_, at(static_cast<int>(tree_.branches.size()) - 1, own.first, own.size), rank,
                    own.part);
  }

 private:
  /// Each branch has room for the whole vector.
  Slice at(int branch, Bytes first, Bytes size) const {
    return {in_switches, call_.total() * branch + first, size};
  }

  DataObserver& observer_;
  const Call& call_;
  RankId holder_;
  const RailTree& tree_;
  Slice share_;
  std::vector<std::vector<std::pair<Bytes, Bytes>>> held_;  // the stretches of the vector on each branch
};

}  // namespace

void aggregate_symbols(DataObserver& observer, const Call& call, std::span<const RankId> members,
                       std::span<const std::optional<Buffers>> buffers,
                       std::span<const RailTree* const> trees) {
  const auto count = static_cast<int>(members.size());
  const Blocks shares = Blocks::even(call.total(), static_cast<int>(trees.size()), call.element);
  for (int lane = 0; const RailTree* tree : trees) {
    SymbolicTree symbolic(observer, call, members.front(), *tree, shares.of(Slice(), lane++));
    for (int member = 0; member < count; ++member) {
      if (!buffers[member]) {
        throw WrongResult(fmt::format("the switches answer before rank {} has entered", members[member]));
      }
      symbolic.enter(member, members[member], *buffers[member]);
    }
    symbolic.aggregate();
    for (int member = 0; member < count; ++member) {
      symbolic.leave(member, members[member], *buffers[member]);
    }
  }
}

}  // namespace hopcast
