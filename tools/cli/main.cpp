#include <iostream>

#include "tools/cli/command_line.hpp"

int main(int argc, char** argv) {
  return hopcast::run_command_line({argv + 1, argv + argc}, std::cout, std::cerr);
}
