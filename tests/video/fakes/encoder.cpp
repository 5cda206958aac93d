// The fake's two encoder functions.
#include <ffnvcodec/nvEncodeAPI.h>

NVENCSTATUS NvEncodeAPIGetMaxSupportedVersion(uint32_t* version) {
  *version = NVENCAPI_MAJOR_VERSION << 4U | NVENCAPI_MINOR_VERSION;
  return NV_ENC_SUCCESS;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
NVENCSTATUS NvEncodeAPICreateInstance(NV_ENCODE_API_FUNCTION_LIST* functions) {
  if (functions->version != NV_ENCODE_API_FUNCTION_LIST_VER) return NV_ENC_ERR_INVALID_VERSION;
  functions->nvEncDestroyEncoder = [](void*) { return NV_ENC_ERR_INVALID_ENCODERDEVICE; };
  return NV_ENC_SUCCESS;
}
