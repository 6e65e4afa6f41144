cmake_minimum_required(VERSION 3.22)
project(hopcast VERSION 0.1.0 LANGUAGES CXX # pyproject.toml has the version too
        DESCRIPTION "A discrete-event simulator of HPC networks and MPI protocols")

option(HOPCAST_TESTS "Build the tests and the microbenchmarks" ${PROJECT_IS_TOP_LEVEL})
option(HOPCAST_MPI "Build the programs that need MPI" OFF)
option(HOPCAST_PYTHON "Build the Python module" OFF)
option(HOPCAST_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(HOPCAST_UNITY "Compile sources in batches, which is faster unless you change one file" ON)
option(HOPCAST_FUZZ "Build the fuzzer, with Clang" OFF)
option(HOPCAST_FUZZ_COVERAGE "Let the layers guide the fuzzer; without this it is good only for running seeds" ON)
option(HOPCAST_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

include(GNUInstallDirs)
include(tools/cmake/libraries.cmake)
find_package(Boost 1.74 REQUIRED)
include(tools/cmake/notices.cmake)

if(HOPCAST_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
  include(GoogleTest)
endif()

include(tools/compatibility/headers.cmake)
include(tools/cmake/targets.cmake)

# Each layer uses only those before it.
add_subdirectory(sim)
add_subdirectory(topologies)
add_subdirectory(models)
add_subdirectory(protocols)
add_subdirectory(scenarios)
add_subdirectory(validation)
add_subdirectory(tools)

if(HOPCAST_INSTALL)
  include(tools/cmake/packages.cmake)
endif()
