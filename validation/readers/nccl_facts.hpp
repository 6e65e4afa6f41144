#pragma once

#include <map>

#include "protocols/nccl/settings.hpp"
#include "validation/readers/log.hpp"

namespace hopcast {

/// What a log of nccl-tests says of the GPUs and of NCCL: in its list of ranks, in the variables that it
/// shows, and in the lines of NCCL_DEBUG=INFO.
class NcclFacts {
 public:
  void read(const Line& line);
  /// Forgets what held only for the run that has ended.
  void end_run();

  /// Gives a table's experiment the keys `gpu` and `nccl`, and any forced algorithm, for its row of this
  /// size.
  void describe(LogTable& table, Bytes size) const;

 private:
  struct Choice {
    NcclAlgorithm algorithm;
    NcclProtocol protocol;
    std::optional<int> channels;
  };
  using Variables = std::map<std::string, std::string, std::less<>>;

  void read_info(const Line& line);
  void read_choice(const Line& line);
  std::string gpu_type(LogTable& table) const;
  void add_variables(LogTable& table, Variables& settings) const;

  // These hold for the rest of the file.
  std::optional<int> version_;
  Variables exported_;

  std::string device_;
  Variables variables_;
  Variables settings_;
  std::map<std::pair<Collective, Bytes>, Choice> choices_;
};

/// The keys and values of the column `nccl`, which has words such as "protocol=ll". Throws InputError.
std::map<std::string, std::string> nccl_settings_in(std::string_view text);

}  // namespace hopcast
