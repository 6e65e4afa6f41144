#include "sim/process/version.hpp"

namespace hopcast {

std::string_view version() { return HOPCAST_VERSION; }

}  // namespace hopcast
