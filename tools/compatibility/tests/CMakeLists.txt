# The programs of release 0.1, built as another project would build them. packages_test.sh does so after an install.
cmake_minimum_required(VERSION 3.22)
if(NOT TARGET hopcast::hopcast)
  project(released-programs LANGUAGES CXX)
  find_package(hopcast 0.1 REQUIRED)
endif()

add_executable(released-library release-0.1/library.cpp release-0.1/names.cpp)
add_executable(released-own-collective release-0.1/own_collective.cpp)
foreach(program released-library released-own-collective)
  target_link_libraries(${program} PRIVATE hopcast::hopcast)
  target_compile_options(${program} PRIVATE -O0)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endforeach()

if(COMMAND hopcast_pytest)
  find_package(Python3 REQUIRED)
  hopcast_pytest(compatibility ${CMAKE_CURRENT_SOURCE_DIR}/test_release.py)
endif()
