find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

hopcast_layer(tools
  SOURCES cli/command_line.cpp cli/output_file.cpp cli/reference_commands.cpp cli/run_commands.cpp cli/table.cpp
          cli/topology_command.cpp cli/validation_commands.cpp cli/validation_tables.cpp
  PUBLIC hopcast::validation
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json
  TESTS tests/command_line_test.cpp tests/validation_commands_test.cpp)
set_source_files_properties(cli/command_line.cpp PROPERTIES COMPILE_DEFINITIONS HOPCAST_VERSION="${PROJECT_VERSION}")

hopcast_program(hopcast cli/main.cpp hopcast::tools)

# Needs nothing of Hopcast's, so that it builds on a cluster with mpicxx alone.
if(HOPCAST_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX REQUIRED)
  hopcast_program(hopcast-measure "measure/benchmarks.cpp;measure/main.cpp;measure/stopwatch.cpp;measure/team.cpp"
                  MPI::MPI_CXX)
  target_include_directories(hopcast-measure PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(hopcast-measure PROPERTIES CXX_STANDARD 17) # as on a login node
endif()

if(HOPCAST_TESTS)
  find_package(benchmark REQUIRED)
  hopcast_program(hopcast-microbenchmarks benchmarks/microbenchmarks.cpp hopcast::protocols benchmark::benchmark_main)

  find_package(Python3 3.11 REQUIRED)
  add_test(NAME tools.download_study COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/tests/download_study_test.py)
  if(HOPCAST_MPI)
    add_test(NAME tools.measure COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/measure_test.sh $<TARGET_FILE:hopcast>
                                        $<TARGET_FILE:hopcast-measure>)
    set_tests_properties(tools.measure PROPERTIES PROCESSORS 2 TIMEOUT 600)
  endif()

  find_program(HOPCAST_JSONSCHEMA jsonschema)
  if(HOPCAST_JSONSCHEMA)
    add_test(NAME tools.schema COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/schema_test.sh $<TARGET_FILE:hopcast>
                                       ${HOPCAST_JSONSCHEMA} ${PROJECT_SOURCE_DIR}/scenarios/examples)
  endif()
endif()
