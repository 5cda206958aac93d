#include "platform/host.hpp"

#include "platform/library.hpp"
#include "platform/process.hpp"
#include "platform/windows/win32.hpp"

namespace cudaload::platform {

// Only System32: anyone may be able to write to the working folder, or to one on PATH.
Host read_host(const std::string& root) {
  Host host;
  host.root = root;
  host.system_folders = {root + text_from(GetSystemDirectoryW)};
  host.common_folders = host.system_folders;
  return host;
}

std::vector<std::string> cached_libraries(const Host& /*host*/, std::string_view /*name*/) {
  return {};
}

Devices read_devices(const Host& /*host*/) {
  Devices devices;
  devices.visible_devices = environment("CUDA_VISIBLE_DEVICES");
  return devices;
}

std::vector<Folders> openers_folders() { return {}; }

// The driver's other parts, such as OptiX, are in the folder of the driver store that it runs from.
Folders driver_folders(const Host& /*host*/) {
  Folders folders;
  for (const LoadedLibrary& part : loaded_libraries("nvcuda64.dll"))
    folders.push_back(folder_of(part.path));
  return folders;
}

// Drivers that are not of the DCH kind put NVML beside nvidia-smi.
Folders management_folders(const Host& host) {
  const std::string programs = environment("ProgramW6432").value_or("");
  if (!is_absolute(programs)) return {};
  return {host.root + join(programs, "NVIDIA Corporation/NVSMI")};
}

bool is_confidential(const Host& /*host*/) { return false; }

Confinement read_confinement(const Host& /*host*/) { return {}; }

bool in_container(const Host& /*host*/) { return false; }

}  // namespace cudaload::platform
