#include "protocols/communicator.hpp"

#include <fmt/format.h>

#include "protocols/world.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"

namespace hopcast {
namespace {

[[noreturn]] void refuse_index(RankId user, std::string_view noun, int index, int count) {
  throw InputError(
      fmt::format("rank {} uses {} {}, which is not among its {}", user, noun, index, counted(count, noun)));
}

inline void check_index(RankId user, std::string_view noun, int index, int count) {
  if (index < 0 || index >= count) [[unlikely]] {
    refuse_index(user, noun, index, count);
  }
}

}  // namespace

Time Communicator::now() const { return world_->simulator_.now(); }

Communicator Communicator::in(const Context& context) const {
  const std::optional<int> rank = context.group.rank_of(self_);
  if (!rank) {
    throw InputError(fmt::format("rank {} uses a communicator of which it is no member", self_));
  }
  return Communicator(*world_, context, *rank).on_core(core_);
}

Communicator Communicator::on_core(int core) const {
  check_index(self_, "core", core, world_->machine_.cores_per_rank);
  Communicator moved = *this;
  moved.core_ = static_cast<std::uint8_t>(core);
  return moved;
}

Communicator Communicator::next_collective() const {
  context_->collectives.resize(size());
  std::uint16_t& begun = context_->collectives[rank_];
  Communicator collective = *this;
  collective.id_ = context_->id + 1 + begun;
  begun = static_cast<std::uint16_t>((begun + 1) % (World::ids_per_context - 1));
  return collective;
}

RankId Communicator::member(int rank) const {
  check_index(self_, "rank", rank, size());
  return context_->group[rank];
}

Request Communicator::isend(const Slice& data, int destination, Tag tag, SendOptions options) const {
  check_index(self_, "rail", options.rail.value_or(0), world_->machine_.rails);
  if (tag == any_tag) {
    throw InputError(fmt::format("rank {} sends with the wildcard tag", self_));
  }
  Pool& pool = world_->simulator_.pool();
  Operation& send = pool.make(Operation{{id_, rank_, tag}, self_, data, member(destination), core_});
  world_->count_message(self_, data.size);
  world_->point_to_point_.start_send(send, options);
  return {send, pool};
}

Request Communicator::irecv(const Slice& data, int source, Tag tag) const {
  Pool& pool = world_->simulator_.pool();
  const RankId peer = source == any_source ? any_source : member(source);
  Operation& receive = pool.make(Operation{{id_, source, tag}, self_, data, peer, core_});
  world_->point_to_point_.start_receive(receive);
  return {receive, pool};
}

void Communicator::poll() const { world_->services_.progress.poll(self_); }

CoreWork Communicator::compute(Time duration) const {
  world_->services_.progress.leave(self_);
  return occupy(duration);
}

CoreWork Communicator::occupy(Time duration) const {
  return {{}, &world_->hardware_.cores, {self_, core_}, {duration}};
}

void Communicator::when_core_is_free(Action action) const {
  world_->hardware_.cores.run({self_, core_}, {}, action);
}

void Communicator::set_working_set(Bytes size) const {
  world_->hardware_.memory.set_working_set(self_, size);
}

CoreWork Communicator::copy(const Slice& from, const Slice& /*to*/) const {
  return {{},
          &world_->hardware_.cores,
          {self_, core_},
          {time_for(world_->machine_.node.copy, from.size), 2 * from.size}};
}

CoreWork Communicator::reduce(const Slice& /*left*/, const Slice& /*right*/, const Slice& result) const {
  return {{},
          &world_->hardware_.cores,
          {self_, core_},
          {time_for(world_->machine_.node.reduce, result.size), 3 * result.size}};
}

}  // namespace hopcast
