// The example in installing.md.

#include <cstdio>

#include "scenarios/run.hpp"

int main() {
  hopcast::ScenarioSet set = hopcast::ScenarioSet::load("scenario.json");
  set.set("machine.nodes", "64");
  const double time_us = hopcast::run(set).front().time_us;
  std::printf("%g\n", time_us);
}
