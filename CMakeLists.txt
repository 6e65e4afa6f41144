cmake_minimum_required(VERSION 3.22)
project(hopcast VERSION 0.1.0 LANGUAGES CXX)

option(HOPCAST_TESTS "Build the tests and the microbenchmarks" ${PROJECT_IS_TOP_LEVEL})
option(HOPCAST_MPI "Build the programs that need MPI" OFF)
option(HOPCAST_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

if(HOPCAST_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
  include(GoogleTest)
endif()

include(tools/cmake/targets.cmake)

# Each layer uses only those before it.
add_subdirectory(sim)
add_subdirectory(topologies)
add_subdirectory(models)
add_subdirectory(protocols)
add_subdirectory(scenarios)
add_subdirectory(validation)
add_subdirectory(tools)
