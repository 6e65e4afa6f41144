hopcast_layer(topologies
  SOURCES aggregation_tree.cpp analysis.cpp balanced_routes.cpp dragonfly.cpp drawing.cpp fabric.cpp fat_tree.cpp host_list.cpp
          inventory.cpp router.cpp shortest_paths.cpp switch_graph.cpp torus.cpp wiring.cpp
          importers/dot.cpp importers/ibnetdiscover.cpp importers/importers.cpp importers/slurm.cpp
          importers/subnet.cpp
  PUBLIC hopcast::sim
  PRIVATE PkgConfig::cgraph
  HEADERS Boost::headers
  TESTS tests/aggregation_tree_test.cpp tests/importers_test.cpp tests/routes_test.cpp tests/shapes_test.cpp)
