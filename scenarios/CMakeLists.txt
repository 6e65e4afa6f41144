# Data files are built into the library, as lists of EmbeddedFile.
foreach(folder presets libraries)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*.json)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(table "")
  foreach(file IN LISTS files)
    cmake_path(GET file STEM LAST_ONLY name)
    file(READ ${file} text)
    string(APPEND table "{\"${name}\", R\"json(${text})json\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT generated/${folder}.inc CONTENT "@table@" @ONLY)
endforeach()

hopcast_layer(scenarios
  SOURCES breakdown.cpp calibration_record.cpp document.cpp explanation.cpp findings.cpp isolation.cpp result.cpp
          run.cpp scenario.cpp scenario_parameters.cpp scenario_set.cpp simulation.cpp
          machine/assembly.cpp machine/cluster_builder.cpp machine/in_network_parameters.cpp
          machine/loggp_parameters.cpp machine/machine_parameters.cpp machine/node_parameters.cpp machine/placement.cpp
          machine/presets.cpp machine/site_layers.cpp machine/site_parameters.cpp machine/sites.cpp
          machine/topology_parameters.cpp
          sweeps/baseline.cpp sweeps/fingerprint.cpp sweeps/journal.cpp sweeps/row.cpp sweeps/shard.cpp sweeps/sweep.cpp
          tuning/grid.cpp tuning/open_mpi.cpp tuning/tuner.cpp
          mpi/libraries.cpp mpi/parameters.cpp mpi/rule_parameters.cpp
          format/axis.cpp format/binding.cpp format/json.cpp format/layers.cpp format/parameter.cpp format/schema.cpp
          traces/goal_block.cpp traces/goal_collectives.cpp traces/goal_reader.cpp traces/replay.cpp
          traces/collective_sizes.cpp traces/otf2_archive.cpp traces/otf2_calls.cpp traces/otf2_probes.cpp
          traces/otf2_reader.cpp
          traces/playback.cpp traces/recorder.cpp traces/simgrid_collectives.cpp traces/simgrid_line.cpp
          traces/simgrid_reader.cpp traces/spool.cpp traces/trace_files.cpp traces/window_player.cpp
          programs/message_steps.cpp programs/peers.cpp programs/program.cpp programs/step.cpp programs/window_steps.cpp
          workloads/collective.cpp workloads/collective_call.cpp workloads/groups.cpp workloads/halo.cpp
          workloads/local.cpp workloads/one_sided.cpp workloads/overlap.cpp workloads/pairs.cpp workloads/patterns.cpp
          workloads/shifts.cpp workloads/steady_state.cpp workloads/trace.cpp workloads/workload.cpp
  PUBLIC hopcast::protocols nlohmann_json::nlohmann_json
  PRIVATE otf2::otf2
  HEADERS Boost::headers
  TESTS tests/collectives_test.cpp tests/fabrics_test.cpp tests/format_test.cpp tests/goal_test.cpp tests/hybrid_test.cpp
        tests/in_network_test.cpp tests/overlap_test.cpp tests/sites_test.cpp tests/wide_area_test.cpp
        tests/explanation_test.cpp tests/otf2_test.cpp tests/simgrid_trace_test.cpp
        tests/sweeps_test.cpp tests/tuning_test.cpp tests/crossed_features_test.cpp
        tests/presets_test.cpp tests/programs_test.cpp tests/workloads_test.cpp)
target_include_directories(hopcast_scenarios PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
