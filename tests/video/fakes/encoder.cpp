// The fake's two encoder functions.
#include <ffnvcodec/nvEncodeAPI.h>

#include <cstdint>
#include <cstdlib>

namespace {

std::uint32_t major_version() {
  const char* value = std::getenv("FAKE_ENCODE_MAJOR");
  return value != nullptr ? static_cast<std::uint32_t>(std::atoi(value)) : NVENCAPI_MAJOR_VERSION;
}

}  // namespace

NVENCSTATUS NvEncodeAPIGetMaxSupportedVersion(uint32_t* version) {
  *version = major_version() << 4U | NVENCAPI_MINOR_VERSION;
  return NV_ENC_SUCCESS;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
NVENCSTATUS NvEncodeAPICreateInstance(NV_ENCODE_API_FUNCTION_LIST* functions) {
  if (functions->version != NV_ENCODE_API_FUNCTION_LIST_VER ||
      major_version() < NVENCAPI_MAJOR_VERSION)
    return NV_ENC_ERR_INVALID_VERSION;
  functions->nvEncDestroyEncoder = [](void*) { return NV_ENC_ERR_INVALID_ENCODERDEVICE; };
  return NV_ENC_SUCCESS;
}
