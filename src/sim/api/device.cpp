// Initialization, error texts and what a device says of itself.
#include <cstdio>

#include "catalogs/results.hpp"
#include "sim/api/define.hpp"
#include "sim/model/devices.hpp"

namespace cudaload::sim::api {
namespace {

void put_text(Call& call, char* out, int capacity, const std::string& text) {
  call.require(out != nullptr && capacity > 0, "there is no room for the text.");
  std::snprintf(out, static_cast<std::size_t>(capacity), "%s", text.c_str());
}

void put_description(Call& call, const char** out, const char* description) {
  call.at(out) = description;
  if (description == nullptr) call.result = CUDA_ERROR_INVALID_VALUE;
}

}  // namespace

CUDALOAD_MODEL(cuInit, Call& call, unsigned flags) {
  State& state = call.state;
  call.require_flags(flags, 0);
  if (!state.bad_setting.empty()) {
    call.violation(CUDA_ERROR_INVALID_VALUE, CUDALOAD_SIM_BAD_SETTING, state.bad_setting);
  }
  if (state.devices.empty()) throw Failure{CUDA_ERROR_NO_DEVICE};
  state.initialized = true;
}

CUDALOAD_MODEL(cuDriverGetVersion, Call& call, int* version) {
  call.at(version) = call.state.version;
  call.state.version_is_fixed = true;
}

CUDALOAD_MODEL(cuGetErrorName, Call& call, int code, const char** name) {
  put_description(call, name, catalogs::result_name(code));
}

CUDALOAD_MODEL(cuGetErrorString, Call& call, int code, const char** text) {
  put_description(call, text, catalogs::result_text(code));
}

CUDALOAD_MODEL(cuDeviceGetCount, Call& call, int* count) {
  call.at(count) = static_cast<int>(call.state.devices.size());
}

CUDALOAD_MODEL(cuDeviceGet, Call& call, CUdevice* device, int ordinal) {
  call.at(device) = call.device(ordinal)->ordinal;
}

CUDALOAD_MODEL(cuDeviceGetName, Call& call, char* name, int capacity, CUdevice device) {
  put_text(call, name, capacity, call.device(device)->name);
}

CUDALOAD_MODEL(cuDeviceGetUuid, Call& call, CUuuid* uuid, CUdevice device) {
  put_bytes(&call.at(uuid), call.device(device)->uuid);
}

CUDALOAD_MODEL(cuDeviceGetUuid_v2, Call& call, CUuuid* uuid, CUdevice device) {
  model_cuDeviceGetUuid(call, uuid, device);
}

CUDALOAD_MODEL(cuDeviceTotalMem_v2, Call& call, std::size_t* bytes, CUdevice device) {
  call.at(bytes) = call.device(device)->capacity;
}

CUDALOAD_MODEL(cuDeviceGetAttribute, Call& call, int* value, int attribute, CUdevice device) {
  const Device& own = *call.device(device);
  if ((attribute <= 0 || attribute > last_attribute) && own.attributes.count(attribute) == 0) {
    throw Failure{CUDA_ERROR_INVALID_VALUE};
  }
  call.at(value) = own.attribute(attribute);
}

CUDALOAD_MODEL(cuDeviceComputeCapability, Call& call, int* major, int* minor, CUdevice device) {
  model_cuDeviceGetAttribute(call, major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  model_cuDeviceGetAttribute(call, minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
}

CUDALOAD_MODEL(cuDeviceGetPCIBusId, Call& call, char* text, int capacity, CUdevice device) {
  const auto [domain, bus, slot] = pci_address(*call.device(device));
  const std::string id = compose("{:04X}:{:02X}:{:02X}.0", static_cast<unsigned>(domain),
                                 static_cast<unsigned>(bus), static_cast<unsigned>(slot));
  call.require(capacity > static_cast<int>(id.size()), "the id does not fit.");
  put_text(call, text, capacity, id);
}

CUDALOAD_MODEL(cuDeviceGetByPCIBusId, Call& call, CUdevice* device, const char* text) {
  const auto address = parse_pci_address(&call.at(text));
  if (!address) throw Failure{CUDA_ERROR_INVALID_VALUE};
  for (const auto& each : call.state.devices) {
    if (pci_address(*each) != *address) continue;
    call.at(device) = each->ordinal;
    return;
  }
  call.result = CUDA_ERROR_INVALID_DEVICE;
}

}  // namespace cudaload::sim::api
