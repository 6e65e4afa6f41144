#pragma once

// From the bytes that Score-P counts for a collective back to its arguments. With MPI_IN_PLACE it leaves a
// rank's own block out, and does not say so.

#include "protocols/collectives/collective.hpp"
#include "scenarios/traces/recording.hpp"

namespace hopcast {

/// The collective's size, if one rank's amounts tell it. An exact alltoallv brings its own counts.
std::optional<Bytes> own_size(Collective operation, Amounts amounts, int ranks, bool is_root, bool is_exact);
/// Whether the result of `own_size` may be too small, since the collective may have been in place.
bool may_be_in_place(Collective operation, Amounts amounts, int ranks);
/// Sets the sizes from every member's amounts, for a collective whose `own_size` is unknown.
void set_sizes(CollectiveSpec& spec, std::vector<Amounts> members);

}  // namespace hopcast
