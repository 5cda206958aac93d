// Between NVML's devices and CUDA's, by UUID.
#include <cudaload/cudaload.h>

#include <array>

#include "catalogs/other_results.hpp"
#include "catalogs/results.hpp"
#include "libraries/generated/cuda.hpp"
#include "libraries/generated/nvml.hpp"
#include "loader/load.hpp"
#include "support/uuid.hpp"

using namespace cudaload;
using namespace catalogs;

namespace {

// A MIG instance has a UUID of its own only through the second variant.
int uuid_of(int device, support::Uuid& uuid) {
  const dispatch::Table& driver = loader::acquire(libraries::cuda::library).table;
  const auto get =
      driver.serves(cuda::cuDeviceGetUuid_v2) ? cuda::cuDeviceGetUuid_v2 : cuda::cuDeviceGetUuid;
  const int result = driver.serves(get) ? driver[get](&uuid, device) : CUDA_ERROR_NOT_INITIALIZED;
  if (result == CUDA_SUCCESS) return NVML_SUCCESS;
  return result == CUDA_ERROR_NOT_INITIALIZED ? NVML_ERROR_UNINITIALIZED : NVML_ERROR_NOT_FOUND;
}

}  // namespace

extern "C" CUDALOAD_API int cudaload_nvml_device(int cuda_device, void* device) {
  support::Uuid uuid{};
  if (const int result = uuid_of(cuda_device, uuid); result != NVML_SUCCESS) return result;
  return support::find_by_uuid(uuid, NVML_ERROR_NOT_FOUND, [device](const char* text) {
    return libraries::nvml::slots.as_program(nvml::nvmlDeviceGetHandleByUUID)(text, device);
  });
}

extern "C" CUDALOAD_API int cudaload_cuda_device(void* device, int* cuda_device) {
  if (cuda_device == nullptr) return NVML_ERROR_INVALID_ARGUMENT;
  std::array<char, 96> text{};
  int result =
      libraries::nvml::slots.as_program(nvml::nvmlDeviceGetUUID)(device, text.data(), text.size());
  support::Uuid uuid{};
  for (int ordinal = 0; result == NVML_SUCCESS; ++ordinal) {
    result = uuid_of(ordinal, uuid);
    // Past the prefix, which is "GPU" or "MIG".
    if (result == NVML_SUCCESS &&
        std::string_view(text.data() + 3) == support::uuid_text("GPU", uuid).data() + 3) {
      *cuda_device = ordinal;
      break;
    }
  }
  return result;
}
