// Includes every header that 0.1 installed, and names all that is public in them.

#include "models/aggregators.hpp"
#include "models/causes.hpp"
#include "models/connections.hpp"
#include "models/cores.hpp"
#include "models/engine.hpp"
#include "models/flow_engine.hpp"
#include "models/flow_solver.hpp"
#include "models/hardware.hpp"
#include "models/in_network.hpp"
#include "models/links.hpp"
#include "models/loggp.hpp"
#include "models/machine.hpp"
#include "models/memory_system.hpp"
#include "models/native_engine.hpp"
#include "models/network.hpp"
#include "models/node.hpp"
#include "models/noise.hpp"
#include "models/passage.hpp"
#include "models/rdma.hpp"
#include "models/routes.hpp"
#include "models/timeline.hpp"
#include "models/trail.hpp"
#include "models/transfer.hpp"
#include "models/watched_engine.hpp"
#include "models/watchers.hpp"
#include "protocols/checker/checker.hpp"
#include "protocols/checker/data_flow.hpp"
#include "protocols/checker/symbolic_memory.hpp"
#include "protocols/collectives/algorithms.hpp"
#include "protocols/collectives/blocks.hpp"
#include "protocols/collectives/call.hpp"
#include "protocols/collectives/catalogue.hpp"
#include "protocols/collectives/chooser.hpp"
#include "protocols/collectives/collective.hpp"
#include "protocols/collectives/exchanges.hpp"
#include "protocols/collectives/hierarchy.hpp"
#include "protocols/collectives/hybrid/cover.hpp"
#include "protocols/collectives/hybrid/host_costs.hpp"
#include "protocols/collectives/hybrid/plan.hpp"
#include "protocols/collectives/hybrid/planner.hpp"
#include "protocols/collectives/hybrid/prices.hpp"
#include "protocols/collectives/in_network/sessions.hpp"
#include "protocols/collectives/in_network/symbolic.hpp"
#include "protocols/collectives/levels.hpp"
#include "protocols/collectives/meetings.hpp"
#include "protocols/collectives/part_blocks.hpp"
#include "protocols/collectives/rules.hpp"
#include "protocols/collectives/trees.hpp"
#include "protocols/collectives/wide_area/stages.hpp"
#include "protocols/communicator.hpp"
#include "protocols/copy_rendezvous.hpp"
#include "protocols/crossings.hpp"
#include "protocols/deadlock.hpp"
#include "protocols/eager_fragments.hpp"
#include "protocols/envelope.hpp"
#include "protocols/group.hpp"
#include "protocols/limits.hpp"
#include "protocols/match_index.hpp"
#include "protocols/match_queue.hpp"
#include "protocols/message_watch.hpp"
#include "protocols/observer.hpp"
#include "protocols/one_sided/access.hpp"
#include "protocols/one_sided/carrier.hpp"
#include "protocols/one_sided/latch.hpp"
#include "protocols/one_sided/lock_queue.hpp"
#include "protocols/one_sided/window.hpp"
#include "protocols/one_sided/window_state.hpp"
#include "protocols/one_sided/windows.hpp"
#include "protocols/operation.hpp"
#include "protocols/outcome.hpp"
#include "protocols/point_to_point.hpp"
#include "protocols/progress.hpp"
#include "protocols/read_rendezvous.hpp"
#include "protocols/registrations.hpp"
#include "protocols/rendezvous.hpp"
#include "protocols/request.hpp"
#include "protocols/sequencer.hpp"
#include "protocols/settings.hpp"
#include "protocols/signals.hpp"
#include "protocols/slice.hpp"
#include "protocols/speculation.hpp"
#include "protocols/striping.hpp"
#include "protocols/tally.hpp"
#include "protocols/verbs.hpp"
#include "protocols/world.hpp"
#include "protocols/write_rendezvous.hpp"
#include "scenarios/breakdown.hpp"
#include "scenarios/calibration_record.hpp"
#include "scenarios/document.hpp"
#include "scenarios/embedded.hpp"
#include "scenarios/explanation.hpp"
#include "scenarios/file_cache.hpp"
#include "scenarios/findings.hpp"
#include "scenarios/format/axis.hpp"
#include "scenarios/format/binding.hpp"
#include "scenarios/format/json.hpp"
#include "scenarios/format/layers.hpp"
#include "scenarios/format/parameter.hpp"
#include "scenarios/format/schema.hpp"
#include "scenarios/format/variants.hpp"
#include "scenarios/isolation.hpp"
#include "scenarios/limits.hpp"
#include "scenarios/machine/assembly.hpp"
#include "scenarios/machine/cluster_builder.hpp"
#include "scenarios/machine/loggp_parameters.hpp"
#include "scenarios/machine/placement.hpp"
#include "scenarios/machine/presets.hpp"
#include "scenarios/machine/settings.hpp"
#include "scenarios/machine/site_layers.hpp"
#include "scenarios/machine/sites.hpp"
#include "scenarios/mpi/parameters.hpp"
#include "scenarios/programs/peers.hpp"
#include "scenarios/programs/step.hpp"
#include "scenarios/result.hpp"
#include "scenarios/run.hpp"
#include "scenarios/scenario.hpp"
#include "scenarios/scenario_set.hpp"
#include "scenarios/simulation.hpp"
#include "scenarios/sweeps/baseline.hpp"
#include "scenarios/sweeps/fingerprint.hpp"
#include "scenarios/sweeps/journal.hpp"
#include "scenarios/sweeps/row.hpp"
#include "scenarios/sweeps/shard.hpp"
#include "scenarios/sweeps/sweep.hpp"
#include "scenarios/traces/collective_sizes.hpp"
#include "scenarios/traces/goal_block.hpp"
#include "scenarios/traces/goal_collectives.hpp"
#include "scenarios/traces/goal_lexer.hpp"
#include "scenarios/traces/goal_reader.hpp"
#include "scenarios/traces/otf2_archive.hpp"
#include "scenarios/traces/otf2_calls.hpp"
#include "scenarios/traces/otf2_probes.hpp"
#include "scenarios/traces/playback.hpp"
#include "scenarios/traces/profile.hpp"
#include "scenarios/traces/recorder.hpp"
#include "scenarios/traces/recording.hpp"
#include "scenarios/traces/replay.hpp"
#include "scenarios/traces/schedule.hpp"
#include "scenarios/traces/simgrid_collectives.hpp"
#include "scenarios/traces/simgrid_line.hpp"
#include "scenarios/traces/spool.hpp"
#include "scenarios/traces/trace_files.hpp"
#include "scenarios/traces/window_player.hpp"
#include "scenarios/tuning/grid.hpp"
#include "scenarios/tuning/open_mpi.hpp"
#include "scenarios/tuning/tuner.hpp"
#include "scenarios/workloads/collective_call.hpp"
#include "scenarios/workloads/groups.hpp"
#include "scenarios/workloads/one_sided_keys.hpp"
#include "scenarios/workloads/steady_state.hpp"
#include "scenarios/workloads/workload.hpp"
#include "sim/action.hpp"
#include "sim/error.hpp"
#include "sim/event_queue.hpp"
#include "sim/fifo.hpp"
#include "sim/interruption.hpp"
#include "sim/parallel.hpp"
#include "sim/percentile.hpp"
#include "sim/pool.hpp"
#include "sim/pulse.hpp"
#include "sim/quantities.hpp"
#include "sim/random.hpp"
#include "sim/simulator.hpp"
#include "sim/task.hpp"
#include "sim/text.hpp"
#include "sim/units.hpp"
#include "sim/version.hpp"
#include "sim/worker.hpp"
#include "tools/cli/command_line.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/last_words.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/cli/overrides.hpp"
#include "tools/cli/progress_line.hpp"
#include "tools/cli/rows.hpp"
#include "tools/cli/sweep_commands.hpp"
#include "tools/cli/sweep_flags.hpp"
#include "tools/cli/table.hpp"
#include "tools/cli/timeline_file.hpp"
#include "tools/cli/validation_commands.hpp"
#include "tools/cli/validation_flags.hpp"
#include "tools/cli/validation_tables.hpp"
#include "tools/fuzz/parsers.hpp"
#include "tools/report/page.hpp"
#include "tools/report/sweep_data.hpp"
#include "topologies/aggregation_tree.hpp"
#include "topologies/analysis.hpp"
#include "topologies/balanced_routes.hpp"
#include "topologies/fabric.hpp"
#include "topologies/host_list.hpp"
#include "topologies/importers/importers.hpp"
#include "topologies/importers/subnet.hpp"
#include "topologies/inventory.hpp"
#include "topologies/router.hpp"
#include "topologies/shapes.hpp"
#include "topologies/shortest_paths.hpp"
#include "topologies/switch_graph.hpp"
#include "topologies/wiring.hpp"
#include "validation/calibration.hpp"
#include "validation/calibration/evidence.hpp"
#include "validation/calibration/fit.hpp"
#include "validation/calibration/loggp_knobs.hpp"
#include "validation/calibration/machine_file.hpp"
#include "validation/calibration/model.hpp"
#include "validation/calibration/path_start.hpp"
#include "validation/calibration/segments.hpp"
#include "validation/calibration/workbench.hpp"
#include "validation/comparison.hpp"
#include "validation/harness.hpp"
#include "validation/import.hpp"
#include "validation/measurement.hpp"
#include "validation/readers/log.hpp"
#include "validation/readers/spreadsheet.hpp"
#include "validation/row_placement.hpp"
#include "validation/setup.hpp"
#include "validation/study.hpp"
#include "validation/trace_comparison.hpp"

namespace released {

using hopcast::Access, hopcast::Action, hopcast::Actor, hopcast::Adaptation, hopcast::AggregationTree,
    hopcast::Aggregator, hopcast::Aggregators, hopcast::Algorithm, hopcast::AlgorithmUse, hopcast::Amounts,
    hopcast::Aspect, hopcast::Axis, hopcast::Background, hopcast::BackgroundJob, hopcast::BalancedRoutes,
    hopcast::Baseline, hopcast::Basis, hopcast::Binding, hopcast::Blocks, hopcast::Buffer, hopcast::Buffers,
    hopcast::Bus, hopcast::Bytes, hopcast::Cable, hopcast::CableId, hopcast::Calibration, hopcast::CalibrationRecord,
    hopcast::Call, hopcast::Carrier, hopcast::Case, hopcast::Cases, hopcast::Cast, hopcast::Cause, hopcast::Causes,
    hopcast::Cell, hopcast::Choice, hopcast::Chooser, hopcast::ChosenWorkload, hopcast::Circumstances, hopcast::Cluster,
    hopcast::ClusterBuilder, hopcast::ClusterLinks, hopcast::ClusterSettings, hopcast::Collective,
    hopcast::CollectiveCall, hopcast::CollectiveSettings, hopcast::CollectiveSpec, hopcast::Communicator,
    hopcast::Comparison, hopcast::Connections, hopcast::Contents, hopcast::Context, hopcast::CopyRendezvous,
    hopcast::CoreId, hopcast::CoreRate, hopcast::CoreWork, hopcast::Cores, hopcast::Cost, hopcast::Cover,
    hopcast::CriticalPath, hopcast::Crossings, hopcast::DataFlow, hopcast::DataObserver, hopcast::Datatype,
    hopcast::Deadlock, hopcast::Defaults, hopcast::Demand, hopcast::Detail, hopcast::Detours, hopcast::Directory,
    hopcast::Division, hopcast::Document, hopcast::DragonflyShape, hopcast::EagerFragments, hopcast::EagerLimits,
    hopcast::Effort, hopcast::EmbeddedFile, hopcast::Ends, hopcast::Engine, hopcast::EngineKind, hopcast::Envelope,
    hopcast::Errors, hopcast::EventQueue, hopcast::ExitStatus, hopcast::Experiment, hopcast::Explanation,
    hopcast::Extras, hopcast::Fabric, hopcast::FabricSummary, hopcast::Failure, hopcast::FatTreeShape, hopcast::Fault,
    hopcast::FenceAssertions, hopcast::Fifo, hopcast::FileCache, hopcast::Finding, hopcast::Findings,
    hopcast::Fingerprint, hopcast::Fitted, hopcast::Flow, hopcast::FlowCosts, hopcast::FlowEngine, hopcast::FlowSolver,
    hopcast::Fold, hopcast::Format, hopcast::FrameScope, hopcast::FuzzedParser, hopcast::Given, hopcast::GoalBlock,
    hopcast::GoalLexer, hopcast::Group, hopcast::Groups, hopcast::Hardware, hopcast::HasUnit, hopcast::Headway,
    hopcast::Hierarchy, hopcast::Holds, hopcast::HostCosts, hopcast::Imported, hopcast::InNetwork, hopcast::InputError,
    hopcast::Instance, hopcast::Interceptor, hopcast::Interrupted, hopcast::InterruptionScope, hopcast::Into,
    hopcast::Inventory, hopcast::Jitter, hopcast::Job, hopcast::Join, hopcast::Journal, hopcast::JournalHeader,
    hopcast::JournalReader, hopcast::Journey, hopcast::Json, hopcast::KeyReference, hopcast::KeyValue, hopcast::Knob,
    hopcast::LastWords, hopcast::Latch, hopcast::Layout, hopcast::Leg, hopcast::LevelSteps, hopcast::Levels,
    hopcast::Library, hopcast::Limits, hopcast::Line, hopcast::Link, hopcast::LinkId, hopcast::LinkName,
    hopcast::LinkUse, hopcast::Links, hopcast::LockKind, hopcast::LockQueue, hopcast::LogGP, hopcast::LogGPTable,
    hopcast::LogOptions, hopcast::LogTable, hopcast::LogTables, hopcast::Machine, hopcast::MachineSettings,
    hopcast::Mailbox, hopcast::MatchIndex, hopcast::MatchQueue, hopcast::Measurement, hopcast::Meetings,
    hopcast::MemorySystem, hopcast::MergedSweep, hopcast::Message, hopcast::MessageWatch, hopcast::Messaging,
    hopcast::Method, hopcast::Mode, hopcast::Model, hopcast::MpiSettings, hopcast::NamedCells, hopcast::NativeEngine,
    hopcast::Needs, hopcast::Network, hopcast::Node, hopcast::Noise, hopcast::Notes, hopcast::OnProgress,
    hopcast::OneSidedKind, hopcast::OneSidedTransport, hopcast::OpenMpiChoice, hopcast::OpenMpiRule, hopcast::Operation,
    hopcast::Operator, hopcast::Order, hopcast::Otf2Archive, hopcast::Otf2Calls, hopcast::Otf2Probes, hopcast::Outcome,
    hopcast::Overheads, hopcast::Parameter, hopcast::Parameters, hopcast::PartBlocks, hopcast::Passage, hopcast::Path,
    hopcast::PathShape, hopcast::PathStart, hopcast::Peers, hopcast::Phase, hopcast::Piece, hopcast::Placement,
    hopcast::Places, hopcast::Plan, hopcast::Planner, hopcast::Playback, hopcast::Point, hopcast::PointToPoint,
    hopcast::Pool, hopcast::Precondition, hopcast::Prediction, hopcast::Preset, hopcast::Prices, hopcast::Profile,
    hopcast::Program, hopcast::Progress, hopcast::ProgressKind, hopcast::ProgressThread, hopcast::Protocol,
    hopcast::Provenance, hopcast::PulseListener, hopcast::PulseScope, hopcast::Quantity, hopcast::RailTree,
    hopcast::RandomStream, hopcast::RankGrid, hopcast::RankId, hopcast::RankUse, hopcast::Rate, hopcast::Rdma,
    hopcast::Reach, hopcast::ReadRendezvous, hopcast::RecordedCall, hopcast::Recorder, hopcast::Recording,
    hopcast::Registration, hopcast::Registrations, hopcast::Rendezvous, hopcast::RendezvousKind, hopcast::Reply,
    hopcast::Request, hopcast::Result, hopcast::Rivals, hopcast::RmaKind, hopcast::RmaOperation, hopcast::RmaPath,
    hopcast::Route, hopcast::Router, hopcast::Routes, hopcast::Routing, hopcast::Row, hopcast::Rule, hopcast::RuleTable,
    hopcast::RunOptions, hopcast::Sample, hopcast::Scenario, hopcast::ScenarioSet, hopcast::Schedule, hopcast::Seat,
    hopcast::Seating, hopcast::Segment, hopcast::Segments, hopcast::Selector, hopcast::SendOptions,
    hopcast::Sensitivity, hopcast::Sequencer, hopcast::Services, hopcast::Sessions, hopcast::Setup, hopcast::Shard,
    hopcast::SharedMemory, hopcast::Shares, hopcast::ShortestPaths, hopcast::Signals, hopcast::SimgridLine,
    hopcast::Simulator, hopcast::Site, hopcast::SiteSettings, hopcast::Sites, hopcast::Situation, hopcast::Slice,
    hopcast::Source, hopcast::Speculation, hopcast::Spool, hopcast::Spread, hopcast::Spreadsheet, hopcast::Stage,
    hopcast::Stages, hopcast::Station, hopcast::Statistic, hopcast::Status, hopcast::Step, hopcast::Steps,
    hopcast::Stragglers, hopcast::Streaming, hopcast::Stripe, hopcast::Striping, hopcast::StripingKind, hopcast::Study,
    hopcast::Subnet, hopcast::Sweep, hopcast::SweepFlag, hopcast::SweepOptions, hopcast::SweptKey, hopcast::SwitchGraph,
    hopcast::SymbolicMemory, hopcast::Table, hopcast::Tag, hopcast::Tally, hopcast::Task, hopcast::Tenancy,
    hopcast::Time, hopcast::Timeline, hopcast::TimelineLog, hopcast::TimelineOptions, hopcast::TimelineScope,
    hopcast::TopologyFormat, hopcast::TopologySettings, hopcast::TopologyType, hopcast::TorusShape,
    hopcast::TraceComparison, hopcast::TraceStep, hopcast::Traffic, hopcast::Trail, hopcast::Transfer,
    hopcast::Transport, hopcast::Tree, hopcast::TreeGroup, hopcast::TreeLock, hopcast::TreeRules, hopcast::Trial,
    hopcast::Tuned, hopcast::Tuning, hopcast::TuningResult, hopcast::Until, hopcast::Unwrapped,
    hopcast::ValidateOptions, hopcast::ValueType, hopcast::Variant, hopcast::Verb, hopcast::Verdict, hopcast::WaitAll,
    hopcast::WaitAny, hopcast::WanSettings, hopcast::WatchedEngine, hopcast::Watchers, hopcast::WideLink,
    hopcast::Window, hopcast::WindowCall, hopcast::WindowMember, hopcast::WindowPlayer, hopcast::WindowState,
    hopcast::Windows, hopcast::Wire, hopcast::Wiring, hopcast::Wish, hopcast::Work, hopcast::Workbench,
    hopcast::Workload, hopcast::World, hopcast::WriteRendezvous, hopcast::WrongResult, hopcast::add_baseline_flag,
    hopcast::add_comparison_flags, hopcast::add_log_flags, hopcast::add_sweep_flags, hopcast::after_first_byte,
    hopcast::aggregate_symbols, hopcast::algorithm_choices, hopcast::algorithms, hopcast::allgather_by_levels,
    hopcast::any_source, hopcast::any_tag, hopcast::argument_json, hopcast::as_csv, hopcast::as_json,
    hopcast::as_markdown, hopcast::as_text, hopcast::assemble, hopcast::available_cores, hopcast::backward,
    hopcast::batched_alltoall, hopcast::bcast_inside, hopcast::benchmark_named, hopcast::best_plan,
    hopcast::binary_tree_bcast, hopcast::binary_tree_reduce, hopcast::binomial_bcast, hopcast::bruck_allgather,
    hopcast::bruck_alltoall, hopcast::build_aggregation_tree, hopcast::built_in_algorithms,
    hopcast::butterfly_reduce_scatter, hopcast::by_levels, hopcast::by_link, hopcast::by_multicast, hopcast::by_rank,
    hopcast::cable_of, hopcast::cache_line, hopcast::calibrate, hopcast::calibrate_command, hopcast::calibration_caveat,
    hopcast::can_simulate, hopcast::canonical_key, hopcast::cases_where, hopcast::cause_names, hopcast::chain_bcast,
    hopcast::chain_reduce, hopcast::chain_tree, hopcast::check, hopcast::check_cluster, hopcast::check_command,
    hopcast::check_count, hopcast::check_in_flight, hopcast::check_outputs, hopcast::check_rank,
    hopcast::check_ranks_at_least, hopcast::check_rising, hopcast::check_routing, hopcast::checked_cables,
    hopcast::choice, hopcast::cluster_parameters, hopcast::collective_named, hopcast::collective_names,
    hopcast::column_names, hopcast::columns_of, hopcast::combine, hopcast::compare, hopcast::compare_trace,
    hopcast::comparison_json, hopcast::comparison_text, hopcast::complete, hopcast::consult_planner,
    hopcast::consult_switches, hopcast::count_host_list, hopcast::count_parts, hopcast::counted, hopcast::critical_path,
    hopcast::datatype_names, hopcast::declare_calibration, hopcast::declare_faults, hopcast::declare_hosts,
    hopcast::declare_in_network, hopcast::declare_loggp, hopcast::declare_machine, hopcast::declare_mpi,
    hopcast::declare_node, hopcast::declare_noise, hopcast::declare_preset, hopcast::declare_routing,
    hopcast::declare_rules, hopcast::declare_scenario, hopcast::declare_sites, hopcast::declare_topology,
    hopcast::declare_wan, hopcast::decode_row, hopcast::deliver, hopcast::difference, hopcast::direct_allgather,
    hopcast::dissemination_barrier, hopcast::double_binary_tree, hopcast::double_binary_tree_allreduce,
    hopcast::double_binary_tree_bcast, hopcast::double_binary_tree_reduce, hopcast::double_ring_barrier, hopcast::draw,
    hopcast::dump_json, hopcast::eager_parameters, hopcast::encode, hopcast::errors_by, hopcast::errors_of,
    hopcast::errors_table, hopcast::expand_host_list, hopcast::explain, hopcast::explain_command,
    hopcast::find_algorithm, hopcast::find_segments, hopcast::find_site, hopcast::findings_table,
    hopcast::fingerprint_of, hopcast::first_own_tag, hopcast::fit, hopcast::fit_node, hopcast::fit_path,
    hopcast::fold_in, hopcast::for_each_line, hopcast::for_each_point, hopcast::for_each_variant,
    hopcast::fork_workers_by, hopcast::forward, hopcast::fuzzed_parsers, hopcast::gap_knob,
    hopcast::gather_bcast_allgather, hopcast::gibibytes, hopcast::guarded, hopcast::halve, hopcast::has_root,
    hopcast::has_variable_counts, hopcast::hybrid, hopcast::ids_per_context, hopcast::import_command,
    hopcast::import_logs, hopcast::in_context, hopcast::in_network, hopcast::in_order_binary_tree_reduce,
    hopcast::in_order_tree, hopcast::in_parallel, hopcast::in_worker_process, hopcast::index_among,
    hopcast::infer_algorithms, hopcast::input, hopcast::is_digits, hopcast::is_goal, hopcast::is_index,
    hopcast::is_reduction, hopcast::is_scenario, hopcast::is_sized_by_block, hopcast::is_typed,
    hopcast::is_workload_type, hopcast::join_path, hopcast::join_sites, hopcast::journal_beside,
    hopcast::journal_version, hopcast::json_row, hopcast::kary_tree, hopcast::keep_known, hopcast::key_and_value,
    hopcast::key_of, hopcast::kibibytes, hopcast::knomial_bcast, hopcast::knomial_gather, hopcast::knomial_reduce,
    hopcast::knomial_scatter, hopcast::knomial_span, hopcast::knomial_tree, hopcast::largest_message,
    hopcast::library_choices, hopcast::library_named, hopcast::linear_allgather, hopcast::linear_allreduce,
    hopcast::linear_barrier, hopcast::linear_bcast, hopcast::linear_gather, hopcast::linear_reduce,
    hopcast::linear_reduce_scatter, hopcast::linear_scan, hopcast::linear_scatter, hopcast::linear_sync_alltoall,
    hopcast::linear_sync_gather, hopcast::lines_of, hopcast::links_for_report, hopcast::list, hopcast::list_command,
    hopcast::listed_ranks, hopcast::load_fabric, hopcast::lock_parameter, hopcast::longest_extends_chain,
    hopcast::longest_log_file, hopcast::longest_scenario_file, hopcast::longest_topology_file,
    hopcast::longest_trace_file, hopcast::loss, hopcast::lower_case, hopcast::make_axis, hopcast::make_cases,
    hopcast::make_collective, hopcast::make_collective_step, hopcast::make_compute_step, hopcast::make_dissemination,
    hopcast::make_dragonfly, hopcast::make_fat_tree, hopcast::make_halo, hopcast::make_incast,
    hopcast::make_listed_wiring, hopcast::make_local, hopcast::make_loop_step, hopcast::make_message_step,
    hopcast::make_one_sided, hopcast::make_overlap, hopcast::make_permutation, hopcast::make_ping_pong,
    hopcast::make_program, hopcast::make_rdma, hopcast::make_ring_shift, hopcast::make_round_trip,
    hopcast::make_single_switch, hopcast::make_stream, hopcast::make_test_step, hopcast::make_torus,
    hopcast::make_trace, hopcast::make_wait_step, hopcast::make_window_step, hopcast::mark_collective_steps,
    hopcast::matches, hopcast::may_be_in_place, hopcast::mebibytes, hopcast::median, hopcast::merge_command,
    hopcast::merge_journals, hopcast::method_names, hopcast::microseconds, hopcast::mix_bits, hopcast::most_cables,
    hopcast::most_collective_slots, hopcast::most_cores_per_rank, hopcast::most_devices, hopcast::most_listed_names,
    hopcast::most_messages_in_flight, hopcast::most_program_calls, hopcast::most_rails, hopcast::most_ranks,
    hopcast::most_repetitions, hopcast::most_sites, hopcast::most_sweep_points, hopcast::moving_stages,
    hopcast::name_of, hopcast::nanoseconds, hopcast::natural_less, hopcast::nearest, hopcast::nearest_first_tree,
    hopcast::needs_commutative, hopcast::neighbour_exchange_allgather, hopcast::node_aware,
    hopcast::node_aware_alltoall, hopcast::node_aware_gather, hopcast::node_aware_scan, hopcast::node_aware_scatter,
    hopcast::node_trees_allgather, hopcast::node_trees_allreduce, hopcast::nonblocking_gather,
    hopcast::nonblocking_scatter, hopcast::noncommutative_reduce_scatter, hopcast::number_in, hopcast::on_both_trees,
    hopcast::only, hopcast::open_mpi_choices, hopcast::open_mpi_operations, hopcast::open_mpi_rules_file,
    hopcast::operator_names, hopcast::optional_section, hopcast::output, hopcast::overhead_knob, hopcast::overlay,
    hopcast::overlay_at, hopcast::overridden, hopcast::own_size, hopcast::pairwise_alltoall,
    hopcast::pairwise_reduce_scatter, hopcast::parse_count, hopcast::parse_flag, hopcast::parse_json,
    hopcast::parse_number, hopcast::parse_rate, hopcast::parse_saved_json, hopcast::parse_size, hopcast::parse_time,
    hopcast::percentile, hopcast::perform, hopcast::perform_as, hopcast::perform_in_node, hopcast::phase_names,
    hopcast::picoseconds, hopcast::picoseconds_in, hopcast::pieces_of, hopcast::place_ranks, hopcast::place_rows,
    hopcast::plain_text, hopcast::points_table, hopcast::predict, hopcast::prefer_huge_pages, hopcast::prepare_peers,
    hopcast::presets, hopcast::progress_line, hopcast::protocol_names, hopcast::pulse, hopcast::pulse_line,
    hopcast::quote, hopcast::rabenseifner_allreduce, hopcast::rabenseifner_reduce, hopcast::range_knobs,
    hopcast::read_dot, hopcast::read_goal, hopcast::read_goal_file, hopcast::read_ibnetdiscover, hopcast::read_imb,
    hopcast::read_measurement_csv, hopcast::read_nccl_tests, hopcast::read_netgauge, hopcast::read_netpipe,
    hopcast::read_osu, hopcast::read_otf2, hopcast::read_parameter, hopcast::read_perftest, hopcast::read_recording,
    hopcast::read_simgrid, hopcast::read_slurm_topology, hopcast::read_text_file, hopcast::read_topology,
    hopcast::read_topology_file, hopcast::readable_bandwidth, hopcast::readable_size, hopcast::readable_time,
    hopcast::rebase_paths, hopcast::recognise_topology, hopcast::record_simgrid_collective,
    hopcast::recursive_doubling_allgather, hopcast::recursive_doubling_allreduce, hopcast::recursive_doubling_barrier,
    hopcast::recursive_doubling_reduce_scatter, hopcast::recursive_doubling_scan,
    hopcast::recursive_halving_reduce_scatter, hopcast::reduce_around_ring, hopcast::reduce_bcast_allreduce,
    hopcast::reduce_up, hopcast::reducing_stages, hopcast::refuse_unknown_key, hopcast::refuse_unmatched,
    hopcast::register_algorithm, hopcast::relay, hopcast::render, hopcast::render_rows, hopcast::replace_paths,
    hopcast::replay, hopcast::report_page, hopcast::resolve, hopcast::resolve_machine, hopcast::result_of,
    hopcast::ring_allgather, hopcast::ring_allreduce, hopcast::ring_reduce_scatter, hopcast::rma_choices,
    hopcast::rma_names, hopcast::row_of, hopcast::rows_reply, hopcast::run, hopcast::run_collective,
    hopcast::run_command, hopcast::run_command_line, hopcast::run_on, hopcast::run_point, hopcast::run_program,
    hopcast::run_verb, hopcast::same_name, hopcast::saved_count, hopcast::scatter_allgather_bcast,
    hopcast::scatter_ring_allgather_bcast, hopcast::scenario_reference, hopcast::scenario_schema,
    hopcast::scenario_version, hopcast::schema_command, hopcast::scratch, hopcast::seating_names, hopcast::seconds,
    hopcast::section, hopcast::send_down, hopcast::set_sizes, hopcast::settled, hopcast::simulate, hopcast::size_cell,
    hopcast::size_in, hopcast::size_of, hopcast::size_parameter, hopcast::smp_bruck_allgather,
    hopcast::smp_direct_allgather, hopcast::split, hopcast::split_binary_tree_bcast, hopcast::split_path,
    hopcast::spread_around_ring, hopcast::spread_by_doubling, hopcast::standard_exchange_allgather,
    hopcast::start_collective, hopcast::station_of, hopcast::statistic_names, hopcast::steady_state,
    hopcast::striping_names, hopcast::study_version, hopcast::summarise, hopcast::sweep_data, hopcast::tests_parameter,
    hopcast::throw_if_interrupted, hopcast::time_at, hopcast::time_cell, hopcast::time_for, hopcast::to_string,
    hopcast::topology_command, hopcast::tree_barrier, hopcast::trim, hopcast::try_point, hopcast::tune,
    hopcast::tune_command, hopcast::tuning_grid, hopcast::tuning_parameters, hopcast::typed_json, hopcast::unsupported,
    hopcast::usable, hopcast::usual_rate, hopcast::validate_command, hopcast::validate_trace_command, hopcast::value,
    hopcast::variant_parameters, hopcast::verdicts, hopcast::verify, hopcast::version, hopcast::visit_key,
    hopcast::wide_area, hopcast::with_counts, hopcast::with_preset, hopcast::with_presets, hopcast::within_budget,
    hopcast::words_of, hopcast::workload_columns, hopcast::write_file, hopcast::write_parameter, hopcast::write_up,
    hopcast::zip;

struct MembersOfTime : Time { using T = Time; using T::rounded, T::scaled, T::microseconds, T::seconds, T::overflow; };
struct MembersOfBytes : Bytes { using T = Bytes; using T::overflow; };
struct MembersOfRate : Rate { using T = Rate; using T::from_picoseconds_per_byte, T::from_bytes_per_second,
    T::picoseconds_per_byte, T::bytes_per_second, T::unlimited, T::time_for, T::scaled; };
namespace in_Operator { using T = Operator; using T::sum, T::product, T::min, T::max, T::minloc, T::maxloc, T::all,
    T::any, T::exclusive_or; }
namespace in_Datatype { using T = Datatype; using T::byte, T::character, T::int8, T::int16, T::integer, T::int32,
    T::int64, T::half, T::bfloat16, T::single, T::real; }
namespace in_TreeLock { using T = TreeLock; using T::queue, T::keep; }
struct MembersOfStreaming : Streaming { using T = Streaming; using T::threshold, T::latency, T::rate, T::trees, T::lock;
    };
struct MembersOfInNetwork : InNetwork { using T = InNetwork; using T::overhead, T::latency, T::rate, T::radix,
    T::payload, T::outstanding, T::longest, T::groups, T::multicast, T::streaming, T::operators, T::datatypes, T::able;
    };
struct MembersOfLogGP : LogGP { using T = LogGP; using T::up_to, T::latency, T::send_overhead, T::receive_overhead,
    T::gap, T::send_tail, T::gap_per_byte, T::overhead_per_byte, T::latency_per_byte, T::rendezvous, T::latency_for,
    T::send_cost, T::receive_cost, T::streaming_time; };
struct MembersOfLogGPTable : LogGPTable { using T = LogGPTable; using T::ranges, T::at, T::control; };
namespace in_Binding { using T = Binding; using T::block, T::cyclic, T::one_socket; }
struct MembersOfSharedMemory : SharedMemory { using T = SharedMemory; using T::loggp, T::cross_socket; };
struct MembersOfCoreRate : CoreRate { using T = CoreRate; using T::up_to, T::rate; };
struct MembersOfBus : Bus { using T = Bus; using T::rate, T::shared, T::duplex; };
struct MembersOfRegistration : Registration { using T = Registration; using T::overhead, T::rate, T::cache, T::warm; };
struct MembersOfNode : Node { using T = Node; using T::sockets, T::binding, T::shared_memory, T::memory_bandwidth,
    T::cache, T::copy, T::reduce, T::block_overhead, T::bus, T::registration; };
struct MembersOfRandomStream : RandomStream { using T = RandomStream; using T::next, T::uniform, T::below,
    T::exponential, T::permutation; };
struct MembersOfJitter : Jitter { using T = Jitter; using T::interval, T::duration; };
struct MembersOfStragglers : Stragglers { using T = Stragglers; using T::count, T::slowdown; };
struct MembersOfNoise : Noise { using T = Noise; using T::jitter, T::stragglers, T::skew; };
struct MembersOfDetours : Detours { using T = Detours; using T::finish; };
struct MembersOfCable : Cable { using T = Cable; using T::from, T::to, T::at_node, T::rate, T::latency, T::down; };
struct MembersOfSelector : Selector { using T = Selector; using T::choose, T::paths; };
namespace in_Routing { using T = Routing; using T::fixed, T::ecmp, T::adaptive, T::ugal, T::destination_mod_k,
    T::minimal, T::dimension_order, T::balanced; }
struct MembersOfWiring : Wiring { using T = Wiring; using T::nodes, T::switches, T::cables, T::for_each_cable,
    T::adapters, T::adapter, T::node_name, T::switch_name, T::own_routing, T::path, T::static_digits, T::detour,
    T::oversubscription; };
struct MembersOfDirectory : Directory { using T = Directory; using T::Entry, T::find; };
struct MembersOfDirectoryEntry : Directory::Entry { using T = Directory::Entry; using T::index, T::is_node; };
struct MembersOfSwitchGraph : SwitchGraph { using T = SwitchGraph; using T::unreachable, T::Port, T::switches, T::ports,
    T::attachments, T::part_of, T::distances_to; };
struct MembersOfSwitchGraphPort : SwitchGraph::Port { using T = SwitchGraph::Port; using T::link, T::peer; };
struct MembersOfFault : Fault { using T = Fault; using T::from, T::to, T::rail, T::cables, T::speed; };
struct MembersOfFabric : Fabric { using T = Fabric; using T::wiring, T::rails, T::planes, T::plane_of,
    T::cables_in_plane, T::cables, T::for_each_cable, T::speed, T::has_faults, T::graph, T::make_graph, T::working_rail,
    T::check_connected; };
struct MembersOfWire : Wire { using T = Wire; using T::rate, T::mtu, T::header, T::speed, T::extra_picoseconds_per_byte,
    T::adjusted; };
namespace in_EngineKind { using T = EngineKind; using T::native, T::simgrid; }
namespace in_Transport { using T = Transport; using T::rdma, T::tcp; }
struct MembersOfSeat : Seat { using T = Seat; using T::node, T::slot; };
struct MembersOfCluster : Cluster { using T = Cluster; using T::nodes, T::ranks_per_node, T::loggp, T::link, T::fabric,
    T::routing, T::switch_latency, T::multicast, T::in_network, T::transport, T::tcp_window, T::node,
    T::ranks_per_socket; };
struct MembersOfSite : Site { using T = Site; using T::name, T::first_node, T::gateway, T::uplink; };
struct MembersOfWideLink : WideLink { using T = WideLink; using T::latency, T::bandwidth, T::window; };
struct MembersOfMachine : Machine { using T = Machine; using T::engine, T::seed, T::cores_per_rank, T::rails, T::seats,
    T::rail_speeds, T::chunk, T::noise, T::sites, T::wide_links, T::ranks, T::node_of, T::slot_of, T::socket_of,
    T::node_name, T::site_count, T::site_of_node, T::site_of, T::crosses_sites, T::first_node, T::cluster,
    T::cluster_of, T::wide_link, T::has_rdma, T::window, T::has; };
struct MembersOfLink : Link { using T = Link; using T::rate, T::pace, T::latency, T::at_nic, T::goodput; };
struct MembersOfLinkName : LinkName { using T = LinkName; using T::from, T::to, T::rail; };
struct MembersOfClusterLinks : ClusterLinks { using T = ClusterLinks; using T::fabric, T::first_link, T::end,
    T::leaving, T::has_buses, T::bus_to_nic, T::bus_to_memory, T::opposite, T::rail_of, T::names; };
struct MembersOfLinks : Links { using T = Links; using T::size, T::operator[], T::of_site, T::out_of, T::into,
    T::between, T::names; };
struct MembersOfAction : Action { using T = Action; using T::of, T::resume, T::nothing, T::operator(), T::prefetch; };
struct MembersOfPool : Pool { using T = Pool; using T::alignment, T::allocate, T::deallocate, T::make, T::recycle,
    T::keep; };
struct MembersOfEventQueue : EventQueue { using T = EventQueue; using T::now, T::empty, T::push, T::pop; };
struct MembersOfTask : Task { using T = Task; using T::promise_type, T::Handle, T::await_ready, T::await_suspend,
    T::await_resume; };
struct MembersOfTaskpromise_type : Task::promise_type { using T = Task::promise_type; using T::caller, T::next, T::link,
    T::Return, T::get_return_object, T::initial_suspend, T::final_suspend, T::return_void, T::unhandled_exception,
    T::destroy_spawned, T::operator new, T::operator delete; };
struct MembersOfTaskpromise_typeReturn : Task::promise_type::Return { using T = Task::promise_type::Return; using
    T::await_suspend; };
struct MembersOfInterceptor : Interceptor { using T = Interceptor; using T::intercept; };
struct MembersOfSimulator : Simulator { using T = Simulator; using T::now, T::pool, T::at, T::after, T::spawn,
    T::spawn_at_once, T::sleep, T::intercept, T::run, T::stop, T::has_unfinished_tasks, T::destroy_tasks; };
struct MembersOfAggregationTree : AggregationTree { using T = AggregationTree; using T::no_stage, T::Branch,
    T::branches, T::stages, T::members; };
struct MembersOfAggregationTreeBranch : AggregationTree::Branch { using T = AggregationTree::Branch; using T::parent,
    T::route; };
struct MembersOfTreeRules : TreeRules { using T = TreeRules; using T::radix, T::load, T::turn; };
struct MembersOfAggregator : Aggregator { using T = Aggregator; using T::index, T::groups, T::streams, T::free_at; };
struct MembersOfRailTree : RailTree { using T = RailTree; using T::rail, T::aggregators, T::height, T::latency,
    T::narrowest; };
struct MembersOfTreeGroup : TreeGroup { using T = TreeGroup; using T::members, T::trees, T::aggregators,
    T::keeps_streams; };
struct MembersOfAggregators : Aggregators { using T = Aggregators; using T::reserve, T::lack, T::within_reach,
    T::busy_switch, T::keep_streams, T::lock_streams, T::unlock_streams; };
namespace in_Cause { using T = Cause; using T::computation, T::overhead, T::latency, T::bandwidth, T::queueing,
    T::progress, T::late_start; }
namespace in_Phase { using T = Phase; using T::plain, T::eager, T::rts, T::cts, T::rtr, T::fin, T::read_request,
    T::read, T::write, T::acknowledgement, T::aggregation; }
struct MembersOfTransfer : Transfer { using T = Transfer; using T::source, T::destination, T::size, T::rail,
    T::rendezvous, T::eager, T::phase, T::as, T::connection, T::answer; };
struct MembersOfFlowCosts : FlowCosts { using T = FlowCosts; using T::by_goodput, T::wire_size, T::streaming_time,
    T::gap, T::latency, T::copy, T::time_on; };
struct MembersOfFlow : Flow { using T = Flow; using T::route, T::size, T::costs, T::transfer, T::is_tree, T::lanes,
    T::whole; };
struct MembersOfLinkUse : LinkUse { using T = LinkUse; using T::bytes, T::busy, T::queueing; };
struct MembersOfEngine : Engine { using T = Engine; using T::start_short, T::start_long, T::measure, T::measures,
    T::record; };
struct MembersOfBalancedRoutes : BalancedRoutes { using T = BalancedRoutes; using T::path; };
struct MembersOfShortestPaths : ShortestPaths { using T = ShortestPaths; using T::path; };
struct MembersOfJourney : Journey { using T = Journey; using T::source, T::destination, T::rail, T::flow; };
struct MembersOfRouter : Router { using T = Router; using T::Delay, T::adapts, T::pin_to, T::route; };
struct MembersOfRoutes : Routes { using T = Routes; using T::costs, T::flow, T::tree, T::spreads, T::latency,
    T::way_back, T::bandwidth; };
struct MembersOfConnections : Connections { using T = Connections; using T::send; };
struct MembersOfMemorySystem : MemorySystem { using T = MemorySystem; using T::set_working_set, T::working_set,
    T::traffic, T::passing, T::stream; };
struct MembersOfTimelineScope : TimelineScope { using T = TimelineScope; using T::ranks, T::from, T::to, T::has,
    T::meets; };
struct MembersOfTimeline : Timeline { using T = Timeline; using T::most_entries, T::Work, T::Flight, T::Message,
    T::work, T::flights, T::messages; };
struct MembersOfTimelineWork : Timeline::Work { using T = Timeline::Work; using T::rank, T::core, T::cause, T::start,
    T::end; };
struct MembersOfTimelineFlight : Timeline::Flight { using T = Timeline::Flight; using T::source, T::destination,
    T::rail, T::phase, T::size, T::start, T::end; };
struct MembersOfTimelineMessage : Timeline::Message { using T = Timeline::Message; using T::source, T::destination,
    T::tag, T::is_rendezvous, T::size, T::start, T::end; };
struct MembersOfTimelineLog : TimelineLog { using T = TimelineLog; using T::add, T::scope, T::timeline; };
namespace in_Trail { using T = Trail; static_assert(requires { &T::chain; &T::after; &T::along; &T::when_polled;
    &T::intercept; &T::begin; &T::sends; &T::program_acts; &T::posts_receive; }); }
struct MembersOfTrailChain : Trail::Chain { using T = Trail::Chain; using T::parts, T::by_waiting, T::add; };
struct MembersOfWatchers : Watchers { using T = Watchers; using T::trail, T::log, T::any; };
struct MembersOfCoreId : CoreId { using T = CoreId; using T::rank, T::index; };
struct MembersOfWork : Work { using T = Work; using T::duration, T::touched, T::passing, T::cause; };
struct MembersOfCores : Cores { using T = Cores; using T::run, T::is_busy, T::measure, T::busy; };
struct MembersOfFlowSolver : FlowSolver { using T = FlowSolver; using T::start; };
namespace in_FlowEngine { using T = FlowEngine; static_assert(requires { &T::start_short; &T::start_long; }); }
struct MembersOfNetwork : Network { using T = Network; using T::send, T::multicast, T::carry, T::links, T::routes,
    T::measure, T::uses; };
struct MembersOfRdma : Rdma { using T = Rdma; using T::read, T::write, T::atomic; };
struct MembersOfHardware : Hardware { using T = Hardware; using T::share_memory, T::loggp, T::send, T::run_on_nic,
    T::simulator, T::machine, T::watchers, T::memory, T::cores, T::network, T::rdma, T::aggregators; };
namespace in_NativeEngine { using T = NativeEngine; static_assert(requires { &T::most_chunks; &T::start_short;
    &T::start_long; }); }
struct MembersOfPassage : Passage { using T = Passage; using T::Load, T::Terms, T::stream_fragments, T::tree,
    T::fragments, T::fragment, T::post, T::received, T::await; };
struct MembersOfPassageLoad : Passage::Load { using T = Passage::Load; using T::up, T::down; };
struct MembersOfPassageTerms : Passage::Terms { using T = Passage::Terms; using T::total, T::fragments, T::streams,
    T::locks; };
namespace in_WatchedEngine { using T = WatchedEngine; static_assert(requires { &T::start_short; &T::start_long; }); }
namespace in_Buffer { using T = Buffer; using T::input, T::output, T::scratch; }
struct MembersOfSlice : Slice { using T = Slice; using T::buffer, T::offset, T::size, T::end, T::sub, T::block; };
struct MembersOfPiece : Piece { using T = Piece; using T::Range, T::size, T::origin, T::group, T::ranks, T::sub,
    T::runs_into, T::describe; };
struct MembersOfSymbolicMemory : SymbolicMemory { using T = SymbolicMemory; using T::read, T::write; };
struct MembersOfEnvelope : Envelope { using T = Envelope; using T::context, T::source, T::tag; };
struct MembersOfSendOptions : SendOptions { using T = SendOptions; using T::synchronous, T::direct, T::rail,
    T::is_control, T::needs_progress; };
struct MembersOfJoin : Join { using T = Join; using T::done, T::pending; };
struct MembersOfOperation : Operation { using T = Operation; using T::envelope, T::owner, T::data, T::peer, T::core,
    T::quarter_copies, T::complete, T::released, T::join, T::next, T::core_id; };
namespace in_Protocol { using T = Protocol; using T::eager, T::acknowledged, T::rendezvous, T::direct; }
struct MembersOfMessage : Message { using T = Message; using T::envelope, T::source, T::destination, T::protocol,
    T::local, T::by_tcp, T::striped, T::written, T::arrived, T::held, T::rail, T::stripes, T::stripes_arrived, T::size,
    T::send, T::receive, T::successor, T::next, T::transfer; };
struct MembersOfDataObserver : DataObserver { using T = DataObserver; using T::sent, T::posted, T::matched, T::awaited,
    T::moved, T::reduced; };
namespace in_DataFlow { using T = DataFlow; static_assert(requires { &T::memory; &T::has_heard; &T::check_idle;
    &T::sent; &T::posted; &T::matched; &T::awaited; &T::moved; &T::reduced; }); }
struct MembersOfDataFlowRules : DataFlow::Rules { using T = DataFlow::Rules; using T::element, T::commutative,
    T::track_hearing; };
struct MembersOfBlocks : Blocks { using T = Blocks; using T::equal, T::even, T::listed, T::count, T::are_equal,
    T::offset, T::size, T::total, T::some, T::of; };
struct MembersOfSegments : Segments { using T = Segments; using T::count, T::of; };
namespace in_Collective { using T = Collective; using T::barrier, T::bcast, T::reduce, T::allreduce, T::scan,
    T::reduce_scatter, T::reduce_scatter_block, T::gather, T::gatherv, T::scatter, T::scatterv, T::allgather,
    T::allgatherv, T::alltoall, T::alltoallv; }
struct MembersOfTuning : Tuning { using T = Tuning; using T::segment, T::radix, T::window, T::ports, T::nearest_first;
    };
struct MembersOfCall : Call { using T = Call; using T::scratch_buffers, T::in, T::out, T::blocks, T::received,
    T::element, T::tuning, T::root, T::first_scratch, T::operation, T::combines, T::datatype, T::commutative,
    T::built_in, T::nonblocking, T::by_library, T::is_step, T::total, T::scratch, T::step; };
struct MembersOfGroup : Group { using T = Group; using T::range, T::of, T::size, T::operator[], T::members, T::rank_of;
    };
struct MembersOfStatus : Status { using T = Status; using T::source, T::tag, T::size; };
struct MembersOfRequest : Request { using T = Request; using T::complete, T::status, T::operation, T::join,
    T::leave_join; };
struct MembersOfWaitAny : WaitAny { using T = WaitAny; using T::await_ready, T::await_suspend, T::await_resume; };
namespace in_Division { using T = Division; using T::nodes, T::sites, T::runs; }
struct MembersOfContext : Context { using T = Context; using T::group, T::id, T::collectives, T::hierarchies,
    T::siblings, T::hierarchy; };
struct MembersOfCoreWork : CoreWork { using T = CoreWork; using T::progress, T::core, T::work, T::is_computation,
    T::start, T::await_ready, T::await_suspend, T::await_resume; };
struct MembersOfCommunicator : Communicator { using T = Communicator; using T::rank, T::size, T::ahead, T::member,
    T::world, T::now, T::in, T::on_core, T::with_copies, T::for_control, T::next_collective, T::subgroup, T::split,
    T::within, T::hierarchy, T::context, T::context_id, T::count_message, T::isend, T::irecv, T::isend_on_port,
    T::start, T::send, T::recv, T::probe, T::sendrecv, T::wait_all, T::wait, T::wait_any, T::wait_until, T::test,
    T::make_progress, T::settle, T::compute, T::occupy, T::react, T::when_core_is_free, T::set_working_set, T::copy,
    T::copy_pieces, T::reduce; };
struct MembersOfSituation : Situation { using T = Situation; using T::operation, T::ranks, T::size, T::total,
    T::element, T::equal_blocks, T::commutative, T::built_in, T::nonblocking, T::two_levels, T::consecutive,
    T::multicast, T::shares_nodes, T::several_nodes, T::several_sites; };
struct MembersOfVerdict : Verdict { using T = Verdict; using T::lacks, T::plan; };
struct MembersOfPrecondition : Precondition { using T = Precondition; using T::holds, T::text, T::fallback,
    T::is_of_shape, T::consult; };
struct MembersOfDefaults : Defaults { using T = Defaults; using T::segment, T::radix, T::window, T::ports, T::all_rails,
    T::by_size, T::not_among; };
struct MembersOfAlgorithm : Algorithm { using T = Algorithm; using T::operation, T::name, T::run, T::summary, T::takes,
    T::needs; };
struct MembersOfWish : Wish { using T = Wish; using T::algorithm, T::library, T::tuning, T::yields; };
struct MembersOfCollectiveSpec : CollectiveSpec { using T = CollectiveSpec; using T::operation, T::size, T::sizes,
    T::root, T::element, T::commutative, T::built_in, T::wish, T::combines, T::datatype, T::pairs, T::differs_by_pair,
    T::pair_size; };
struct MembersOfLayout : Layout { using T = Layout; using T::spec, T::ranks, T::blocks, T::call; };
struct MembersOfRule : Rule { using T = Rule; using T::algorithm, T::tuning, T::copies, T::instead_of, T::ranks_below,
    T::ranks_above, T::ranks_per_byte, T::size_below, T::total_below, T::share_below, T::elements_below,
    T::elements_per_rank_below, T::few_elements, T::power_of_two, T::commutative, T::built_in, T::nonblocking,
    T::two_levels, T::consecutive, T::shares_nodes, T::several_sites, T::holds; };
struct MembersOfLibrary : Library { using T = Library; using T::rules, T::nearest_first; };
struct MembersOfCollectiveSettings : CollectiveSettings { using T = CollectiveSettings; using T::library, T::rules,
    T::algorithms; };
struct MembersOfDetail : Detail { using T = Detail; using T::links, T::ranks, T::critical_path, T::timeline; };
struct MembersOfRankUse : RankUse { using T = RankUse; using T::started, T::busy, T::messages, T::bytes; };
struct MembersOfAlgorithmUse : AlgorithmUse { using T = AlgorithmUse; using T::operation, T::algorithm, T::tuning,
    T::fallback, T::is_step, T::uses_ports; };
struct MembersOfOutcome : Outcome { using T = Outcome; using T::finished, T::messages, T::bytes, T::longest,
    T::control_messages, T::wasted_rtrs, T::wan_bytes, T::wan_hops, T::uses_windows, T::algorithms, T::links,
    T::duration, T::ranks, T::paths, T::timeline, T::in_calls, T::slowest; };
struct MembersOfChooser : Chooser { using T = Chooser; using T::Decision, T::Caller, T::decide, T::choose, T::uses; };
struct MembersOfChooserDecision : Chooser::Decision { using T = Chooser::Decision; using T::algorithm, T::tuning,
    T::fallback, T::copies, T::is_users, T::is_of_shape, T::verdicts; };
struct MembersOfChooserCaller : Chooser::Caller { using T = Chooser::Caller; using T::comm, T::call; };
struct MembersOfCrossings : Crossings { using T = Crossings; using T::sent, T::matched, T::moved, T::met, T::bytes,
    T::hops; };
struct MembersOfRegistrations : Registrations { using T = Registrations; using T::pin; };
namespace in_RendezvousKind { using T = RendezvousKind; using T::read, T::write, T::speculative, T::adaptive, T::copy; }
namespace in_ProgressKind { using T = ProgressKind; using T::polling, T::thread, T::offload; }
namespace in_OneSidedKind { using T = OneSidedKind; using T::immediate, T::deferred; }
namespace in_OneSidedTransport { using T = OneSidedTransport; using T::rdma, T::messages; }
namespace in_StripingKind { using T = StripingKind; using T::none, T::bind, T::round_robin, T::even, T::weighted,
    T::adaptive; }
struct MembersOfProgressThread : ProgressThread { using T = ProgressThread; using T::wake_up, T::share, T::own_core; };
struct MembersOfAdaptation : Adaptation { using T = Adaptation; using T::longest_window, T::window, T::stop_below,
    T::resume_from; };
struct MembersOfEagerLimits : EagerLimits { using T = EagerLimits; using T::network, T::shared_memory, T::fragment; };
struct MembersOfMpiSettings : MpiSettings { using T = MpiSettings; using T::eager_limit, T::shared_memory_eager_limit,
    T::eager_fragment, T::site_limits, T::wan_eager_limit, T::rendezvous, T::adaptation, T::fragment, T::progress,
    T::thread, T::poll_on_post, T::one_sided, T::one_sided_transport, T::striping, T::striping_threshold,
    T::collectives, T::limits_at, T::set_eager_limits, T::uses_rdma, T::speculates; };
struct MembersOfStation : Station { using T = Station; using T::core, T::rail, T::needs_core; };
struct MembersOfProgress : Progress { using T = Progress; using T::notify, T::run, T::perform, T::react, T::compute,
    T::poll, T::look; };
struct MembersOfTally : Tally { using T = Tally; using T::timed_ranks, T::control_messages, T::wasted_rtrs,
    T::count_control, T::count_wasted_rtr; };
struct MembersOfSignals : Signals { using T = Signals; using T::to_sender, T::finish; };
struct MembersOfStripe : Stripe { using T = Stripe; using T::rail, T::size; };
struct MembersOfStriping : Striping { using T = Striping; using T::assign, T::split, T::first_stripes; };
struct MembersOfServices : Services { using T = Services; using T::eager_limit, T::above_eager_limit, T::loggp,
    T::hardware, T::pool, T::settings, T::tally, T::progress, T::signals, T::striping, T::registrations, T::crossings,
    T::observer, T::is_watched; };
struct MembersOfRendezvous : Rendezvous { using T = Rendezvous; using T::start; };
struct MembersOfMeetings : Meetings { using T = Meetings; using T::attend; };
struct MembersOfWindows : Windows { using T = Windows; using T::empty, T::carrier, T::at, T::check_closed, T::waits; };
namespace in_CopyRendezvous { using T = CopyRendezvous; static_assert(requires { &T::start; }); }
struct MembersOfEagerFragments : EagerFragments { using T = EagerFragments; using T::applies_to, T::send, T::receive; };
namespace in_Holds { using T = Holds; using T::receives, T::messages; }
struct MembersOfMessageWatch : MessageWatch { using T = MessageWatch; using T::sent, T::posted, T::matched; };
namespace in_ReadRendezvous { using T = ReadRendezvous; static_assert(requires { &T::start; }); }
struct MembersOfSequencer : Sequencer { using T = Sequencer; using T::sent, T::arrived; };
struct MembersOfSpeculation : Speculation { using T = Speculation; using T::posted, T::sent, T::noticed; };
namespace in_WriteRendezvous { using T = WriteRendezvous; static_assert(requires { &T::start; &T::push; &T::receive; });
    }
struct MembersOfMailbox : Mailbox { using T = Mailbox; using T::posted, T::unexpected; };
struct MembersOfPointToPoint : PointToPoint { using T = PointToPoint; using T::start_send, T::start_receive,
    T::start_probe, T::mailboxes; };
struct MembersOfBackground : Background { using T = Background; using T::program, T::ranks, T::lead, T::pause; };
struct MembersOfWorld : World { using T = World; using T::simulator, T::machine, T::ranks, T::is_timed, T::services,
    T::chooser, T::meetings, T::sessions, T::planner, T::windows, T::observe, T::account, T::create_context, T::run; };
struct MembersOfInstance : Instance { using T = Instance; using T::layout, T::members, T::slot; };
struct MembersOfFold : Fold { using T = Fold; using T::place_of, T::first_rank, T::rank_at, T::is_paired, T::sits_out,
    T::twin, T::mirrored, T::places, T::extra, T::keeper, T::rank, T::place; };
struct MembersOfShares : Shares { using T = Shares; using T::blocks, T::doubles, T::of; };
namespace in_Order { using T = Order; using T::nearest_first, T::farthest_first; }
struct MembersOfHierarchy : Hierarchy { using T = Hierarchy; using T::Place, T::has_two_levels, T::size_of, T::rank_at,
    T::is_undivided, T::consecutive, T::balanced, T::parts, T::leaders, T::places, T::by_part, T::starts; };
struct MembersOfHierarchyPlace : Hierarchy::Place { using T = Hierarchy::Place; using T::part, T::slot; };
struct MembersOfCover : Cover { using T = Cover; using T::most_partners, T::trees, T::context, T::covered, T::guests,
    T::partners, T::partner_of; };
struct MembersOfBuffers : Buffers { using T = Buffers; using T::in, T::out; };
namespace in_Mode { using T = Mode; using T::low_latency, T::streaming; }
struct MembersOfSessions : Sessions { using T = Sessions; using T::Grant, T::grant, T::run; };
struct MembersOfSessionsGrant : Sessions::Grant { using T = Sessions::Grant; using T::group, T::lacks; };
struct MembersOfCost : Cost { using T = Cost; using T::time, T::on_wire; };
namespace in_Reach { using T = Reach; using T::socket, T::node, T::network; }
struct MembersOfTraffic : Traffic { using T = Traffic; using T::local, T::crowd, T::longest, T::mean, T::bottleneck,
    T::sharers; };
struct MembersOfPrices : Prices { using T = Prices; using T::survey, T::copy, T::reduce, T::is_eager, T::posting,
    T::overheads, T::reach, T::message, T::in_switches; };
struct MembersOfHostCosts : HostCosts { using T = HostCosts; using T::Choice, T::add, T::best; };
struct MembersOfHostCostsChoice : HostCosts::Choice { using T = HostCosts::Choice; using T::algorithm, T::cost; };
struct MembersOfLevels : Levels { using T = Levels; using T::leads, T::part_of, T::leader_of, T::by_part, T::form_of,
    T::all, T::place, T::part, T::leaders; };
struct MembersOfLevelSteps : LevelSteps { using T = LevelSteps; using T::among_leaders, T::before, T::after; };
struct MembersOfPlan : Plan { using T = Plan; using T::cover, T::mode, T::by_switches, T::segments, T::pieces, T::hosts,
    T::levels, T::expected, T::text; };
struct MembersOfRivals : Rivals { using T = Rivals; using T::on_all_ranks, T::among_leaders, T::within_nodes, T::turns,
    T::sharers, T::visits, T::divided_visits; };
struct MembersOfCircumstances : Circumstances { using T = Circumstances; using T::call, T::prices, T::model, T::rivals,
    T::cover, T::ranks, T::leaders, T::fullest_node, T::may_stream; };
struct MembersOfPlanner : Planner { using T = Planner; using T::plan; };
namespace in_Into { using T = Into; using T::rank_order, T::part_order; }
struct MembersOfPartBlocks : PartBlocks { using T = PartBlocks; using T::of, T::own, T::within, T::among, T::reorder; };
struct MembersOfTree : Tree { using T = Tree; using T::none, T::place, T::parent, T::children; };
struct MembersOfPlaces : Places { using T = Places; using T::root, T::count, T::of, T::rank_at; };
struct MembersOfSites : Sites { using T = Sites; using T::count, T::ahead, T::coordinator, T::own_coordinator,
    T::coordinates, T::inside, T::root; };
struct MembersOfLeg : Leg { using T = Leg; using T::call, T::index, T::start, T::length, T::is_relayed, T::tag,
    T::scratch; };
struct MembersOfStages : Stages { using T = Stages; using T::Stage, T::before, T::across, T::after; };
struct MembersOfDeadlock : Deadlock { using T = Deadlock; using T::Send, T::longest_rendezvous; };
struct MembersOfDeadlockSend : Deadlock::Send { using T = Deadlock::Send; using T::size, T::local, T::source,
    T::destination; };
struct MembersOfLatch : Latch { using T = Latch; using T::is_open, T::expect, T::arrive, T::open; };
namespace in_RmaKind { using T = RmaKind; using T::put, T::get, T::accumulate, T::get_accumulate, T::fetch_and_op,
    T::compare_and_swap; }
struct MembersOfRmaOperation : RmaOperation { using T = RmaOperation; using T::kind, T::size, T::reduces, T::fetches,
    T::sent, T::fetched; };
namespace in_RmaPath { using T = RmaPath; using T::memory, T::rdma, T::messages; }
struct MembersOfEnds : Ends { using T = Ends; using T::from, T::to, T::back; };
struct MembersOfCarrier : Carrier { using T = Carrier; using T::simulator, T::settings, T::check_in_flight,
    T::begin_operation, T::end_operation, T::path, T::deliver, T::answer, T::above_eager_limit, T::hand_over, T::apply,
    T::request, T::reply, T::request_behind, T::notice; };
struct MembersOfAccess : Access { using T = Access; using T::Effect, T::ends, T::issue, T::defer, T::deferred,
    T::issue_deferred, T::finish; };
namespace in_LockKind { using T = LockKind; using T::shared, T::exclusive; }
struct MembersOfLockQueue : LockQueue { using T = LockQueue; using T::request, T::release; };
struct MembersOfFenceAssertions : FenceAssertions { using T = FenceAssertions; using T::no_precede, T::no_succeed; };
struct MembersOfWindowMember : WindowMember { using T = WindowMember; using T::Epoch, T::Lock, T::Claims, T::epoch,
    T::accesses, T::locks, T::posts, T::unchecked_posts, T::fences, T::follows_fence, T::call, T::call_target,
    T::is_exposed, T::completions, T::marks, T::turn, T::lock, T::claims, T::locked_after, T::fenced_after,
    T::open_epoch; };
namespace in_WindowMemberEpoch { using T = WindowMember::Epoch; using T::none, T::fence, T::start, T::lock; }
struct MembersOfWindowMemberLock : WindowMember::Lock { using T = WindowMember::Lock; using T::kind, T::no_check,
    T::is_held; };
struct MembersOfWindowMemberClaims : WindowMember::Claims { using T = WindowMember::Claims; using T::all, T::unchecked;
    };
struct MembersOfWindowState : WindowState { using T = WindowState; using T::Fence, T::members, T::fences, T::barrier,
    T::count_origins; };
struct MembersOfWindowStateFence : WindowState::Fence { using T = WindowState::Fence; using T::assertions, T::entered;
    };
struct MembersOfWindow : Window { using T = Window; using T::issue, T::put, T::get, T::accumulate, T::fence,
    T::is_fenced, T::post, T::start, T::complete, T::wait, T::lock, T::flush, T::unlock; };
namespace in_Verb { using T = Verb; using T::read, T::write, T::atomic; }
struct MembersOfProfile : Profile { using T = Profile; using T::calls, T::counts, T::totals, T::in_calls,
    T::communication, T::mean, T::mean_communication; };
struct MembersOfCell : Cell { using T = Cell; using T::value, T::readable, T::exact, T::shown; };
struct MembersOfSpread : Spread { using T = Spread; using T::min, T::p10, T::p90, T::p99, T::max; };
struct MembersOfCriticalPath : CriticalPath { using T = CriticalPath; using T::rank, T::parts_us, T::length_us; };
struct MembersOfResult : Result { using T = Result; using T::parameters, T::time_us, T::messages, T::bytes,
    T::control_messages, T::wasted_rtrs, T::wan_bytes, T::wan_hops, T::overlap, T::hidden, T::algorithm, T::tuning,
    T::steps, T::fallback, T::striping, T::is_striping_moot, T::bandwidth_megabytes_per_second, T::time_alone_us,
    T::spread, T::notes, T::links, T::ranks, T::path, T::timeline, T::profile, T::measured, T::columns; };
namespace in_ValueType { using T = ValueType; using T::count, T::number, T::size, T::time, T::rate, T::flag, T::choice,
    T::text, T::path; }
struct MembersOfChoice : Choice { using T = Choice; using T::name, T::help; };
struct MembersOfParameter : Parameter { using T = Parameter; using T::Value, T::Section, T::List, T::name, T::help,
    T::shape, T::is_required, T::repeats_keys, T::definition, T::defined_as, T::or_count, T::repeating, T::required; };
struct MembersOfParameterValue : Parameter::Value { using T = Parameter::Value; using T::type, T::parse, T::show,
    T::choices, T::lowest, T::highest; };
struct MembersOfParameterSection : Parameter::Section { using T = Parameter::Section; using T::members, T::check,
    T::present; };
struct MembersOfParameterList : Parameter::List { using T = Parameter::List; using T::item, T::size, T::check, T::count;
    };
struct MembersOfCalibrationRecord : CalibrationRecord { using T = CalibrationRecord; using T::nodes, T::ranks_per_node,
    T::smallest_size, T::largest_size, T::eager_limit, T::shared_memory_eager_limit, T::assumed; };
struct MembersOfAxis : Axis { using T = Axis; using T::key, T::values, T::labels, T::type, T::group, T::folder,
    T::is_setting; };
struct MembersOfDocument : Document { using T = Document; using T::add_file, T::add_text, T::set, T::sweep, T::saved,
    T::restore, T::values, T::files, T::axes, T::points, T::strides, T::coordinates, T::at; };
struct MembersOfEmbeddedFile : EmbeddedFile { using T = EmbeddedFile; using T::name, T::text; };
struct MembersOfSweptKey : SweptKey { using T = SweptKey; using T::key, T::type, T::labels, T::stride; };
struct MembersOfScenarioSet : ScenarioSet { using T = ScenarioSet; using T::load, T::parse, T::restore, T::copy, T::set,
    T::sweep, T::given, T::files, T::size, T::scenario, T::machine, T::swept_keys, T::parameters, T::describe,
    T::resolved, T::merged, T::saved; };
struct MembersOfHeadway : Headway { using T = Headway; using T::done, T::total, T::failed, T::resumed; };
struct MembersOfSensitivity : Sensitivity { using T = Sensitivity; using T::parameter, T::slope, T::elasticity,
    T::other_slope; };
struct MembersOfExplanation : Explanation { using T = Explanation; using T::slowdowns_percent, T::result,
    T::sensitivities, T::tolerated_latency_us; };
struct MembersOfFileCache : FileCache { using T = FileCache; using T::get; };
struct MembersOfFatTreeShape : FatTreeShape { using T = FatTreeShape; using T::radix, T::oversubscription, T::levels,
    T::uplink_rate, T::ports_down, T::ports_up; };
struct MembersOfDragonflyShape : DragonflyShape { using T = DragonflyShape; using T::nodes_per_switch,
    T::switches_per_group, T::global_links, T::groups, T::local_rate, T::global_rate, T::global_latency; };
struct MembersOfTorusShape : TorusShape { using T = TorusShape; using T::dimensions, T::nodes_per_switch; };
namespace in_TopologyType { using T = TopologyType; using T::single_switch, T::fat_tree, T::dragonfly, T::torus,
    T::file; }
struct MembersOfTopologySettings : TopologySettings { using T = TopologySettings; using T::type, T::fat_tree,
    T::dragonfly, T::torus, T::file, T::cables; };
namespace in_Placement { using T = Placement; using T::block, T::cyclic, T::random, T::random_nodes; }
struct MembersOfClusterSettings : ClusterSettings { using T = ClusterSettings; using T::preset, T::nodes, T::topology,
    T::faults, T::coverage, T::aggregating_switches, T::uplink, T::gateway, T::aggregation_nodes; };
struct MembersOfSiteSettings : SiteSettings { using T = SiteSettings; using T::name, T::model, T::limits; };
struct MembersOfWanSettings : WanSettings { using T = WanSettings; using T::from, T::to, T::latency, T::bandwidth,
    T::window, T::streams; };
struct MembersOfMachineSettings : MachineSettings { using T = MachineSettings; using T::rails, T::placement, T::hosts,
    T::site_count, T::sites, T::wan, T::model, T::has_sites, T::nodes_at; };
struct MembersOfTenancy : Tenancy { using T = Tenancy; using T::nodes, T::hosts, T::ranks_per_node; };
struct MembersOfNeeds : Needs { using T = Needs; using T::ranks, T::cores_per_rank, T::rails, T::notes; };
struct MembersOfJob : Job { using T = Job; using T::first, T::ranks, T::machine, T::mpi; };
struct MembersOfFindings : Findings { using T = Findings; using T::outcome, T::overlap, T::hidden; };
struct MembersOfWorkload : Workload { using T = Workload; using T::parameters, T::load, T::prepare, T::run, T::measure,
    T::feels_skew, T::program, T::verify, T::reported_time, T::report; };
struct MembersOfChosenWorkload : ChosenWorkload { using T = ChosenWorkload; using T::type, T::workload, T::parameters;
    };
struct MembersOfBackgroundJob : BackgroundJob { using T = BackgroundJob; using T::work, T::tenancy, T::lead, T::pause,
    T::ranks; };
struct MembersOfScenario : Scenario { using T = Scenario; using T::version, T::repetitions, T::machine, T::mpi,
    T::library, T::work, T::background, T::calibration, T::ranks, T::named_rails, T::notes; };
struct MembersOfKeyReference : KeyReference { using T = KeyReference; using T::key, T::types, T::value,
    T::default_value, T::help, T::choices; };
struct MembersOfDemand : Demand { using T = Demand; using T::ranks, T::rails, T::added_nodes; };
struct MembersOfInventory : Inventory { using T = Inventory; using T::nodes, T::switches, T::cables,
    T::aggregation_nodes, T::counts_cables, T::notes, T::usual_adapters; };
struct MembersOfClusterBuilder : ClusterBuilder { using T = ClusterBuilder; using T::capacity, T::adapters, T::build; };
struct MembersOfProvenance : Provenance { using T = Provenance; using T::keys, T::basis, T::source; };
struct MembersOfPreset : Preset { using T = Preset; using T::name, T::description, T::values, T::provenance; };
struct MembersOfRankGrid : RankGrid { using T = RankGrid; using T::axes, T::extents, T::periodic, T::ranks, T::settle;
    };
struct MembersOfPeers : Peers { using T = Peers; using T::parameter, T::prepare, T::size, T::text, T::at, T::of; };
struct MembersOfCast : Cast { using T = Cast; using T::chosen, T::count, T::has; };
struct MembersOfStage : Stage { using T = Stage; using T::job, T::grid, T::cast, T::place, T::notes, T::note; };
struct MembersOfActor : Actor { using T = Actor; using T::comm, T::requests, T::in_messages, T::in_window,
    T::set_working_set; };
struct MembersOfStep : Step { using T = Step; using T::parameters, T::prepare, T::run; };
struct MembersOfSteps : Steps { using T = Steps; using T::parameter, T::prepare, T::run; };
namespace in_Messaging { using T = Messaging; using T::send, T::recv, T::sendrecv, T::isend, T::irecv; }
namespace in_WindowCall { using T = WindowCall; using T::put, T::get, T::accumulate, T::get_accumulate, T::fetch_and_op,
    T::compare_and_swap, T::post, T::start, T::lock, T::flush, T::unlock, T::fence, T::complete, T::wait; }
struct MembersOfBaseline : Baseline { using T = Baseline; using T::empty, T::of; };
namespace in_Failure { using T = Failure; using T::none, T::input, T::deadlock; }
struct MembersOfRow : Row { using T = Row; using T::point, T::parameters, T::columns, T::notes, T::links, T::ranks,
    T::is_striping_moot, T::failure, T::error, T::time_us; };
struct MembersOfExtras : Extras { using T = Extras; using T::links, T::ranks, T::counts; };
struct MembersOfJournalHeader : JournalHeader { using T = JournalHeader; using T::scenario, T::fingerprint, T::extras,
    T::release, T::of, T::conflict_with; };
struct MembersOfJournalReader : JournalReader { using T = JournalReader; using T::header, T::read_rows; };
struct MembersOfJournal : Journal { using T = Journal; using T::add; };
struct MembersOfShard : Shard { using T = Shard; using T::index, T::count, T::parse, T::has; };
struct MembersOfSweepOptions : SweepOptions { using T = SweepOptions; using T::extras, T::busiest_links, T::shard,
    T::baseline, T::journal, T::resumes, T::is_strict, T::on_progress, T::timeline, T::on_timeline; };
struct MembersOfSweep : Sweep { using T = Sweep; using T::pending, T::add, T::run, T::close, T::take_rows, T::notes; };
struct MembersOfMergedSweep : MergedSweep { using T = MergedSweep; using T::scenarios, T::extras, T::rows, T::notes; };
struct MembersOfSpool : Spool { using T = Spool; using T::reserve, T::write, T::read; };
struct MembersOfTraceStep : TraceStep { using T = TraceStep; using T::Kind, T::no_check, T::no_precede, T::no_succeed,
    T::blocking, T::synchronous, T::exclusive, T::buffered, T::in_table, T::every, T::user_operator,
    T::ordered_operator, T::kind, T::flags, T::operation, T::combiner, T::datatype, T::call, T::group, T::peer, T::tag,
    T::size, T::request, T::work, T::has; };
namespace in_TraceStepKind { using T = TraceStep::Kind; using T::nothing, T::sleep, T::poll, T::send, T::receive,
    T::probe, T::wait, T::collective, T::counts, T::access, T::fence, T::post, T::start, T::complete, T::close, T::lock,
    T::unlock, T::flush; }
struct MembersOfAmounts : Amounts { using T = Amounts; using T::sent, T::received; };
struct MembersOfRecording : Recording { using T = Recording; using T::block_steps, T::Rank, T::spool, T::ranks,
    T::groups, T::measured, T::is_in_flops, T::notes, T::unreplayable, T::passed_over, T::passed_over_us, T::polled_us;
    };
struct MembersOfRecordingRank : Recording::Rank { using T = Recording::Rank; using T::blocks, T::rest; };
struct MembersOfGoalLexer : GoalLexer { using T = GoalLexer; using T::peek, T::take, T::accept, T::expect,
    T::skip_line_ends, T::at_word, T::at, T::is, T::offset, T::size, T::refuse, T::refuse_token; };
struct MembersOfSchedule : Schedule { using T = Schedule; using T::Kind, T::Edge, T::Dependents, T::Step, T::Rank,
    T::memory, T::ranks, T::cores, T::rails, T::notes; };
namespace in_ScheduleKind { using T = Schedule::Kind; using T::send, T::receive, T::compute; }
struct MembersOfScheduleEdge : Schedule::Edge { using T = Schedule::Edge; using T::step, T::is_sole; };
struct MembersOfScheduleDependents : Schedule::Dependents { using T = Schedule::Dependents; using T::on_start,
    T::on_end, T::few, T::are_few; };
struct MembersOfScheduleStep : Schedule::Step { using T = Schedule::Step; using T::amount, T::peer, T::tag,
    T::dependents, T::prerequisites, T::kind, T::core, T::rail, T::collective; };
struct MembersOfScheduleRank : Schedule::Rank { using T = Schedule::Rank; using T::steps, T::edges, T::edges_of; };
struct MembersOfGoalBlock : GoalBlock { using T = GoalBlock; using T::add_step, T::add_dependency, T::link; };
struct MembersOfOtf2Archive : Otf2Archive { using T = Otf2Archive; using T::Region, T::RankGroup, T::read_events,
    T::defined, T::picoseconds_per_tick, T::is_ours, T::lost_calls, T::strings, T::regions, T::parameters, T::locations,
    T::ranks, T::groups, T::communicators, T::windows; };
struct MembersOfOtf2ArchiveRegion : Otf2Archive::Region { using T = Otf2Archive::Region; using T::name, T::role,
    T::is_mpi; };
struct MembersOfOtf2ArchiveRankGroup : Otf2Archive::RankGroup { using T = Otf2Archive::RankGroup; using T::type,
    T::has_global_peers, T::members; };
struct MembersOfRecorder : Recorder { using T = Recorder; using T::recording, T::add_group, T::count_call, T::note,
    T::compute, T::add, T::replace, T::size_collective, T::finish; };
struct MembersOfOtf2Probes : Otf2Probes { using T = Otf2Probes; using T::Steps, T::found, T::found_something,
    T::receive_is_posted, T::received; };
struct MembersOfOtf2Calls : Otf2Calls { using T = Otf2Calls; using T::advance, T::enter, T::leave, T::finish, T::name,
    T::Place, T::here, T::describe, T::add, T::add_blocking, T::pass_over, T::list_unreplayable, T::probes; };
struct MembersOfOtf2CallsPlace : Otf2Calls::Place { using T = Otf2Calls::Place; using T::event, T::time; };
struct MembersOfPlayback : Playback { using T = Playback; using T::run; };
struct MembersOfSimgridLine : SimgridLine { using T = SimgridLine; using T::double_code, T::float_code, T::byte_code,
    T::left, T::word, T::number, T::whole, T::index, T::index_or, T::counts, T::type, T::bytes, T::usual_type; };
struct MembersOfRecordedCall : RecordedCall { using T = RecordedCall; using T::recorder, T::rank, T::ranks, T::kind; };
struct MembersOfWindowPlayer : WindowPlayer { using T = WindowPlayer; using T::take; };
struct MembersOfOpenMpiChoice : OpenMpiChoice { using T = OpenMpiChoice; using T::id, T::algorithm, T::tuning; };
struct MembersOfOpenMpiRule : OpenMpiRule { using T = OpenMpiRule; using T::operation, T::ranks, T::size, T::choice; };
struct MembersOfTuned : Tuned { using T = Tuned; using T::Timing, T::rule, T::by_default, T::best; };
struct MembersOfTunedTiming : Tuned::Timing { using T = Tuned::Timing; using T::algorithm, T::tuning, T::time_us; };
struct MembersOfTuningResult : TuningResult { using T = TuningResult; using T::calls, T::notes, T::rules_file; };
struct MembersOfGroups : Groups { using T = Groups; using T::parameters, T::prepare, T::all, T::is_whole, T::of,
    T::slot; };
struct MembersOfCollectiveCall : CollectiveCall { using T = CollectiveCall; using T::parameters, T::prepare,
    T::is_nonblocking, T::involves, T::run, T::sole_layout, T::instances, T::notes, T::note_unused_tuning; };
struct MembersOfInterrupted : Interrupted { using T = Interrupted; using T::what; };
struct MembersOfInterruptionScope : InterruptionScope { using T = InterruptionScope; using T::token; };
struct MembersOfPulseScope : PulseScope { using T = PulseScope; using T::listener; };
namespace in_Format { using T = Format; using T::table, T::csv, T::json, T::dot; }
struct MembersOfTimelineOptions : TimelineOptions { using T = TimelineOptions; using T::file, T::ranks, T::from, T::to,
    T::scope, T::write; };
namespace in_ExitStatus { using T = ExitStatus; using T::done, T::not_verified, T::bad_input, T::deadlock; }
struct MembersOfReply : Reply { using T = Reply; using T::text, T::notes, T::product, T::failure, T::status,
    T::has_only_errors, T::report, T::distinct_notes; };
struct MembersOfSweepFlag : SweepFlag { using T = SweepFlag; using T::argument, T::is_tied; };
struct MembersOfRunOptions : RunOptions { using T = RunOptions; using T::threads, T::sweep, T::timeline,
    T::makes_report; };
namespace in_Statistic { using T = Statistic; using T::min, T::mean, T::max; }
namespace in_Method { using T = Method; using T::once, T::barrier, T::loop; }
namespace in_Seating { using T = Seating; using T::block, T::cyclic, T::same_socket, T::cross_socket; }
struct MembersOfExperiment : Experiment { using T = Experiment; using T::benchmark, T::algorithm, T::nodes,
    T::ranks_per_node, T::ranks, T::seating, T::method, T::keys, T::size, T::collective, T::is_between_pairs, T::count,
    T::window, T::flag, T::series, T::title; };
struct MembersOfMeasurement : Measurement { using T = Measurement; using T::statistic, T::time_us, T::file, T::line,
    T::is_eager; };
struct MembersOfSetup : Setup { using T = Setup; using T::load, T::parse, T::named, T::set, T::gives, T::text, T::bare,
    T::scenario; };
struct MembersOfEffort : Effort { using T = Effort; using T::threads, T::on_stage; };
struct MembersOfPoint : Point { using T = Point; using T::measured, T::predicted_us, T::algorithm, T::runs, T::spread,
    T::deviation; };
struct MembersOfErrors : Errors { using T = Errors; using T::points, T::median, T::p90, T::worst, T::bias,
    T::median_spread, T::p90_spread; };
struct MembersOfComparison : Comparison { using T = Comparison; using T::points, T::notes; };
namespace in_Aspect { using T = Aspect; using T::benchmark, T::size, T::nodes; }
struct MembersOfSource : Source { using T = Source; using T::file, T::nodes, T::ranks_per_node, T::seating,
    T::benchmarks, T::ranks, T::tables; };
struct MembersOfImported : Imported { using T = Imported; using T::measurements, T::notes; };
struct MembersOfStudy : Study { using T = Study; using T::name, T::setup, T::calibrate, T::predict, T::load, T::parse,
    T::is_at; };
struct MembersOfLogOptions : LogOptions { using T = LogOptions; using T::files, T::study, T::source, T::preset,
    T::settings, T::effort, T::describes_logs; };
struct MembersOfValidateOptions : ValidateOptions { using T = ValidateOptions; using T::against, T::machine,
    T::tolerance, T::max_error, T::gate, T::measured; };
namespace in_Basis { using T = Basis; using T::fitted, T::given, T::assumed; }
struct MembersOfFinding : Finding { using T = Finding; using T::key, T::value, T::basis, T::remedy; };
struct MembersOfCalibration : Calibration { using T = Calibration; using T::text, T::findings, T::notes, T::machine; };
struct MembersOfFuzzedParser : FuzzedParser { using T = FuzzedParser; using T::name, T::read, T::accepts; };
struct MembersOfFabricSummary : FabricSummary { using T = FabricSummary; using T::switches, T::node_cables,
    T::switch_cables, T::degraded_cables, T::down_cables, T::diameter, T::diameter_is_sampled, T::partitions,
    T::oversubscription; };
namespace in_TopologyFormat { using T = TopologyFormat; using T::ibnetdiscover, T::slurm, T::dot, T::unknown; }
struct MembersOfSubnet : Subnet { using T = Subnet; using T::Device, T::Port, T::is_aggregation_node, T::add_device,
    T::add_cable, T::inventory; };
struct MembersOfSubnetDevice : Subnet::Device { using T = Subnet::Device; using T::is_switch, T::description, T::system;
    };
struct MembersOfSubnetPort : Subnet::Port { using T = Subnet::Port; using T::device, T::number, T::operator<=>; };
namespace in_Path { using T = Path; using T::network, T::socket, T::cross_socket; }
struct MembersOfModel : Model { using T = Model; using T::loggp, T::link, T::node, T::mpi, T::table, T::eager_limit; };
struct MembersOfPrediction : Prediction { using T = Prediction; using T::times, T::algorithm, T::messages, T::caveat,
    T::time; };
struct MembersOfCase : Case { using T = Case; using T::Observation, T::experiment, T::scenario, T::observations,
    T::path, T::idle_us, T::is_eager, T::time_us, T::is_lone_ping_pong, T::simulate, T::residuals; };
struct MembersOfCaseObservation : Case::Observation { using T = Case::Observation; using T::statistic, T::time_us,
    T::tolerance; };
struct MembersOfKnob : Knob { using T = Knob; using T::key, T::get, T::set, T::negligible, T::reaches, T::expected,
    T::like, T::times_like, T::sticks; };
struct MembersOfFitted : Fitted { using T = Fitted; using T::model, T::cost, T::uncertainties; };
struct MembersOfWorkbench : Workbench { using T = Workbench; using T::known, T::effort, T::cases, T::prior, T::model,
    T::rails, T::uncertainties, T::notes, T::adopt, T::record, T::is_determined, T::on; };
namespace in_Overheads { using T = Overheads; using T::equal, T::unequal, T::overlapping; }
struct MembersOfSample : Sample { using T = Sample; using T::size, T::time, T::weight; };
struct MembersOfSegment : Segment { using T = Segment; using T::smallest, T::largest, T::intercept, T::slope, T::at; };
struct MembersOfPathShape : PathShape { using T = PathShape; using T::eager_limit, T::striping, T::cores_limit,
    T::eager_fragment, T::has_tail; };
struct MembersOfPathStart : PathStart { using T = PathStart; using T::model, T::may_have_tail; };
struct MembersOfLine : Line { using T = Line; using T::number, T::text, T::fields, T::has, T::after, T::count_after; };
struct MembersOfLogTable : LogTable { using T = LogTable; using T::title, T::line, T::experiment, T::ranks,
    T::job_ranks, T::is_pair, T::is_placed, T::rows, T::skipped, T::question, T::notes, T::unread, T::add, T::row,
    T::make_stream; };
struct MembersOfSpreadsheet : Spreadsheet { using T = Spreadsheet; using T::Row, T::separator, T::header, T::rows,
    T::read, T::normalise_numbers; };
struct MembersOfSpreadsheetRow : Spreadsheet::Row { using T = Spreadsheet::Row; using T::line, T::fields; };
struct MembersOfTraceComparison : TraceComparison { using T = TraceComparison; using T::Pair, T::Rank, T::Call,
    T::total, T::communication, T::computation, T::ranks, T::calls, T::notes; };
struct MembersOfTraceComparisonPair : TraceComparison::Pair { using T = TraceComparison::Pair; using T::measured_us,
    T::predicted_us, T::error; };
struct MembersOfTraceComparisonRank : TraceComparison::Rank { using T = TraceComparison::Rank; using T::total,
    T::communication; };
struct MembersOfTraceComparisonCall : TraceComparison::Call { using T = TraceComparison::Call; using T::name, T::count,
    T::time; };

}  // namespace released
