#pragma once

#include "protocols/runtime/settings.hpp"
#include "scenarios/format/parameter.hpp"

namespace hopcast {

Parameters eager_parameters(Bytes& limit, std::optional<Bytes>& in_node, std::optional<Bytes>& fragment);
Parameter declare_mpi(MpiSettings& mpi, std::string& library);

Parameter declare_nccl(std::optional<NcclSettings>& nccl);

/// The keys segment, radix, window and ports.
Parameters tuning_parameters(TuningDefaults& tuning);
Parameter declare_rules(RuleTable& table);
Parameter declare_corrections(std::vector<Correction>& corrections);

/// An operation's algorithms, after `default`.
std::vector<Choice> algorithm_choices(Collective operation);

/// The MPI libraries in scenarios/libraries.
const std::vector<Choice>& library_choices();
std::shared_ptr<const Library> library_named(const std::string& name);

}  // namespace hopcast
