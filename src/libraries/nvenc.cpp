// libnvidia-encode: video encoding.
#include "libraries/generated/nvenc.hpp"

#include <array>

#include "layers/encode_version.hpp"
#include "libraries/generated/cuda.hpp"
#include "report/search_report.hpp"

namespace cudaload::libraries::nvenc {
namespace {

using namespace catalogs;
using namespace catalogs::nvenc;

// The lowest four bits are the minor version.
locate::Verdict vet(const locate::Exports& encoder) {
  U32 version = 0;
  if (encoder[NvEncodeAPIGetMaxSupportedVersion](&version) != 0 || version == 0) {
    return locate::stub_verdict();
  }
  return {{}, static_cast<int>((version >> 4U) * 1000 + (version & 0xfU) * 10)};
}

constexpr std::array<Slot, 1> vital = {NvEncodeAPIGetMaxSupportedVersion};
constexpr std::array<layers::Layer, 1> chain = {layers::encode_version};

constexpr loader::Description description = [] {
  loader::Description it;
  it.slots = &slots;
  it.file = platform::file_name("libnvidia-encode.so.1", "nvEncodeAPI64.dll");
  it.homes = platform::driver_folders;
  it.needs = &libraries::cuda::library;
  it.traits = {&catalog, vital, vet, locate::Kernel::same_or_older};
  it.absent_code = 1;    // NV_ENC_ERR_NO_ENCODE_DEVICE
  it.missing_code = 22;  // NV_ENC_ERR_UNIMPLEMENTED
  it.layers = chain;
  it.interface_name = "NVENC API";
  it.absent_reason = CUDALOAD_REASON_NO_VIDEO_LIBRARY;
  it.advice = report::explain_no_video;
  return it;
}();

}  // namespace

loader::Library library{description};

}  // namespace cudaload::libraries::nvenc
