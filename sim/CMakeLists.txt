hopcast_layer(sim
  SOURCES event_queue.cpp parallel.cpp pool.cpp quantities.cpp random.cpp simulator.cpp text.cpp units.cpp worker.cpp
  PUBLIC fmt::fmt
  PRIVATE Threads::Threads
  TESTS tests/kernel_test.cpp tests/random_test.cpp tests/units_test.cpp)
