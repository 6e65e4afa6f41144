find_package(Eigen3 REQUIRED NO_MODULE)

hopcast_layer(validation
  SOURCES calibration.cpp comparison.cpp harness.cpp import.cpp measurement.cpp row_placement.cpp setup.cpp
          study.cpp trace_comparison.cpp
          calibration/algorithms.cpp calibration/evidence.cpp calibration/fit.cpp calibration/loggp_knobs.cpp
          calibration/machine_file.cpp calibration/node.cpp calibration/path_start.cpp calibration/paths.cpp
          calibration/segments.cpp
          readers/imb.cpp readers/log.cpp readers/measurement_csv.cpp readers/nccl_tests.cpp readers/netgauge.cpp
          readers/netpipe.cpp readers/osu.cpp readers/perftest.cpp readers/spreadsheet.cpp
  PUBLIC hopcast::scenarios
  PRIVATE csv::csv
  HEADERS Eigen3::Eigen
  TESTS tests/calibration_test.cpp tests/comparison_test.cpp tests/import_test.cpp)
