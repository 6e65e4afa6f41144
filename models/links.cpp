#include "models/links.hpp"

namespace hopcast {

Links::Links(const Machine& machine)
    : rails_(machine.rails),
      size_(std::size_t{2} * machine.nodes * machine.rails),
      nic_link_{.rate = machine.link.rate.value_or(Rate()), .at_nic = true} {}

}  // namespace hopcast
