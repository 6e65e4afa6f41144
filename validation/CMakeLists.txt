find_package(Eigen3 REQUIRED NO_MODULE)

hopcast_layer(validation
  BATCHES readers+comparison calibration+uncertainty
  PUBLIC hopcast::scenarios
  HEADERS Boost::headers Eigen3::Eigen)
