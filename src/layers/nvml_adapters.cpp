#include "layers/nvml_adapters.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <new>
#include <vector>

#include "catalogs/generated/nvml.hpp"
#include "catalogs/nvml_types.hpp"
#include "catalogs/other_results.hpp"
#include "locate/release.hpp"
#include "support/uuid.hpp"

namespace cudaload::layers {
namespace {

using namespace catalogs;
using namespace catalogs::nvml;

Table own_nvml;

Process as_process(const WideProcess& wide) { return wide.process; }

Process as_process(const FirstProcess& first) {
  constexpr U32 no_instance = 0xffffffff;
  return {first.pid, first.bytes, no_instance, no_instance};
}

// The library writes into a list of its own layout, which is as long as the caller's.
template <const auto& entry, typename Written>
int list_processes(Ptr device, U32* count, Process* processes) {
  constexpr U32 most = U32{1} << 22U;  // Linux has no more process ids.
  if (count == nullptr || processes == nullptr) return own_nvml[entry](device, count, nullptr);
  try {
    const U32 room = std::min(*count, most);
    std::vector<Written> written(room + 1);
    U32 found = room;
    const int result = own_nvml[entry](device, &found, written.data());
    *count = found;
    for (U32 i = 0; result == NVML_SUCCESS && i < std::min(found, room); ++i)
      processes[i] = as_process(written[i]);
    return result;
  } catch (const std::bad_alloc&) {
    return NVML_ERROR_MEMORY;
  }
}

// The older function counts what the driver reserves as used.
int memory_by_first(Ptr device, Memory* memory) {
  if (memory == nullptr) return NVML_ERROR_INVALID_ARGUMENT;
  if (memory->version != version_of<Memory>(2)) return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
  FirstMemory first{};
  const int result = own_nvml[nvmlDeviceGetMemoryInfo](device, &first);
  if (result == NVML_SUCCESS) *memory = {memory->version, first.total, 0, first.free, first.used};
  return result;
}

int temperature_by_sensor(Ptr device, Temperature* query) {
  if (query == nullptr) return NVML_ERROR_INVALID_ARGUMENT;
  if (query->version != version_of<Temperature>(1)) return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
  return own_nvml[nvmlDeviceGetTemperature](device, query->sensor, &query->degrees);
}

int device_by_uuid_text(const UuidQuery* query, Ptr device) {
  if (query == nullptr) return NVML_ERROR_INVALID_ARGUMENT;
  if (query->version != version_of<UuidQuery>(1)) return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
  const auto find = own_nvml[nvmlDeviceGetHandleByUUID];
  if (query->type == UuidQuery::as_text &&
      std::memchr(query->value.data(), 0, query->value.size()) != nullptr)
    return find(query->value.data(), device);
  if (query->type != UuidQuery::as_bytes) return NVML_ERROR_INVALID_ARGUMENT;
  support::Uuid uuid{};
  std::memcpy(uuid.data(), query->value.data(), uuid.size());
  return support::find_by_uuid(uuid, NVML_ERROR_NOT_FOUND,
                               [&](const char* text) { return find(text, device); });
}

struct NvmlAdapter {
  Slot slot;
  Slot needs;
  Function function;  ///< Null where the older function takes the same arguments.
};
using Visitor = std::function<void(const NvmlAdapter&)>;

template <const auto& first, const auto& second, const auto& third>
struct ProcessLists {
  static void adapt(const Visitor& visit) {
    const Function by_first = dispatch::as_entry(second, list_processes<first, FirstProcess>);
    visit({third, second, nullptr});
    visit({third, first, by_first});
    visit({second, first, by_first});
  }
  static void narrow(Table& table) {
    if (table.serves(third))
      table.set(third, dispatch::as_entry(third, list_processes<third, WideProcess>),
                CUDALOAD_STATE_ADAPTED);
  }
};

using Compute =
    ProcessLists<nvmlDeviceGetComputeRunningProcesses, nvmlDeviceGetComputeRunningProcesses_v2,
                 nvmlDeviceGetComputeRunningProcesses_v3>;
using Graphics =
    ProcessLists<nvmlDeviceGetGraphicsRunningProcesses, nvmlDeviceGetGraphicsRunningProcesses_v2,
                 nvmlDeviceGetGraphicsRunningProcesses_v3>;
using Mps = ProcessLists<nvmlDeviceGetMPSComputeRunningProcesses,
                         nvmlDeviceGetMPSComputeRunningProcesses_v2,
                         nvmlDeviceGetMPSComputeRunningProcesses_v3>;

// In order of preference.
void for_each_nvml_adapter(const Visitor& visit) {
  using dispatch::as_entry;
  Compute::adapt(visit);
  Graphics::adapt(visit);
  Mps::adapt(visit);
  visit({nvmlDeviceGetMemoryInfo_v2, nvmlDeviceGetMemoryInfo,
         as_entry(nvmlDeviceGetMemoryInfo_v2, memory_by_first)});
  visit({nvmlDeviceGetTemperatureV, nvmlDeviceGetTemperature,
         as_entry(nvmlDeviceGetTemperatureV, temperature_by_sensor)});
  visit({nvmlDeviceGetHandleByUUIDV, nvmlDeviceGetHandleByUUID,
         as_entry(nvmlDeviceGetHandleByUUIDV, device_by_uuid_text)});
  visit(
      {nvmlDeviceGetCurrentClocksEventReasons, nvmlDeviceGetCurrentClocksThrottleReasons, nullptr});
  visit({nvmlDeviceGetSupportedClocksEventReasons, nvmlDeviceGetSupportedClocksThrottleReasons,
         nullptr});
  visit({nvmlDeviceGetDriverModel_v2, nvmlDeviceGetDriverModel, nullptr});
  visit({nvmlSystemGetCudaDriverVersion_v2, nvmlSystemGetCudaDriverVersion, nullptr});
}

// Where the release is not known, as on Windows, the exports tell: confidential computing came with
// the wide structure, and the list of details took its place.
bool writes_wide_processes(const Table& table, const Loaded& nvml) {
  if (*nvml.release != '\0') {
    return locate::compare_releases(nvml.release, "535.0") > 0 &&
           locate::compare_releases(nvml.release, "535.87") < 0;
  }
  const auto is_exported = [&](Slot slot) { return table.serves(slot) || nvml.hidden[slot]; };
  return table.serves(nvmlDeviceGetConfComputeMemSizeInfo) &&
         !is_exported(nvmlDeviceGetRunningProcessDetailList);
}

}  // namespace

Table nvml_adapters(const Table& below, const Loaded& nvml) {
  own_nvml = below;
  Table above = below.copy();
  if (writes_wide_processes(below, nvml)) {
    Compute::narrow(above);
    Graphics::narrow(above);
    Mps::narrow(above);
  }
  for_each_nvml_adapter([&](const NvmlAdapter& adapter) {
    if (above.serves(adapter.slot) || !below.serves(adapter.needs) || nvml.withholds(adapter.slot))
      return;
    above.set(adapter.slot,
              adapter.function != nullptr ? adapter.function : below.function(adapter.needs),
              CUDALOAD_STATE_ADAPTED);
  });
  return above;
}

int nvml_adapted_since(Slot slot) {
  int since = nvml::catalog.rows[slot].since;
  for_each_nvml_adapter([&](const NvmlAdapter& adapter) {
    if (adapter.slot == slot) since = std::min<int>(since, nvml::catalog.rows[adapter.needs].since);
  });
  return since;
}

}  // namespace cudaload::layers
