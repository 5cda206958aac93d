// NVML for the simulated devices: which there are, and their memory.
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string_view>

#include "catalogs/nvml_types.hpp"
#include "catalogs/other_results.hpp"
#include "sim/api/export.hpp"
#include "sim/api/nvml_facts.hpp"
#include "support/strings.hpp"

namespace cudaload::sim::api {
namespace {

using namespace catalogs;
using namespace catalogs::nvml;

// A handle is its device's index, and one more.
using Handle = std::uintptr_t;
constexpr unsigned no_device = ~0U;

std::atomic<int> sessions{0};

// Makes the checks that all functions share, and then lets `answer` write to `out`.
template <typename Out, typename Answer>
int ask(unsigned device, Out* out, Answer answer) {
  MachineFacts facts;
  if (sessions <= 0) return NVML_ERROR_UNINITIALIZED;
  if (!enter_machine_facts(device, facts)) return NVML_ERROR_MEMORY;
  if (out == nullptr) return NVML_ERROR_INVALID_ARGUMENT;
  return answer(facts);
}

template <typename Out, typename Answer>
int ask_device(Handle handle, Out* out, Answer answer) {
  return ask(static_cast<unsigned>(handle - 1), out, [&](const MachineFacts& facts) {
    return handle - 1 < facts.devices ? answer(facts) : NVML_ERROR_INVALID_ARGUMENT;
  });
}

template <typename Value>
int put(Value* out, const Value& value) {
  *out = value;
  return NVML_SUCCESS;
}

int put_text(char* out, unsigned capacity, std::string_view text) {
  if (text.size() >= capacity) return NVML_ERROR_INSUFFICIENT_SIZE;
  out[text.copy(out, text.size())] = '\0';
  return NVML_SUCCESS;
}

Pci pci_of(const MachineFacts& facts) {
  constexpr U32 nvidia = 0x10de;
  const auto [domain, bus, slot] = facts.pci;
  Pci pci{
      {}, static_cast<U32>(domain), static_cast<U32>(bus), static_cast<U32>(slot), nvidia, nvidia,
      {}};
  std::snprintf(pci.short_id.data(), pci.short_id.size(), "%04X:%02X:%02X.0", pci.domain & 0xffffU,
                pci.bus & 0xffU, pci.device & 0xffU);
  std::snprintf(pci.id.data(), pci.id.size(), "%08X:%02X:%02X.0", pci.domain, pci.bus, pci.device);
  return pci;
}

template <typename Matches>
int find_device(const char* text, Handle* out, Matches matches) {
  return ask(no_device, out, [&](MachineFacts facts) {
    if (text == nullptr) return NVML_ERROR_INVALID_ARGUMENT;
    for (unsigned index = 0; enter_machine_facts(index, facts) && index < facts.devices; ++index) {
      if (matches(facts)) return put(out, Handle{index} + 1);
    }
    return NVML_ERROR_NOT_FOUND;
  });
}

int start_session(unsigned flags) {
  constexpr unsigned allow_no_devices = 1;
  MachineFacts facts;
  if (!enter_machine_facts(no_device, facts)) return NVML_ERROR_MEMORY;
  if (facts.has_bad_setting) return NVML_ERROR_INVALID_ARGUMENT;
  if (facts.devices == 0 && (flags & allow_no_devices) == 0) return NVML_ERROR_DRIVER_NOT_LOADED;
  ++sessions;
  return NVML_SUCCESS;
}

int put_release(char* text, unsigned capacity) {
  return ask(no_device, text,
             [&](const MachineFacts&) { return put_text(text, capacity, "simulated"); });
}

int put_count(unsigned* count) {
  return ask(no_device, count,
             [&](const MachineFacts& facts) { return put(count, facts.devices); });
}

int put_handle(unsigned index, Handle* device) {
  const Handle handle = Handle{index} + 1;
  return ask_device(handle, device, [&](const MachineFacts&) { return put(device, handle); });
}

int find_by_pci(const char* id, Handle* device) {
  return find_device(id, device, [&](const MachineFacts& facts) {
    const Pci pci = pci_of(facts);
    return support::same_in_any_case(id, pci.id.data()) ||
           support::same_in_any_case(id, pci.short_id.data());
  });
}

// The older variants' structure ends before the long id.
int put_pci(Handle device, void* out, std::size_t bytes) {
  return ask_device(device, out, [&](const MachineFacts& facts) {
    const Pci pci = pci_of(facts);
    std::memcpy(out, &pci, bytes);
    return NVML_SUCCESS;
  });
}

}  // namespace

// None of these calls another: a stand-in that exports the same name would get that call.
// NOLINTBEGIN(readability-identifier-naming)
CUDALOAD_SIM_EXPORT int nvmlInitWithFlags(unsigned flags) { return start_session(flags); }

CUDALOAD_SIM_EXPORT int nvmlInit() { return start_session(0); }
CUDALOAD_SIM_EXPORT int nvmlInit_v2() { return start_session(0); }

CUDALOAD_SIM_EXPORT int nvmlShutdown() {
  for (int open = sessions; open > 0;) {
    if (sessions.compare_exchange_weak(open, open - 1)) return NVML_SUCCESS;
  }
  return NVML_ERROR_UNINITIALIZED;
}

CUDALOAD_SIM_EXPORT const char* nvmlErrorString(int result) {
  const char* name = nvml_result_name(result);
  return name != nullptr ? name : "an unknown error";
}

CUDALOAD_SIM_EXPORT int nvmlSystemGetDriverVersion(char* text, unsigned capacity) {
  return put_release(text, capacity);
}

CUDALOAD_SIM_EXPORT int nvmlSystemGetNVMLVersion(char* text, unsigned capacity) {
  return put_release(text, capacity);
}

CUDALOAD_SIM_EXPORT int nvmlSystemGetCudaDriverVersion(int* version) {
  return ask(no_device, version,
             [&](const MachineFacts& facts) { return put(version, facts.version); });
}

CUDALOAD_SIM_EXPORT int nvmlDeviceGetCount(unsigned* count) { return put_count(count); }
CUDALOAD_SIM_EXPORT int nvmlDeviceGetCount_v2(unsigned* count) { return put_count(count); }

CUDALOAD_SIM_EXPORT int nvmlDeviceGetHandleByIndex(unsigned index, Handle* device) {
  return put_handle(index, device);
}
CUDALOAD_SIM_EXPORT int nvmlDeviceGetHandleByIndex_v2(unsigned index, Handle* device) {
  return put_handle(index, device);
}

CUDALOAD_SIM_EXPORT int nvmlDeviceGetHandleByUUID(const char* uuid, Handle* device) {
  return find_device(uuid, device, [&](const MachineFacts& facts) {
    return support::same_in_any_case(uuid, support::uuid_text("GPU", facts.uuid).data());
  });
}

CUDALOAD_SIM_EXPORT int nvmlDeviceGetHandleByPciBusId(const char* id, Handle* device) {
  return find_by_pci(id, device);
}
CUDALOAD_SIM_EXPORT int nvmlDeviceGetHandleByPciBusId_v2(const char* id, Handle* device) {
  return find_by_pci(id, device);
}

CUDALOAD_SIM_EXPORT int nvmlDeviceGetIndex(Handle device, unsigned* index) {
  return ask_device(device, index, [&](const MachineFacts&) {
    return put(index, static_cast<unsigned>(device - 1));
  });
}

CUDALOAD_SIM_EXPORT int nvmlDeviceGetName(Handle device, char* name, unsigned capacity) {
  return ask_device(device, name, [&](const MachineFacts& facts) {
    return put_text(name, capacity, facts.name.data());
  });
}

CUDALOAD_SIM_EXPORT int nvmlDeviceGetUUID(Handle device, char* uuid, unsigned capacity) {
  return ask_device(device, uuid, [&](const MachineFacts& facts) {
    return put_text(uuid, capacity, support::uuid_text("GPU", facts.uuid).data());
  });
}

CUDALOAD_SIM_EXPORT int nvmlDeviceGetPciInfo(Handle device, void* pci) {
  return put_pci(device, pci, offsetof(Pci, id));
}
CUDALOAD_SIM_EXPORT int nvmlDeviceGetPciInfo_v2(Handle device, void* pci) {
  return put_pci(device, pci, offsetof(Pci, id));
}
CUDALOAD_SIM_EXPORT int nvmlDeviceGetPciInfo_v3(Handle device, void* pci) {
  return put_pci(device, pci, sizeof(Pci));
}

CUDALOAD_SIM_EXPORT int nvmlDeviceGetMemoryInfo(Handle device, FirstMemory* memory) {
  return ask_device(device, memory, [&](const MachineFacts& facts) {
    return put(memory, {facts.capacity, facts.capacity - facts.used, facts.used});
  });
}

CUDALOAD_SIM_EXPORT int nvmlDeviceGetCudaComputeCapability(Handle device, int* major, int* minor) {
  return ask_device(device, major, [&](const MachineFacts& facts) {
    if (minor == nullptr) return NVML_ERROR_INVALID_ARGUMENT;
    *minor = facts.minor;
    return put(major, facts.major);
  });
}
// NOLINTEND(readability-identifier-naming)

}  // namespace cudaload::sim::api
