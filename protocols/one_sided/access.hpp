#pragma once

#include <functional>
#include <memory>

#include "protocols/one_sided/rma_channel.hpp"

namespace hopcast {

/// An origin's operations on one target in one epoch. It lives until the last of them has taken effect.
class Access : public std::enable_shared_from_this<Access> {
 public:
  /// What a synchronisation does at the target, once every earlier operation has taken effect there.
  using Effect = std::function<void()>;

  Access(RmaChannel& channel, RankPair pair) : channel_(channel), pair_(pair) {}

  RankPair ends() const { return pair_; }

  /// Issues an operation now. The origin learns of an `acknowledged` one's effect.
  void issue(const RmaOperation& operation, bool acknowledged);
  void defer(const RmaOperation& operation) { deferred_.push_back(operation); }
  std::vector<RmaOperation>& deferred() { return deferred_; }

  /// Whether short operations share messages, as in Open MPI's osc/pt2pt.
  bool batches() const;
  /// Sends each batch that has no room for more, and each long operation.
  void issue_full_batches();

  /// Issues what was deferred. The last operation carries `effect` if it can, and otherwise a control message
  /// does. At most one operation is `acknowledged`, and stands for all.
  void issue_deferred(bool acknowledged, Effect effect = {});

  /// Waits until the origin has every answer that it expects.
  Task finish();

 private:
  enum class Answer : std::uint8_t { if_fetching, own, for_all };

  static Task run_operation(std::shared_ptr<Access> self, RmaOperation operation, Answer answer,
                            Effect effect);
  /// Sends the rest, and with it the synchronisation.
  void issue_last_batch(bool acknowledged, Effect effect);
  static Task run_batch(std::shared_ptr<Access> self, std::vector<RmaOperation> batch, bool acknowledged,
                        Effect effect);
  static Task return_data(std::shared_ptr<Access> self, RmaOperation operation);
  static Task apply_effect(std::shared_ptr<Access> self, bool needs_notice, Effect effect);
  static Task send_effect(std::shared_ptr<Access> self, Effect effect);

  RmaChannel& channel_;
  RankPair pair_;
  std::vector<RmaOperation> deferred_;
  Latch unapplied_;
  Latch unanswered_;
  /// Counts the RDMA gets and the copies, which the origin must finish before the target can be told.
  Latch unread_;
  bool must_reap_ = false;
};

}  // namespace hopcast
