hopcast_layer(topologies
  BATCHES shapes+routing+importers+analysis
  PUBLIC hopcast::sim
  PRIVATE PkgConfig::cgraph
  HEADERS Boost::headers)
