#pragma once

#include <map>
#include <set>
#include <string>

#include "topologies/importers/inventory.hpp"

namespace hopcast {

/// An InfiniBand subnet as a dump shows it: devices, and the cables seen from their ports.
class Subnet {
 public:
  struct Device {
    bool is_switch;
    std::string description;
    /// The system image GUID, which the devices of one card share; may be empty.
    std::string system;
    bool is_router = false;
  };
  struct Port {
    std::string device;
    int number;
    auto operator<=>(const Port&) const = default;
  };

  static bool is_aggregation_node(std::string_view description);
  /// The host that an adapter's description names; empty if it names none.
  static std::string host_name(const std::string& description);

  /// Returns false if the id is taken.
  bool add_device(const std::string& id, Device device);
  /// A cable may be listed from both ends. Throws InputError if a port has another cable.
  void add_cable(const Port& a, const Port& b, std::optional<Rate> rate, int line);

  /// Groups the adapters into hosts, which are in the order of their names. Throws InputError with the line.
  Inventory inventory() const;

 private:
  struct Peer {
    Port port;
    std::optional<Rate> rate;
    int line;
  };

  std::map<std::string, int> list_switches(Inventory& inventory) const;
  std::set<std::string> shared_host_names(Inventory& inventory) const;
  std::map<std::string, std::string> hosts_of_adapters(Inventory& inventory) const;
  const Device& device_at(const Peer& peer) const;

  std::map<std::string, Device> devices_;
  std::map<Port, Peer> peers_;
};

}  // namespace hopcast
