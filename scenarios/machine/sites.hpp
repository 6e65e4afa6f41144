#pragma once

#include "scenarios/machine/settings.hpp"
#include "topologies/importers/inventory.hpp"

namespace hopcast {

/// Gives `machine.model` its sites, whose fabrics are built, and the links between them. Throws InputError.
void join_sites(MachineSettings& machine, std::vector<std::string>& notes);

/// Gives `machine.model` the sites of a topology file, with their fabrics and the links between them. The
/// machine's `wan`, `uplink` and `gateway` override the file's. Throws InputError.
void build_drawn_sites(MachineSettings& machine, const Inventory& drawing, std::vector<std::string>& notes);

/// The index of a site, given its name in any letter case or its number. Throws InputError.
int find_site(const Machine& machine, const std::string& name);

}  // namespace hopcast
