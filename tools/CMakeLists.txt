find_package(CLI11 REQUIRED)
add_subdirectory(report)

hopcast_layer(tools
  BATCHES api+report cli
  PUBLIC hopcast::validation
  HEADERS CLI11::CLI11)
target_include_directories(hopcast_tools PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/report/generated)
target_compile_options(hopcast_tools PRIVATE -Wno-overlength-strings) # Chart.js is one string
if(HOPCAST_TESTS)
  target_sources(tools_tests PRIVATE fuzz/parsers.cpp)
  target_link_libraries(tools_tests PRIVATE otf2::otf2)
endif()

# All layers, under the name that other projects link with.
add_library(hopcast_all INTERFACE)
add_library(hopcast::hopcast ALIAS hopcast_all)
target_link_libraries(hopcast_all INTERFACE hopcast::tools)
set_target_properties(hopcast_all PROPERTIES EXPORT_NAME hopcast)

hopcast_program(hopcast main.cpp hopcast::tools)

# Needs nothing of Hopcast's, so that it builds on a cluster with mpicxx alone.
if(HOPCAST_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX REQUIRED)
  file(GLOB measure CONFIGURE_DEPENDS measure/*.cpp)
  hopcast_program(hopcast-measure "${measure}" MPI::MPI_CXX)
  target_include_directories(hopcast-measure PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(hopcast-measure PROPERTIES CXX_STANDARD 17) # as on a login node

  hopcast_program(hopcast-testbed-plan "testbed/main.cpp;testbed/plan.cpp" hopcast::tools Boost::headers)
endif()

if(HOPCAST_MPI AND HOPCAST_OTF2)
  set(tracer archive collectives communicators messages neighbours requests tracer unrecorded windows)
  list(TRANSFORM tracer REPLACE .+ "tracer/\\0.cpp")
  add_library(hopcast-trace SHARED ${tracer})
  target_include_directories(hopcast-trace PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(hopcast-trace PRIVATE MPI::MPI_CXX otf2::otf2 ${CMAKE_DL_LIBS})
  set_target_properties(hopcast-trace PROPERTIES CXX_VISIBILITY_PRESET hidden
                                                 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  hopcast_own(hopcast-trace)
endif()

if(HOPCAST_FUZZ)
  hopcast_program(hopcast-fuzz "fuzz/main.cpp;fuzz/parsers.cpp" hopcast::tools -fsanitize=fuzzer)
  target_compile_options(hopcast-fuzz PRIVATE -fsanitize=fuzzer-no-link)
else()
  hopcast_lint_only(hopcast-fuzz fuzz/main.cpp hopcast::tools)
endif()

if(HOPCAST_PYTHON)
  add_subdirectory(python)
  if(HOPCAST_TESTS)
    add_subdirectory(compatibility/tests)
  endif()
endif()

if(HOPCAST_TESTS)
  hopcast_program(my-hopcast examples/own-collective/main.cpp hopcast::hopcast)

  find_package(benchmark REQUIRED)
  hopcast_program(hopcast-microbenchmarks benchmarks/microbenchmarks.cpp hopcast::protocols benchmark::benchmark_main)

  find_package(Python3 3.11 REQUIRED)
  add_test(NAME tools.download_study COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/tests/download_study_test.py)
  if(HOPCAST_MPI)
    add_test(NAME tools.measure COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/measure_test.sh $<TARGET_FILE:hopcast>
                                        $<TARGET_FILE:hopcast-measure>)
    hopcast_program(hopcast-checked-collectives tests/checked_collectives.cpp MPI::MPI_CXX)
    hopcast_program(hopcast-one-collective tests/one_collective.cpp MPI::MPI_CXX)
    hopcast_program(hopcast-traced-program tests/traced_program.cpp MPI::MPI_CXX)
    add_test(NAME tools.tracer COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/tests/tracer_test.py
                                       ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/benchmarks/replay.py)
    add_test(NAME tools.testbed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/testbed_test.sh ${PROJECT_BINARY_DIR})
    set_tests_properties(tools.measure tools.tracer tools.testbed PROPERTIES PROCESSORS 2 TIMEOUT 600 SKIP_RETURN_CODE 77)
  endif()

  find_program(HOPCAST_JSONSCHEMA jsonschema)
  if(HOPCAST_JSONSCHEMA)
    add_test(NAME tools.schema COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/schema_test.sh $<TARGET_FILE:hopcast>
                                       ${HOPCAST_JSONSCHEMA} ${PROJECT_SOURCE_DIR}/scenarios/examples)
  endif()
endif()
