hopcast_layer(models
  SOURCES links.cpp loggp.cpp native_engine.cpp network.cpp
  PUBLIC hopcast::sim
  TESTS tests/network_test.cpp)
