#include "locate/vet.hpp"

#include <array>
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

// The Video Codec SDK's stub returns whatever is in a register, and writes nothing. The parser is
// the one object that the real library makes without calling cuInit.
Verdict vet_video_decode(void* library) {
  const auto create = function<void**, void*>(library, "cuvidCreateVideoParser");
  const auto destroy = function<void*>(library, "cuvidDestroyVideoParser");
  if (function<>(library, "cuvidCreateDecoder") == nullptr) return lacks("cuvidCreateDecoder");
  if (create == nullptr) return lacks("cuvidCreateVideoParser");
  if (destroy == nullptr) return lacks("cuvidDestroyVideoParser");

  // CUVIDPARSERPARAMS begins with the codec and the number of surfaces; the rest may be zero.
  constexpr std::uint32_t h264 = 4;
  alignas(void*) std::array<std::uint32_t, 64> parameters = {h264, 1};
  void* parser = nullptr;
  if (create(&parser, parameters.data()) != results::CUDA_SUCCESS || parser == nullptr) {
    return {{CUDALOAD_REASON_STUB_DRIVER, {}}};
  }
  destroy(parser);
  return {};
}

Verdict vet_video_encode(void* library) {
  const auto get_version = function<std::uint32_t*>(library, "NvEncodeAPIGetMaxSupportedVersion");
  if (get_version == nullptr) return lacks("NvEncodeAPIGetMaxSupportedVersion");
  std::uint32_t version = 0;
  if (get_version(&version) != 0 || version == 0) return {{CUDALOAD_REASON_STUB_DRIVER, {}}};
  return {};
}

}  // namespace cudaload::locate
