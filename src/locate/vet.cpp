#include "locate/vet.hpp"

#include <cstdint>

#include "catalog/results.hpp"

namespace cudaload::locate {
namespace {

template <typename... Parameters>
auto function(void* library, const char* name) {
  return reinterpret_cast<int (*)(Parameters...)>(platform::find_function(library, name));
}

Verdict lacks(const std::string& name) {
  return {{CUDALOAD_REASON_NOT_A_DRIVER, "it does not export " + name}};
}

}  // namespace

// NVIDIA's stub answers CUDA_ERROR_STUB_LIBRARY, and older stubs anything; none writes a version.
Verdict vet_driver(void* library) {
  const auto get_version = function<int*>(library, "cuDriverGetVersion");
  if (get_version == nullptr) return lacks("cuDriverGetVersion");
  if (function<>(library, "cuInit") == nullptr) return lacks("cuInit");
  int version = 0;
  if (get_version(&version) != results::CUDA_SUCCESS || version <= 0) {
    return {{CUDALOAD_REASON_STUB_DRIVER, {}}};
  }
  return {{}, version, function<>(library, "cudaload_sim_marker") != nullptr};
}

Verdict vet_video_decode(void* library) {
  return function<>(library, "cuvidCreateDecoder") != nullptr ? Verdict{}
                                                              : lacks("cuvidCreateDecoder");
}

Verdict vet_video_encode(void* library) {
  const auto get_version = function<std::uint32_t*>(library, "NvEncodeAPIGetMaxSupportedVersion");
  if (get_version == nullptr) return lacks("NvEncodeAPIGetMaxSupportedVersion");
  std::uint32_t version = 0;
  if (get_version(&version) != 0 || version == 0) return {{CUDALOAD_REASON_STUB_DRIVER, {}}};
  return {};
}

}  // namespace cudaload::locate
