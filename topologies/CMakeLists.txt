find_package(Boost 1.74 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(cgraph REQUIRED IMPORTED_TARGET libcgraph)

hopcast_layer(topologies
  SOURCES aggregation_tree.cpp analysis.cpp balanced_routes.cpp dragonfly.cpp drawing.cpp fabric.cpp fat_tree.cpp host_list.cpp
          inventory.cpp router.cpp shortest_paths.cpp switch_graph.cpp torus.cpp wiring.cpp
          importers/dot.cpp importers/ibnetdiscover.cpp importers/importers.cpp importers/slurm.cpp
          importers/subnet.cpp
  PUBLIC hopcast::sim
  PRIVATE Boost::headers PkgConfig::cgraph
  TESTS tests/aggregation_tree_test.cpp tests/importers_test.cpp tests/routes_test.cpp tests/shapes_test.cpp)
