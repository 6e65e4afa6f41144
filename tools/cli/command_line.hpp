#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace hopcast {

/// Runs `hopcast` with these arguments, which leave out the program's name, and returns its exit status.
int run_command_line(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& err);
/// The same on the standard streams, as the whole of a `main`.
int run_program(int argc, const char* const* argv);

}  // namespace hopcast
