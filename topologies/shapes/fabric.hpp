#pragma once

#include <memory>
#include <span>

#include "topologies/routing/switch_graph.hpp"
#include "topologies/shapes/wiring.hpp"

namespace hopcast {

/// Cables that are slow or down.
struct Fault {
  /// The name of a node or a switch.
  std::string from;
  /// The other end of the cables. If absent, the fault covers all the cables of `from`.
  std::optional<std::string> to;
  std::optional<int> rail;
  /// How many of those cables are faulty; all by default.
  std::optional<int> cables;
  /// The fraction of its rate that each cable keeps; 0 is down.
  double speed = 0;
};

/// A machine's network: a wiring, its rails and its faults. It is constant, so runs can share it.
///
/// Where the wiring gives nodes several adapters, those are the rails. Otherwise each rail is a plane: a copy
/// of the whole wiring, whose cable ids follow those of the plane before.
class Fabric {
 public:
  /// Throws InputError.
  Fabric(std::shared_ptr<const Wiring> wiring, int rails, std::span<const Fault> faults = {});

  const Wiring& wiring() const { return *wiring_; }
  int rails() const { return rails_; }
  int planes() const { return planes_; }
  int plane_of(int rail) const { return planes_ == 1 ? 0 : rail; }
  CableId cables_in_plane() const { return cables_in_plane_; }
  CableId cables() const { return cables_in_plane_ * planes_; }

  /// Visits each cable of each plane, in the order of their ids.
  void for_each_cable(const std::function<void(CableId id, int plane, const Cable&)>& visit) const;
  double speed(CableId cable) const;
  /// A copy in which a cable that works is so many times as fast.
  Fabric with_faster(CableId cable, double factor) const {
    Fabric copy = *this;
    copy.speeds_[cable] = speed(cable) * factor;
    return copy;
  }
  bool has_faults() const { return !speeds_.empty(); }
  /// The plane's graph; null for a regular plane in which no cable is down.
  const SwitchGraph* graph(int plane) const { return graphs_[plane].get(); }
  std::shared_ptr<const SwitchGraph> make_graph(int plane) const;

  /// `wanted` if that rail joins the two nodes, or else the next that does.
  /// Throws InputError, naming the nodes, if none does.
  int working_rail(int source, int destination, int wanted) const {
    return graph(plane_of(wanted)) == nullptr ? wanted : search_rails(source, destination, wanted);
  }
  /// Throws InputError, naming those that are cut off, unless the nodes in `used` reach each other.
  void check_connected(std::span<const int> used) const;

 private:
  /// A cable, as seen from one of its ends.
  struct Attached {
    CableId id;
    Cable cable;
    Directory::Entry other_end;
  };

  void apply(std::span<const Fault> faults);
  void apply(const Fault& fault, std::span<const Attached> attached, const Directory& directory);
  bool joins(int source, int destination, int rail) const;
  std::optional<int> find_rail(int source, int destination, int first) const;
  int search_rails(int source, int destination, int wanted) const;

  std::shared_ptr<const Wiring> wiring_;
  int rails_;
  int planes_;
  CableId cables_in_plane_;
  std::unordered_map<CableId, double> speeds_;
  std::vector<std::shared_ptr<const SwitchGraph>> graphs_;
};

}  // namespace hopcast
