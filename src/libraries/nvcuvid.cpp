// libnvcuvid: video decoding.
#include "libraries/generated/nvcuvid.hpp"

#include <array>

#include "catalogs/results.hpp"
#include "libraries/generated/cuda.hpp"
#include "report/search_report.hpp"

namespace cudaload::libraries::nvcuvid {
namespace {

using namespace catalogs;
using namespace catalogs::nvcuvid;

// The Video Codec SDK's stub returns whatever is in a register, and writes nothing. The parser is
// the one object that the real library makes without calling cuInit.
locate::Verdict vet(const locate::Exports& decoder) {
  // CUVIDPARSERPARAMS begins with the codec and the number of surfaces; the rest may be zero.
  constexpr U32 h264 = 4;
  alignas(void*) std::array<U32, 64> parameters = {h264, 1};
  void* parser = nullptr;
  if (decoder[cuvidCreateVideoParser](&parser, parameters.data()) != CUDA_SUCCESS ||
      parser == nullptr) {
    return locate::stub_verdict();
  }
  decoder[cuvidDestroyVideoParser](parser);
  return {};
}

int failed_state(Ptr /*source*/) { return -1; }  // cudaVideoState_Error

dispatch::Function stand_in(Slot slot, bool /*is_absent*/) {
  if (slot != cuvidGetVideoSourceState) return nullptr;
  return dispatch::as_entry(cuvidGetVideoSourceState, failed_state);
}

constexpr std::array<Slot, 3> vital = {cuvidCreateDecoder, cuvidCreateVideoParser,
                                       cuvidDestroyVideoParser};

constexpr loader::Description description = [] {
  loader::Description it;
  it.slots = &slots;
  it.file = platform::file_name("libnvcuvid.so.1", "nvcuvid.dll");
  it.homes = platform::driver_folders;
  it.needs = &libraries::cuda::library;
  it.traits = {&catalog, vital, vet, locate::Kernel::same_or_older, "libnvidia-pkcs11.so."};
  it.absent_code = CUDA_ERROR_NOT_INITIALIZED;
  it.missing_code = CUDA_ERROR_NOT_SUPPORTED;
  it.stand_in = stand_in;
  it.absent_reason = CUDALOAD_REASON_NO_VIDEO_LIBRARY;
  it.advice = report::explain_no_video;
  return it;
}();

}  // namespace

loader::Library library{description};

}  // namespace cudaload::libraries::nvcuvid
