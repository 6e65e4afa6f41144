hopcast_layer(sim
  SOURCES event_queue.cpp interruption.cpp parallel.cpp pool.cpp pulse.cpp quantities.cpp random.cpp simulator.cpp
          text.cpp units.cpp version.cpp worker.cpp
  PUBLIC fmt::fmt
  PRIVATE Threads::Threads
  TESTS tests/kernel_test.cpp tests/random_test.cpp tests/units_test.cpp)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS HOPCAST_VERSION="${PROJECT_VERSION}")
