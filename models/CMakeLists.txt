hopcast_layer(models
  BATCHES machine+node+network+engines+aggregation+observers packets+congestion+gpu
  PUBLIC hopcast::topologies
  PRIVATE PkgConfig::simgrid)
