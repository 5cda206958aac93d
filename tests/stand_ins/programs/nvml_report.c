/* Prints what NVML says of each GPU that does not change from one moment to the next. */
#include <nvml.h>
#include <stdio.h>

#define SHOW(call, format, ...)                                  \
  do {                                                           \
    const nvmlReturn_t result = call;                            \
    printf("%s: %s", #call, nvmlErrorString(result));            \
    if (result == NVML_SUCCESS) printf(" " format, __VA_ARGS__); \
    printf("\n");                                                \
  } while (0)

static void show_device(nvmlDevice_t device) {
  char text[96];
  unsigned number = 0;
  int major = 0;
  int minor = 0;
  nvmlPciInfo_t pci;
  nvmlMemory_t memory;
  nvmlMemory_v2_t detailed = {nvmlMemory_v2, 0, 0, 0, 0};
  nvmlEnableState_t now;
  nvmlEnableState_t pending;
  nvmlUUID_t uuid = {nvmlUUID_v1, NVML_UUID_TYPE_ASCII, {{0}}};
  nvmlDevice_t found = NULL;
  SHOW(nvmlDeviceGetName(device, text, sizeof text), "%s", text);
  SHOW(nvmlDeviceGetUUID(device, uuid.value.str, sizeof uuid.value.str), "%s", uuid.value.str);
  SHOW(nvmlDeviceGetHandleByUUIDV(&uuid, &found), "%d", found == device);
  SHOW(nvmlDeviceGetVbiosVersion(device, text, sizeof text), "%s", text);
  SHOW(nvmlDeviceGetSerial(device, text, sizeof text), "%s", text);
  SHOW(nvmlDeviceGetPciInfo(device, &pci), "%s %x", pci.busId, pci.pciDeviceId);
  SHOW(nvmlDeviceGetMemoryInfo(device, &memory), "%llu", memory.total);
  SHOW(nvmlDeviceGetMemoryInfo_v2(device, &detailed), "%llu", detailed.total);
  SHOW(nvmlDeviceGetCudaComputeCapability(device, &major, &minor), "%d.%d", major, minor);
  SHOW(nvmlDeviceGetMaxClockInfo(device, NVML_CLOCK_SM, &number), "%u", number);
  SHOW(nvmlDeviceGetPowerManagementDefaultLimit(device, &number), "%u", number);
  SHOW(nvmlDeviceGetMemoryBusWidth(device, &number), "%u", number);
  SHOW(nvmlDeviceGetEccMode(device, &now, &pending), "%d %d", (int)now, (int)pending);
  SHOW(nvmlDeviceGetFanSpeed_v2(device, 99, &number), "%u", number);
  SHOW(nvmlDeviceGetName(device, text, 2), "%s", text);
}

int main(void) {
  char text[96];
  int version = 0;
  unsigned count = 0;
  SHOW(nvmlDeviceGetCount(&count), "%u", count);
  if (nvmlInit() != NVML_SUCCESS) return 1;
  SHOW(nvmlSystemGetDriverVersion(text, sizeof text), "%s", text);
  SHOW(nvmlSystemGetCudaDriverVersion_v2(&version), "%d", version);
  SHOW(nvmlDeviceGetCount(&count), "%u", count);
  for (unsigned index = 0; index < count; ++index) {
    nvmlDevice_t device = NULL;
    if (nvmlDeviceGetHandleByIndex(index, &device) != NVML_SUCCESS) return 1;
    show_device(device);
  }
  return nvmlShutdown() != NVML_SUCCESS;
}
