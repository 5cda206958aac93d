// Devices, made from a test's description of them.
#pragma once

#include <string_view>

#include "sim/model/state.hpp"

namespace cudaload::sim::model {

/// The highest CUdevice_attribute of the newest header in the catalog.
constexpr int last_attribute = 161;

constexpr std::size_t max_devices = 65536;

/// Throws `std::invalid_argument`, and changes nothing, if a description makes no sense or the
/// present devices are in use.
void replace_devices(State& state, const std::vector<cudaload_sim_device>& descriptions);

/// Domain, bus and device.
using PciAddress = std::array<int, 3>;

/// Reads "domain:bus:device.function", where the domain or the function may be left out.
std::optional<PciAddress> parse_pci_address(std::string_view text);

PciAddress pci_address(const Device& device);

}  // namespace cudaload::sim::model
