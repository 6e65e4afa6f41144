# The one shape that every layer, program and test suite has.

if(HOPCAST_TESTS)
  # The checkout's path is in this file alone, so that ccache can share the tests' objects between checkouts.
  file(CONFIGURE OUTPUT source_dir.cpp CONTENT "const char* hopcast_source_dir() { return \"${PROJECT_SOURCE_DIR}\"; }")
  add_library(hopcast_test_support STATIC ${PROJECT_BINARY_DIR}/source_dir.cpp)
  target_link_libraries(hopcast_test_support INTERFACE GTest::gmock_main rapidcheck)
endif()

# Marks a target as Hopcast's own, with its warnings.
function(hopcast_own target)
  set_target_properties(${target} PROPERTIES HOPCAST_OWN ON)
  target_compile_options(${target} PRIVATE -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
  # Aggregates are built with designated initialisers that leave the defaults out.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion
                                           -Wno-missing-field-initializers)
  # In a batch, a file would shadow the names of those before it.
  target_compile_options(${target} PRIVATE
    $<IF:$<BOOL:$<TARGET_PROPERTY:UNITY_BUILD>>,$<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>,-Wshadow>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} PRIVATE -Wno-restrict) # GCC 12 raises it falsely inside std::string
  endif()
  if(HOPCAST_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

# hopcast_layer(NAME BATCHES room+room... [PUBLIC libraries] [PRIVATE libraries] [HEADERS libraries]) makes
# hopcast::NAME of the sources in those rooms, and NAME_tests of those in tests/. The rooms of one batch are compiled
# as one file. HEADERS are private libraries with nothing to link, which an installed Hopcast does not need.
# WITHOUT is a regular expression for sources to leave out.
function(hopcast_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "WITHOUT" "BATCHES;PUBLIC;PRIVATE;HEADERS")
  foreach(batch IN LISTS arg_BATCHES)
    string(REPLACE "+" ";" patterns ${batch})
    list(TRANSFORM patterns APPEND /*.cpp)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${patterns})
    if(arg_WITHOUT)
      list(FILTER files EXCLUDE REGEX ${arg_WITHOUT})
    endif()
    set_source_files_properties(${files} PROPERTIES UNITY_GROUP ${batch})
    list(APPEND arg_SOURCES ${files})
  endforeach()
  file(GLOB arg_TESTS CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} tests/*_test.cpp)
  set(target hopcast_${name})
  add_library(${target} STATIC ${arg_SOURCES})
  add_library(hopcast::${name} ALIAS ${target})
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:$<$<NOT:$<BOOL:$<TARGET_PROPERTY:HOPCAST_OWN>>>:${HOPCAST_EXTENDED_DIR}>>
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/hopcast>)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # Fused multiply-add would make times depend on the processor.
  target_compile_options(${target} PUBLIC -ffp-contract=off)
  # Two loads joined into one stall if what they read was just stored, as in most of a message's path.
  target_compile_options(${target} PRIVATE -fno-tree-slp-vectorize)
  # The Python module links the layers too.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                             EXPORT_NAME ${name} UNITY_BUILD ${HOPCAST_UNITY} UNITY_BUILD_MODE GROUP)
  # The two layers that read no file would only slow the fuzzer down.
  if(HOPCAST_FUZZ AND HOPCAST_FUZZ_COVERAGE AND NOT name MATCHES "models|protocols")
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
  list(TRANSFORM arg_HEADERS REPLACE .+ "$<BUILD_INTERFACE:\\0>")
  list(APPEND arg_PRIVATE ${arg_HEADERS})
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  hopcast_own(${target})

  if(HOPCAST_TESTS AND arg_TESTS)
    add_executable(${name}_tests ${arg_TESTS})
    set_target_properties(${name}_tests PROPERTIES UNITY_BUILD ${HOPCAST_UNITY})
    target_link_libraries(${name}_tests PRIVATE ${target} ${arg_PRIVATE} hopcast_test_support)
    target_compile_options(${name}_tests PRIVATE -O0) # builds three times as fast
    hopcast_own(${name}_tests)
    gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 900)
  endif()
endfunction()

# hopcast_lint_only(NAME SOURCE libraries...) shows the lint a source that this build leaves out.
function(hopcast_lint_only name source)
  if(HOPCAST_TESTS)
    add_library(${name} OBJECT EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${name} PRIVATE ${ARGN})
    hopcast_own(${name})
  endif()
endfunction()

# hopcast_program(NAME "SOURCES" libraries...) makes bin/NAME.
function(hopcast_program name sources)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  hopcast_own(${name})
endfunction()

# hopcast_pytest(PREFIX files...) makes a test of each file, which can import the package and its tests' support.py.
function(hopcast_pytest prefix)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file STEM name)
    add_test(NAME ${prefix}.${name} COMMAND Python3::Interpreter -B -m pytest -q -p no:cacheprovider ${file})
    set(path ${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/tools/python/tests)
    set_tests_properties(${prefix}.${name} PROPERTIES TIMEOUT 600
                         ENVIRONMENT "PYTHONPATH=${path};HOPCAST_BUILD=${PROJECT_BINARY_DIR}")
  endforeach()
endfunction()
