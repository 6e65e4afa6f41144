# The first batch holds the whole path of a message, so that the compiler can inline along it.
hopcast_layer(protocols
  BATCHES runtime+matching+transports+rendezvous one_sided+checker collectives nccl
  PUBLIC hopcast::models
  HEADERS Boost::headers)
