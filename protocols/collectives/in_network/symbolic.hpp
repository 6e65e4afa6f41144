#pragma once

#include "models/aggregation/aggregators.hpp"
#include "protocols/collectives/call.hpp"
#include "protocols/runtime/data_observer.hpp"

namespace hopcast {

struct Buffers {
  Slice in;
  Slice out;
};

/// Shows the checker what the switches do with the data: a share of the vector goes up each tree, stage by
/// stage. Throws WrongResult if a member has not entered.
void aggregate_symbols(DataObserver& observer, const Call& call, std::span<const RankId> members,
                       std::span<const std::optional<Buffers>> buffers,
                       std::span<const RailTree* const> trees);

}  // namespace hopcast
