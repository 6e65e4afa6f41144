#pragma once

#include <stdexcept>

#include "protocols/runtime/operation.hpp"

namespace hopcast {

/// Thrown when an algorithm does not compute what its collective must.
class WrongResult : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Follows what a run does with its buffers. A timed run has none.
class DataObserver {
 public:
  DataObserver() = default;
  DataObserver(const DataObserver&) = delete;
  DataObserver& operator=(const DataObserver&) = delete;
  virtual ~DataObserver() = default;

  virtual void sent(const Operation& send, const Message& message) = 0;
  virtual void posted(const Operation& receive) = 0;
  virtual void matched(const Message& message, const Operation& receive) = 0;
  /// The task that posted the operation now blocks until it is complete.
  virtual void awaited(const Operation& operation) = 0;

  /// A copy within a rank, or by hardware between two.
  virtual void moved(RankId source, const Slice& from, RankId destination, const Slice& to) = 0;
  virtual void reduced(RankId rank, const Slice& left, const Slice& right, const Slice& result) = 0;
};

}  // namespace hopcast
