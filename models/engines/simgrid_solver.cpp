// The only file that knows SimGrid. It was written against version 3.32.

#include <fmt/format.h>
#include <simgrid/kernel/resource/Model.hpp>
#include <simgrid/kernel/routing/NetZoneImpl.hpp>
#include <simgrid/s4u/Comm.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <xbt/log.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <unordered_map>

#include "models/engines/flow_solver.hpp"
#include "sim/units/error.hpp"

namespace hopcast {
namespace {

namespace s4u = simgrid::s4u;
namespace routing = simgrid::kernel::routing;
namespace resource = simgrid::kernel::resource;

constexpr std::size_t most_links = 1 << 22;
constexpr double finest_precision = 1e-13;

/// SimGrid asks for a flow's route as the flow starts, and is given ours.
class GivenRoutes final : public routing::NetZoneImpl {
 public:
  GivenRoutes() : NetZoneImpl("hopcast") {}

  void get_graph(const s_xbt_graph_t* /*graph*/, std::map<std::string, xbt_node_t, std::less<>>* /*nodes*/,
                 std::map<std::string, xbt_edge_t, std::less<>>* /*edges*/) override {}

  std::vector<resource::StandardLinkImpl*> next_route;

 protected:
  void get_local_route(const routing::NetPoint* /*source*/, const routing::NetPoint* /*destination*/,
                       routing::Route* into, double* /*latency*/) override {
    into->link_list_ = next_route;
  }
};

/// Starts SimGrid's engine, which lasts as long as the process.
s4u::Engine& start_engine() {
  if (s4u::Engine::has_instance()) {
    throw std::logic_error("the simgrid engine needs a process of its own for each run");
  }
  xbt_log_control_set("root.threshold:critical");
  auto* engine = new s4u::Engine("hopcast");
  std::signal(SIGINT, SIG_DFL);
  // The defaults model TCP: slow start, a window, and acknowledgements that use bandwidth.
  for (const char* setting :
       {"network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0", "maxmin/precision:1e-9"}) {
    s4u::Engine::set_config(setting);
  }
  s4u::Engine::set_config("surf/precision", finest_precision);
  return *engine;
}

}  // namespace

class FlowSolver::SimGrid {
 public:
  SimGrid(Simulator& simulator, std::span<const double> capacities)
      : simulator_(simulator), engine_(start_engine()), zone_(new GivenRoutes) {  // the engine owns the zone
    source_ = zone_->create_host("source", {1});
    destination_ = zone_->create_host("destination", {1});
    for (const double capacity : capacities) {
      links_.push_back(zone_->create_link(std::to_string(links_.size()), {capacity})->get_impl());
    }
    engine_.seal_platform();
    const auto& models = engine_.get_all_models();
    network_ = *std::ranges::find(models, "Network_CM02", &resource::Model::get_name);
    s4u::Activity::on_completion_cb([this](const s4u::Activity& activity) {
      ended_.push_back(std::move(flows_.extract(&activity).mapped()));
    });
  }

  SimGrid(const SimGrid&) = delete;
  SimGrid& operator=(const SimGrid&) = delete;
  /// SimGrid prints a backtrace for each flow that is freed unfinished, so those stay until the process ends.
  ~SimGrid() {
    for (auto& [activity, running] : flows_) {
      static_cast<void>(running.flow.detach());
    }
  }

  void start(std::span<const LinkId> route, std::uint64_t units, Action done) {
    if (flows_.empty()) {  // SimGrid's clock stands still in between, which saves its digits
      epoch_ = simulator_.now();
      clock_at_epoch_ = s4u::Engine::get_clock();
    }
    const double date = std::min(clock_at_epoch_ + (simulator_.now() - epoch_).seconds(), next_end_);
    if (date > s4u::Engine::get_clock()) {
      step_to(date);
    }
    zone_->next_route.clear();
    for (const LinkId link : route) {
      zone_->next_route.push_back(links_[link]);
    }
    const s4u::CommPtr flow = s4u::Comm::sendto_async(source_, destination_, units);
    flows_.emplace(flow.get(), Running{flow, started_++, done});
    plan_soon();
  }

 private:
  static constexpr double never = std::numeric_limits<double>::infinity();

  struct Running {
    s4u::CommPtr flow;
    std::uint64_t order;
    Action done;
  };

  void step_to(double date) {
    // An end is missed if the precision is finer than the clock's last digit.
    if (date * 0x1p-50 > precision_) {
      precision_ = date * 0x1p-48;
      s4u::Engine::set_config("surf/precision", precision_);
    }
    engine_.run_until(date);
    std::ranges::sort(ended_, {}, &Running::order);
    for (const Running& flow : ended_) {
      simulator_.after(Time(), flow.done);
    }
    ended_.clear();
  }

  /// Schedules one `plan` for all the flows that start at the same time.
  void plan_soon() {
    if (!std::exchange(planning_, true)) {
      simulator_.after(Time(), Action::of<&SimGrid::plan>(this));
    }
  }

  void plan() {
    planning_ = false;
    next_end_ = never;
    if (!flows_.empty()) {
      const double clock = s4u::Engine::get_clock();
      next_end_ = clock + std::max(network_->next_occurring_event(clock), 0.0);
      wake_ = std::max(epoch_ + Time::rounded((next_end_ - clock_at_epoch_) * 1e12), simulator_.now());
      simulator_.at(wake_, Action::of<&SimGrid::wake>(this));
    }
  }

  void wake() {
    if (wake_ == simulator_.now() && !planning_ && next_end_ != never) {
      step_to(std::max(next_end_, s4u::Engine::get_clock()));
      next_end_ = never;
      plan_soon();
    }
  }

  Simulator& simulator_;
  s4u::Engine& engine_;
  GivenRoutes* zone_;
  resource::Model* network_;
  s4u::Host* source_;
  s4u::Host* destination_;
  std::vector<resource::StandardLinkImpl*> links_;
  std::unordered_map<const s4u::Activity*, Running> flows_;
  std::vector<Running> ended_;
  std::uint64_t started_ = 0;
  double precision_ = finest_precision;
  Time epoch_;
  double clock_at_epoch_ = 0;
  double next_end_ = never;
  Time wake_;
  bool planning_ = false;
};

FlowSolver::FlowSolver(Simulator& simulator, std::span<const double> capacities) {
  if (capacities.size() > most_links) {
    throw InputError(fmt::format("{} cables are past the simgrid engine's limit of {}", capacities.size() / 2,
                                 most_links / 2));
  }
  simgrid_ = std::make_unique<SimGrid>(simulator, capacities);
}

FlowSolver::~FlowSolver() = default;

void FlowSolver::start(std::span<const LinkId> route, std::uint64_t units, Action done) {
  simgrid_->start(route, units, done);
}

}  // namespace hopcast
