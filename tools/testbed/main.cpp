// hopcast-testbed-plan SCENARIO [KEY=VALUE...] is the first step of testbed.sh.

#include <iostream>

#include "scenarios/format/scenario.hpp"
#include "tools/cli/overrides.hpp"
#include "tools/testbed/plan.hpp"

int main(int argc, char** argv) {
  using namespace hopcast;
  try {
    if (argc < 2) {
      throw InputError("give a scenario or a machine file");
    }
    const ScenarioSet scenarios = overridden(ScenarioSet::load(argv[1]), {argv + 2, argv + argc}, {});
    for (const SweptKey& swept : scenarios.swept_keys()) {
      if (swept.key.starts_with("machine")) {
        throw InputError("a testbed is one machine, so choose one " + swept.key + " with --set");
      }
    }
    std::cout << testbed_plan(scenarios.machine(0).machine.model);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "testbed: " << error.what() << '\n';
    return 2;
  }
}
