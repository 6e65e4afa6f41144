find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 REQUIRED)

set(sources collectives.cpp module.cpp)
pybind11_add_module(hopcast_core NO_EXTRAS ${sources})
target_link_libraries(hopcast_core PRIVATE hopcast::tools)
set(package ${PROJECT_BINARY_DIR}/python/hopcast)
set_target_properties(hopcast_core PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
hopcast_own(hopcast_core)

# With PYTHONPATH at its parent, this folder is the package.
file(GLOB files CONFIGURE_DEPENDS hopcast/*.py)
file(MAKE_DIRECTORY ${package})
foreach(file IN LISTS files ITEMS ${PROJECT_SOURCE_DIR}/scenarios/examples)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

if(HOPCAST_TESTS)
  file(GLOB tests CONFIGURE_DEPENDS tests/test_*.py)
  hopcast_pytest(python ${tests})
endif()
