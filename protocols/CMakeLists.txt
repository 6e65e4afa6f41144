hopcast_layer(protocols
  SOURCES acknowledgements.cpp communicator.cpp deadlock.cpp group.cpp point_to_point.cpp read_rendezvous.cpp
          sequencer.cpp world.cpp
          collectives/algorithms.cpp collectives/allreduce.cpp collectives/alltoall.cpp collectives/bcast.cpp
  PUBLIC hopcast::models
  TESTS tests/collectives_test.cpp tests/matching_test.cpp tests/point_to_point_test.cpp)
