#include "topologies/importers/subnet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/units/error.hpp"
#include "sim/units/text.hpp"
#include "topologies/importers/host_list.hpp"

namespace hopcast {
namespace {

/// "ib5" for a managed switch's "MF0;ib5:SX6036/U1".
std::string short_name(const std::string& description) {
  const std::size_t start = description.find(';');
  return start == std::string::npos ? description
                                    : description.substr(start + 1, description.find(':', start) - start - 1);
}

bool is_host_adapter(const Subnet::Device& device) {
  return !device.is_switch && !device.is_router && !Subnet::is_aggregation_node(device.description);
}

}  // namespace

/// rdma-ndd describes an adapter as "HOST DEVICE". One that it has not named shows its maker, localhost, or
/// the device alone.
std::string Subnet::host_name(const std::string& description) {
  const std::string lower = lower_case(description);
  const auto starts = [&lower](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&lower](std::string_view word) { return lower.starts_with(word); });
  };
  const bool unnamed = lower.find("mellanox") != std::string::npos ||
                       starts({"localhost", "qlogic ", "(none)"}) ||
                       (lower.find(' ') == std::string::npos && starts({"hca-", "mlx4_", "mlx5_"}));
  return unnamed ? "" : description.substr(0, description.find(' '));
}

bool Subnet::is_aggregation_node(std::string_view description) {
  return lower_case(description).find("aggregation node") != std::string::npos;
}

bool Subnet::add_device(const std::string& id, Device device) {
  return devices_.emplace(id, std::move(device)).second;
}

void Subnet::add_cable(const Port& a, const Port& b, std::optional<Rate> rate, int line) {
  if (a == b) {
    throw InputError("this port is cabled to itself");
  }
  for (const auto& [port, other] : {std::pair(a, b), {b, a}}) {
    Peer& peer = peers_.emplace(port, Peer{other, rate, line}).first->second;
    if (peer.port != other) {
      throw InputError(fmt::format("port {} of {} has another cable on line {}", port.number,
                                   quote(port.device), peer.line));
    }
    if (rate) {
      peer.rate = slower(*rate, peer.rate.value_or(*rate));
    }
  }
}

const Subnet::Device& Subnet::device_at(const Peer& peer) const {
  const auto found = devices_.find(peer.port.device);
  if (found == devices_.end()) {
    throw InputError(
        fmt::format("line {}: {} has no record; is the file cut off?", peer.line, quote(peer.port.device)));
  }
  return found->second;
}

std::map<std::string, int> Subnet::list_switches(Inventory& inventory) const {
  std::map<std::string, int> uses;
  for (const auto& [id, device] : devices_) {
    ++uses[device.is_switch ? short_name(device.description) : host_name(device.description)];
  }
  std::map<std::string, std::string, decltype(&natural_less)> ids(natural_less);
  for (const auto& [id, device] : devices_) {
    if (const std::string name = short_name(device.description); device.is_switch) {
      ids.emplace(name.empty() || uses[name] > 1 || devices_.contains(name) ? id : name, id);
    }
  }
  std::map<std::string, int> indices;
  for (const auto& [name, id] : ids) {
    indices.emplace(id, static_cast<int>(inventory.switches.size()));
    inventory.switches.push_back(name);
  }
  return indices;
}

/// Two cards with the same host and device name show that several hosts share that name. A host's name alone
/// may be on each of its cards, but hardly on all cards of the fabric, or on more than a host holds.
std::set<std::string> Subnet::shared_host_names(Inventory& inventory) const {
  constexpr std::size_t most_cards_in_a_host = 16;
  std::map<std::string, std::set<std::string>> cards_described;
  for (const auto& [id, device] : devices_) {
    if (is_host_adapter(device)) {
      cards_described[device.description].insert(device.system.empty() ? id : device.system);
    }
  }
  std::set<std::string> shared;
  std::vector<std::string> merged;
  for (const auto& [description, cards] : cards_described) {
    if (cards.size() == 1 || host_name(description).empty()) {
      continue;
    }
    if (host_name(description) != description || cards_described.size() == 1 ||
        cards.size() > most_cards_in_a_host) {
      shared.insert(host_name(description));
    } else {
      merged.push_back(description);
    }
  }
  if (!shared.empty()) {
    inventory.notes.push_back(fmt::format("several hosts seem to share the name {}{}", quote(*shared.begin()),
                                          shared.size() > 1 ? ", among others" : ""));
  }
  if (!merged.empty()) {
    inventory.notes.push_back(
        fmt::format("cards with the same one-word description, such as {}, are taken to be in one host",
                    quote(merged.front())));
  }
  return shared;
}

std::map<std::string, std::string> Subnet::hosts_of_adapters(Inventory& inventory) const {
  const std::set<std::string> shared_names = shared_host_names(inventory);
  std::map<std::string, std::string> hosts;
  std::map<std::string, std::string> first_of_card;
  int unnamed = 0;
  for (const auto& [id, device] : devices_) {
    if (!is_host_adapter(device)) {
      continue;
    }
    std::string name = device.description.empty() ? id : host_name(device.description);
    if (name.empty() || shared_names.contains(name)) {
      name = "unnamed-" + first_of_card.emplace(device.system.empty() ? id : device.system, id).first->second;
      ++unnamed;
    }
    hosts.emplace(id, name);
  }
  if (unnamed > 0) {
    inventory.notes.push_back(
        fmt::format("the dump gives no host name for {}, so each card counts as a node of its own",
                    counted(unnamed, "adapter")));
  }
  return hosts;
}

Inventory Subnet::inventory() const {
  Inventory inventory;
  const std::map<std::string, int> switches = list_switches(inventory);
  const std::map<std::string, std::string> hosts = hosts_of_adapters(inventory);

  if (const auto routers =
          std::ranges::count_if(devices_, [](const auto& entry) { return entry.second.is_router; });
      routers > 0) {
    inventory.notes.push_back(
        fmt::format("left out {}, since Hopcast models one subnet", counted(routers, "router")));
  }

  struct Adapter {
    std::string host;
    std::string order;
    Cable cable;
  };
  std::vector<Adapter> adapters;
  for (const auto& [port, peer] : peers_) {
    const Device& far = device_at(peer);
    const Device& near = device_at(peers_.at(peer.port));
    if (near.is_router || far.is_router) {
      continue;
    }
    if (!near.is_switch && !far.is_switch) {
      throw InputError(fmt::format(
          "line {}: two adapters are cabled to each other, and Hopcast needs a switch", peer.line));
    }
    if (near.is_switch && far.is_switch && port < peer.port) {
      inventory.cables.push_back({switches.at(port.device), switches.at(peer.port.device), false, peer.rate});
    } else if (!near.is_switch && is_aggregation_node(near.description)) {
      inventory.aggregation_nodes.push_back(switches.at(peer.port.device));
    } else if (!near.is_switch) {
      adapters.push_back({hosts.at(port.device),
                          fmt::format("{} {}", near.description, port.number),
                          {0, switches.at(peer.port.device), true, peer.rate}});
    }
  }
  std::ranges::stable_sort(adapters, [](const Adapter& a, const Adapter& b) {
    if (const bool named = !a.host.starts_with("unnamed-"); named == b.host.starts_with("unnamed-")) {
      return named;
    }
    return a.host != b.host ? natural_less(a.host, b.host) : natural_less(a.order, b.order);
  });
  for (Adapter& adapter : adapters) {
    if (inventory.nodes.empty() || inventory.nodes.back() != adapter.host) {
      inventory.nodes.push_back(adapter.host);
    }
    adapter.cable.from = static_cast<int>(inventory.nodes.size()) - 1;
    inventory.cables.push_back(adapter.cable);
  }
  return inventory;
}

}  // namespace hopcast
