hopcast_layer(protocols
  SOURCES communicator.cpp copy_rendezvous.cpp deadlock.cpp group.cpp point_to_point.cpp progress.cpp
          read_rendezvous.cpp registrations.cpp sequencer.cpp signals.cpp striping.cpp verbs.cpp world.cpp
          collectives/algorithms.cpp collectives/allreduce.cpp collectives/alltoall.cpp collectives/bcast.cpp
  PUBLIC hopcast::models
  TESTS tests/collectives_test.cpp tests/matching_test.cpp tests/point_to_point_test.cpp tests/transports_test.cpp)
