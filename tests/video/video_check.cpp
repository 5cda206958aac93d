// Compiling this file is the test: our prototypes, catalog rows and copies of types, against
// ffnvcodec's headers.
#define __CUVID_INTERNAL  // NOLINT(bugprone-reserved-identifier): adds the 32-bit functions.
#include <cudaload/nvcuvid.h>
#include <ffnvcodec/nvEncodeAPI.h>

#include <cudaload/video/detail/sequence.hpp>

#include "catalogs/abi.hpp"
#include "support/same_abi.hpp"

using namespace cudaload::catalogs;
using namespace cudaload::video;

namespace {

using test::same_abi;
static_assert(!same_abi<int (*)(Ptr, U32), tcuvidUnmapVideoFrame64*>);

// Our header gives the plain names to the functions with 64-bit addresses, as the SDK's does.
static_assert(std::is_same_v<decltype(cuvidMapVideoFrame), tcuvidMapVideoFrame64>);
static_assert(std::is_same_v<decltype(cuvidUnmapVideoFrame), tcuvidUnmapVideoFrame64>);
#undef cuvidMapVideoFrame
#undef cuvidUnmapVideoFrame
extern "C" tcuvidMapVideoFrame cuvidMapVideoFrame;
extern "C" tcuvidUnmapVideoFrame cuvidUnmapVideoFrame;

#define CUDALOAD_ENTRY(symbol, base, since, stream, where, result, parameters, ...) \
  static_assert(same_abi<result(*) parameters, t##symbol*>, #symbol);               \
  static_assert(std::is_same_v<decltype(symbol), t##symbol>, #symbol);
#include "catalogs/generated/nvcuvid.inc"
#undef CUDALOAD_ENTRY
#define CUDALOAD_ENTRY(symbol, base, since, stream, where, result, parameters, ...) \
  static_assert(same_abi<result(*) parameters, decltype(&symbol)>, #symbol);
#include "catalogs/generated/nvenc.inc"

using Caps = detail::RawCapabilities;
static_assert(sizeof(Caps) == sizeof(CUVIDDECODECAPS));
#define SAME_CAPS(ours, theirs)                                              \
  static_assert(offsetof(Caps, ours) == offsetof(CUVIDDECODECAPS, theirs) && \
                sizeof(Caps::ours) == sizeof(CUVIDDECODECAPS::theirs))
SAME_CAPS(codec, eCodecType);
SAME_CAPS(chroma, eChromaFormat);
SAME_CAPS(extra_bits, nBitDepthMinus8);
SAME_CAPS(supported, bIsSupported);
SAME_CAPS(engines, nNumNVDECs);
SAME_CAPS(output_formats, nOutputFormatMask);
SAME_CAPS(max_width, nMaxWidth);
SAME_CAPS(max_height, nMaxHeight);
SAME_CAPS(max_macroblocks, nMaxMBCount);
SAME_CAPS(min_width, nMinWidth);
SAME_CAPS(min_height, nMinHeight);

#define SAME_VALUE(ours, theirs) static_assert(static_cast<int>(ours) == static_cast<int>(theirs))
SAME_VALUE(Codec::mpeg1, cudaVideoCodec_MPEG1);
SAME_VALUE(Codec::mpeg2, cudaVideoCodec_MPEG2);
SAME_VALUE(Codec::mpeg4, cudaVideoCodec_MPEG4);
SAME_VALUE(Codec::vc1, cudaVideoCodec_VC1);
SAME_VALUE(Codec::h264, cudaVideoCodec_H264);
SAME_VALUE(Codec::jpeg, cudaVideoCodec_JPEG);
SAME_VALUE(Codec::h264_svc, cudaVideoCodec_H264_SVC);
SAME_VALUE(Codec::h264_mvc, cudaVideoCodec_H264_MVC);
SAME_VALUE(Codec::hevc, cudaVideoCodec_HEVC);
SAME_VALUE(Codec::vp8, cudaVideoCodec_VP8);
SAME_VALUE(Codec::vp9, cudaVideoCodec_VP9);
SAME_VALUE(Codec::av1, cudaVideoCodec_AV1);
SAME_VALUE(Chroma::monochrome, cudaVideoChromaFormat_Monochrome);
SAME_VALUE(Chroma::yuv420, cudaVideoChromaFormat_420);
SAME_VALUE(Chroma::yuv422, cudaVideoChromaFormat_422);
SAME_VALUE(Chroma::yuv444, cudaVideoChromaFormat_444);

static_assert(offsetof(CUVIDAV1PICPARAMS, decodePicIdx) == detail::av1_surface_word * 4);

// What the loader's test for a stub relies on.
static_assert(offsetof(CUVIDPARSERPARAMS, CodecType) == 0 && cudaVideoCodec_H264 == 4);
static_assert(offsetof(CUVIDPARSERPARAMS, ulMaxNumDecodeSurfaces) == 4);
static_assert(sizeof(CUVIDPARSERPARAMS) <= 256);

}  // namespace
