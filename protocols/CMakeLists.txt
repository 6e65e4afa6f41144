hopcast_layer(protocols
  SOURCES communicator.cpp copy_rendezvous.cpp crossings.cpp deadlock.cpp eager_fragments.cpp group.cpp
          message_watch.cpp point_to_point.cpp
          progress.cpp read_rendezvous.cpp registrations.cpp sequencer.cpp signals.cpp speculation.cpp striping.cpp
          verbs.cpp world.cpp write_rendezvous.cpp
          one_sided/access.cpp one_sided/active_target.cpp one_sided/carrier.cpp one_sided/lock_queue.cpp
          one_sided/passive_target.cpp one_sided/window.cpp one_sided/windows.cpp
          checker/checker.cpp checker/data_flow.cpp checker/symbolic_memory.cpp
          collectives/algorithms.cpp collectives/allgather.cpp collectives/allreduce.cpp collectives/alltoall.cpp
          collectives/barrier.cpp collectives/bcast.cpp collectives/chooser.cpp collectives/collective.cpp
          collectives/exchanges.cpp collectives/gather_scatter.cpp collectives/hardware.cpp collectives/hierarchy.cpp
          collectives/meetings.cpp collectives/node_aware.cpp collectives/node_aware_blocks.cpp collectives/reduce.cpp
          collectives/reduce_scatter.cpp collectives/rules.cpp collectives/scan.cpp collectives/trees.cpp
          collectives/part_blocks.cpp collectives/registry.cpp
          collectives/hybrid/host_costs.cpp collectives/hybrid/hybrid.cpp collectives/hybrid/plan.cpp
          collectives/hybrid/planner.cpp collectives/hybrid/prices.cpp
          collectives/in_network/in_network.cpp collectives/in_network/sessions.cpp collectives/in_network/symbolic.cpp
          collectives/wide_area/moving.cpp collectives/wide_area/reducing.cpp collectives/wide_area/wide_area.cpp
  PUBLIC hopcast::models
  TESTS tests/checker_test.cpp tests/collectives_test.cpp tests/matching_test.cpp tests/one_sided_test.cpp
        tests/point_to_point_test.cpp tests/random_programs_test.cpp tests/rendezvous_test.cpp tests/transports_test.cpp)
