hopcast_layer(sim
  BATCHES kernel+process+units
  PUBLIC fmt::fmt
  PRIVATE Threads::Threads)
target_compile_definitions(hopcast_sim PRIVATE HOPCAST_VERSION="${PROJECT_VERSION}")
