if(HOPCAST_SIMGRID)
  set(optional PRIVATE PkgConfig::simgrid WITHOUT without_simgrid)
else()
  set(optional WITHOUT simgrid_solver)
endif()

hopcast_layer(models
  BATCHES machine+node+network+engines+aggregation+observers packets+congestion+gpu
  PUBLIC hopcast::topologies
  ${optional})
hopcast_lint_only(without-simgrid engines/without_simgrid.cpp hopcast::models)
