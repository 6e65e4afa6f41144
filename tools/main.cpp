#include "tools/cli/command_line.hpp"

int main(int argc, char** argv) { return hopcast::run_program(argc, argv); }
