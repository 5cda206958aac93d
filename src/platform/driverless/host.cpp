// Where there can be no driver, there is nowhere to look and nothing to diagnose.
#include "platform/host.hpp"

namespace cudaload::platform {

Host read_host(const std::string& /*root*/) { return {}; }

std::vector<std::string> cached_libraries(const Host& /*host*/, std::string_view /*name*/) {
  return {};
}

std::vector<Folders> openers_folders() { return {}; }
Folders driver_folders(const Host& /*host*/) { return {}; }
Folders management_folders(const Host& /*host*/) { return {}; }
bool is_confidential(const Host& /*host*/) { return false; }
Devices read_devices(const Host& /*host*/) { return {}; }
Confinement read_confinement(const Host& /*host*/) { return {}; }
bool in_container(const Host& /*host*/) { return false; }

}  // namespace cudaload::platform
