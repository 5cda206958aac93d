#include <string_view>

#include "layers/adapters/adapter.hpp"

namespace cudaload::layers::adapters {
namespace {

int create_v3(void** context, void* /*affinities*/, int count, unsigned flags, int device) {
  if (count < 0) return CUDA_ERROR_INVALID_VALUE;
  if (count > 0) return refuse(cuCtxCreate_v3, "execution affinity");
  return served[cuCtxCreate_v2](context, flags, device);
}

int create_v4(void** context, const ContextParameters* parameters, unsigned flags, int device) {
  if (parameters != nullptr && parameters->cig != nullptr) {
    return refuse(cuCtxCreate_v4, "a context in graphics (CIG) mode");
  }
  if (parameters == nullptr || parameters->affinity_count == 0) {
    return served[cuCtxCreate_v2](context, flags, device);
  }
  return served[cuCtxCreate_v3](context, parameters->affinities, parameters->affinity_count, flags,
                                device);
}

// Runs a call with a context current. Null means the one that is current already.
template <typename Call>
int in_context(void* context, Call call) {
  if (context == nullptr) return call();
  if (const int pushed = served[cuCtxPushCurrent_v2](context)) return pushed;
  const int result = call();
  const int popped = served[cuCtxPopCurrent_v2](&context);
  return result != CUDA_SUCCESS ? result : popped;
}

int get_device_v2(int* device, void* context) {
  return in_context(context, [&] { return served[cuCtxGetDevice](device); });
}

int synchronize_v2(void* context) {
  return in_context(context, [] { return served[cuCtxSynchronize](); });
}

// For a MIG instance the first variant gives the whole GPU's UUID, which is another answer.
int get_uuid_v2(void* uuid, int device) {
  std::array<char, 256> name{};
  if (const int result = served[cuDeviceGetName](name.data(), name.size() - 1, device))
    return result;
  if (std::string_view(name.data()).find(" MIG ") != std::string_view::npos) {
    return refuse(cuDeviceGetUuid_v2, "the UUID of a MIG instance");
  }
  return served[cuDeviceGetUuid](uuid, device);
}

}  // namespace

void for_each_context_adapter(const AdapterVisitor& visit) {
  CUDALOAD_ADAPT(cuCtxCreate_v3, cuCtxCreate_v2, create_v3);
  CUDALOAD_ADAPT(cuCtxCreate_v4, cuCtxCreate_v2, create_v4);
  CUDALOAD_ADAPT(cuCtxGetDevice_v2, cuCtxGetDevice, get_device_v2);
  CUDALOAD_ADAPT(cuCtxSynchronize_v2, cuCtxSynchronize, synchronize_v2);
  CUDALOAD_ADAPT(cuDeviceGetUuid_v2, cuDeviceGetUuid, get_uuid_v2);
}

}  // namespace cudaload::layers::adapters
