#include "info/facts.hpp"

#include <array>

#include "support/strings.hpp"

namespace cudaload::info {
namespace {

using support::lower_case;

Json attribute(CUdevice device, CUdevice_attribute which) {
  int value = 0;
  return cuDeviceGetAttribute(&value, which, device) == CUDA_SUCCESS ? Json(value) : Json();
}

Json text_of(CUresult (*get)(char*, int, CUdevice), CUdevice device) {
  std::array<char, 256> text{};
  return get(text.data(), text.size() - 1, device) == CUDA_SUCCESS ? Json(text.data()) : Json();
}

Json describe_device(int ordinal) {
  CUdevice device = -1;
  cuDeviceGet(&device, ordinal);
  std::size_t bytes = 0;
  const bool sized = cuDeviceTotalMem(&bytes, device) == CUDA_SUCCESS;
  return {{"index", ordinal},
          {"name", text_of(cuDeviceGetName, device)},
          {"compute_major", attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)},
          {"compute_minor", attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)},
          {"multiprocessors", attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)},
          {"memory_bytes", sized ? Json(bytes) : Json()},
          {"pci_bus_id", text_of(cuDeviceGetPCIBusId, device)}};
}

}  // namespace

Json describe_status(const Status& status) {
  Json driver;
  if (*status.driver_path() != '\0') {
    driver = {
        {"path", status.driver_path()},
        {"version", status.driver_version()},
        {"library_version",
         status.library_version() != 0 ? Json(status.library_version()) : Json()},
        {"release", *status.driver_release() != '\0' ? Json(status.driver_release()) : Json()},
        {"simulated", status.simulated()}};
  }
  Json tried = Json::array();
  for (const Attempt& attempt : status.attempts()) {
    tried.push_back(
        {{"path", attempt.path}, {"reason", name(attempt.reason)}, {"message", attempt.message}});
  }
  Json counts = {{"native", 0}, {"adapted", 0}, {"missing", 0}};
  for (const EntryPoint& entry : status.entry_points()) {
    Json& count = counts[name(entry.state)];
    count = count.get<int>() + 1;
  }
  return {{"usable", status.usable()},
          {"reason", name(status.reason())},
          {"message", status.message()},
          {"driver", driver},
          {"tried", tried},
          {"entry_point_counts", counts}};
}

Json describe_libraries(Options options) {
  Json libraries;
  for (const Library library : {Library::nvml, Library::nvrtc, Library::nvjitlink}) {
    options.library = library;
    libraries[name(library)] = describe_status(init(0, options));
  }
  return libraries;
}

Json describe_devices() {
  int count = 0;
  cuDeviceGetCount(&count);
  Json devices = Json::array();
  for (int ordinal = 0; ordinal < count; ++ordinal) devices.push_back(describe_device(ordinal));
  return devices;
}

Json describe_entry_points(const Status& status, const std::string& filter) {
  const std::string wanted = lower_case(support::trim(filter));
  Json entries = Json::array();
  for (const EntryPoint& listed : full_catalog()) {
    // The suffix _v1 names the very symbol, where its plain name would mean a later variant.
    const bool unsuffixed = std::string_view(listed.name) == listed.symbol;
    const EntryPoint entry =
        status.entry_point(listed.symbol + std::string(unsuffixed ? "_v1" : ""));
    if (wanted != name(entry.state) && lower_case(entry.symbol).find(wanted) == std::string::npos) {
      continue;
    }
    entries.push_back({{"name", entry.name},
                       {"symbol", entry.symbol},
                       {"library", name(entry.library)},
                       {"since", entry.since},
                       {"adapted_since", entry.adapted_since},
                       {"state", name(entry.state)}});
  }
  return entries;
}

}  // namespace cudaload::info
