hopcast_layer(models
  SOURCES aggregators.cpp connections.cpp cores.cpp flow_engine.cpp hardware.cpp links.cpp loggp.cpp machine.cpp memory_system.cpp
          native_engine.cpp network.cpp noise.cpp passage.cpp rdma.cpp routes.cpp simgrid_solver.cpp
          timeline.cpp trail.cpp watched_engine.cpp
  PUBLIC hopcast::topologies
  PRIVATE PkgConfig::simgrid
  TESTS tests/fabric_test.cpp tests/network_test.cpp tests/node_test.cpp)
