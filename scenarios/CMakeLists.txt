find_package(nlohmann_json 3.10 REQUIRED)

# The presets are built into the library, so that a program needs no files beside it.
file(GLOB preset_files CONFIGURE_DEPENDS presets/*.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${preset_files})
set(preset_table "")
foreach(file IN LISTS preset_files)
  cmake_path(GET file STEM name)
  file(READ ${file} text)
  string(APPEND preset_table "{\"${name}\", R\"json(${text})json\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/presets.inc CONTENT "@preset_table@" @ONLY)

hopcast_layer(scenarios
  SOURCES breakdown.cpp document.cpp isolation.cpp result.cpp run.cpp scenario.cpp scenario_parameters.cpp
          scenario_set.cpp simulation.cpp
          machine/assembly.cpp machine/loggp_parameters.cpp machine/machine_parameters.cpp machine/node_parameters.cpp
          machine/placement.cpp machine/presets.cpp machine/topology_parameters.cpp
          format/axis.cpp format/binding.cpp format/json.cpp format/layers.cpp format/parameter.cpp format/schema.cpp
          traces/goal_block.cpp traces/goal_collectives.cpp traces/goal_reader.cpp traces/replay.cpp
          workloads/collective.cpp workloads/pairs.cpp workloads/patterns.cpp workloads/shifts.cpp workloads/trace.cpp
          workloads/workload.cpp
  PUBLIC hopcast::protocols
  PRIVATE nlohmann_json::nlohmann_json Threads::Threads
  TESTS tests/fabrics_test.cpp tests/format_test.cpp tests/goal_test.cpp tests/presets_test.cpp tests/workloads_test.cpp)
target_include_directories(hopcast_scenarios PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
