#pragma once

#include <sstream>

#include "sim/tests/support.hpp"
#include "tools/cli/command_line.hpp"

namespace hopcast {

struct Exit {
  int status;
  std::string out;
  std::string err;
};

inline Exit hopcast_with(const std::vector<std::string>& arguments) {
  std::ostringstream out;
  std::ostringstream err;
  const int status = run_command_line(arguments, out, err);
  return {status, out.str(), err.str()};
}

}  // namespace hopcast
