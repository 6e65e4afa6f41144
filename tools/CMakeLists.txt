find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

hopcast_layer(tools
  SOURCES cli/command_line.cpp cli/output_file.cpp cli/reference_commands.cpp cli/run_commands.cpp cli/table.cpp
          cli/topology_command.cpp
  PUBLIC hopcast::scenarios
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json
  TESTS tests/command_line_test.cpp)
set_source_files_properties(cli/command_line.cpp PROPERTIES COMPILE_DEFINITIONS HOPCAST_VERSION="${PROJECT_VERSION}")

hopcast_program(hopcast cli/main.cpp hopcast::tools)

if(HOPCAST_TESTS)
  find_package(benchmark REQUIRED)
  hopcast_program(hopcast-microbenchmarks benchmarks/microbenchmarks.cpp hopcast::protocols benchmark::benchmark_main)

  find_program(HOPCAST_JSONSCHEMA jsonschema)
  if(HOPCAST_JSONSCHEMA)
    add_test(NAME tools.schema COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/schema_test.sh $<TARGET_FILE:hopcast>
                                       ${HOPCAST_JSONSCHEMA} ${PROJECT_SOURCE_DIR}/scenarios/examples)
  endif()
endif()
