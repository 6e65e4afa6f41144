hopcast_layer(models
  BATCHES machine+node+network+engines+aggregation+observers
  PUBLIC hopcast::topologies
  PRIVATE PkgConfig::simgrid)
