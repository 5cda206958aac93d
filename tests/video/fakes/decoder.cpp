// The fake's decoder and context lock. It decodes 8-bit 4:2:0 H.264, and HEVC up to 10-bit 4:4:4.
#include <cudaload/nvcuvid.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "video/fakes/objects.hpp"

namespace {

struct Picture {
  unsigned number = 0;
  int status = cuvidDecodeStatus_Invalid;
};

struct Decoder {
  CUVIDDECODECREATEINFO info{};
  std::map<int, Picture> surfaces;
  std::set<CUdeviceptr> mapped;
};

bool is_deep(cudaVideoSurfaceFormat format) {
  return format == cudaVideoSurfaceFormat_P016 || format == cudaVideoSurfaceFormat_YUV444_16Bit;
}

template <typename Info>
CUresult check_geometry(const Info& info) {
  const auto& area = info.display_area;
  if (info.ulTargetWidth % 2 != 0 || info.ulTargetHeight % 2 != 0) {
    return fake::misuse("the target size is odd");
  }
  if (area.left != 0 || area.top != 0 || static_cast<unsigned>(area.right) != info.ulTargetWidth ||
      static_cast<unsigned>(area.bottom) != info.ulTargetHeight) {
    return fake::misuse("the picture would be moved or scaled");
  }
  return CUDA_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuvidGetDecoderCaps(CUVIDDECODECAPS* caps) {
  ENTER(works);
  const bool is_420 = caps->eChromaFormat == cudaVideoChromaFormat_420;
  const bool is_444 = caps->eChromaFormat == cudaVideoChromaFormat_444;
  const unsigned extra_bits = caps->nBitDepthMinus8;
  const bool h264 = caps->eCodecType == cudaVideoCodec_H264 && is_420 && extra_bits == 0;
  const bool hevc =
      caps->eCodecType == cudaVideoCodec_HEVC && (is_420 || is_444) && extra_bits <= 2;
  const bool newer = caps->eCodecType >= cudaVideoCodec_VP9 && fake::state().has_vp9_and_av1;
  if (!h264 && !hevc && !newer) return CUDA_SUCCESS;
  caps->bIsSupported = 1;
  caps->nNumNVDECs = 3;
  caps->nOutputFormatMask =
      static_cast<unsigned short>(1U << ((is_444 ? 2U : 0U) + (extra_bits > 0 ? 1U : 0U)));
  caps->nMinWidth = 32;
  caps->nMinHeight = 16;
  caps->nMaxWidth = h264 ? 512 : 1024;
  caps->nMaxHeight = newer ? 512 : 256;
  caps->nMaxMBCount = 512;
  return CUDA_SUCCESS;
}

CUresult cuvidCreateDecoder(CUvideodecoder* handle, CUVIDDECODECREATEINFO* info) {
  ENTER(works);
  if (const CUresult result = check_geometry(*info)) return result;
  if (info->ulNumDecodeSurfaces > 32) return fake::misuse("more than 32 surfaces");
  if (info->ulMaxWidth > 1024 ||
      info->ulMaxHeight > (info->CodecType >= cudaVideoCodec_VP9 ? 512 : 256))
    return fake::misuse("too large a reserve");
  return fake::make(handle, "decoder", Decoder{*info, {}, {}});
}

#ifndef FAKE_OLD
CUresult cuvidReconfigureDecoder(CUvideodecoder handle, CUVIDRECONFIGUREDECODERINFO* change) {
  ENTER(works);
  auto& decoder = *static_cast<Decoder*>(handle);
  CUVIDDECODECREATEINFO& info = decoder.info;
  if (const CUresult result = check_geometry(*change)) return result;
  if (change->ulWidth > info.ulMaxWidth || change->ulHeight > info.ulMaxHeight ||
      change->ulNumDecodeSurfaces > info.ulNumDecodeSurfaces || !decoder.mapped.empty()) {
    return fake::misuse("a reconfiguration that does not fit");
  }
  info.ulTargetWidth = change->ulTargetWidth;
  info.ulTargetHeight = change->ulTargetHeight;
  return CUDA_SUCCESS;
}

CUresult cuvidGetDecodeStatus(CUvideodecoder handle, int index, CUVIDGETDECODESTATUS* status) {
  ENTER(works);
  status->decodeStatus =
      static_cast<cuvidDecodeStatus>(static_cast<Decoder*>(handle)->surfaces[index].status);
  return CUDA_SUCCESS;
}
#endif

CUresult cuvidDestroyDecoder(CUvideodecoder handle) {
  ENTER(needs_context);
  if (!static_cast<Decoder*>(handle)->mapped.empty()) fake::misuse("a frame is still mapped");
  return fake::destroy<Decoder>(handle);
}

CUresult cuvidDecodePicture(CUvideodecoder handle, CUVIDPICPARAMS* parameters) {
  ENTER(works);
  auto& decoder = *static_cast<Decoder*>(handle);
  if (static_cast<unsigned>(parameters->CurrPicIdx) >= decoder.info.ulNumDecodeSurfaces) {
    return fake::misuse("no such surface");
  }
  std::istringstream fields(std::string(
      parameters->pBitstreamData + 1, parameters->pBitstreamData + parameters->nBitstreamDataLen));
  Picture picture;
  fields >> picture.number >> picture.status;
  unsigned reference = 0;
  const auto is_reference = [&](const auto& each) { return each.second.number == reference; };
  if (fields >> reference &&
      std::none_of(decoder.surfaces.begin(), decoder.surfaces.end(), is_reference)) {
    picture.number += 100;  // Its pixels are wrong, and the status does not say so.
  }
  decoder.surfaces[parameters->CurrPicIdx] = picture;
  return CUDA_SUCCESS;
}

CUresult cuvidMapVideoFrame64(CUvideodecoder handle, int index, unsigned long long* address,
                              unsigned* pitch, CUVIDPROCPARAMS*) {
  ENTER(works);
  auto& decoder = *static_cast<Decoder*>(handle);
  const CUVIDDECODECREATEINFO& info = decoder.info;
  if (decoder.surfaces.count(index) == 0) return fake::misuse("nothing was decoded there");
  if (decoder.mapped.size() == info.ulNumOutputSurfaces) return CUDA_ERROR_MAP_FAILED;

  const auto height = static_cast<unsigned>(info.ulTargetHeight);
  const std::vector<unsigned> planes = info.OutputFormat >= cudaVideoSurfaceFormat_YUV444
                                           ? std::vector{height, height, height}
                                           : std::vector{height, height / 2};
  *pitch = static_cast<unsigned>(info.ulTargetWidth) * (is_deep(info.OutputFormat) ? 2 : 1) + 24;
  *address = fake::allocate(*pitch * (height + (planes.size() - 1) * planes[1]), "mapped frame");
  decoder.mapped.insert(*address);
  std::uint8_t* next = fake::bytes_at(*address);
  const unsigned number = decoder.surfaces[index].number;
  for (unsigned plane = 0; plane < planes.size(); ++plane) {
    for (unsigned y = 0; y < planes[plane]; ++y) {
      for (unsigned x = 0; x < *pitch; ++x) *next++ = fake::pixel_byte(number, plane, x, y);
    }
  }
  return CUDA_SUCCESS;
}

CUresult cuvidUnmapVideoFrame64(CUvideodecoder handle, unsigned long long address) {
  ENTER(needs_context);
  static_cast<Decoder*>(handle)->mapped.erase(address);
  return fake::release(address);
}

struct _CUcontextlock_st {  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
  CUcontext context;
  std::recursive_mutex mutex;
};

CUresult cuvidCtxLockCreate(CUvideoctxlock* lock, CUcontext context) {
  ENTER(may_fail);
  *lock = fake::track(new _CUcontextlock_st{context, {}}, "lock");
  return CUDA_SUCCESS;
}

CUresult cuvidCtxLockDestroy(CUvideoctxlock lock) {
  ENTER(releases);
  return fake::destroy<_CUcontextlock_st>(lock);
}

CUresult cuvidCtxLock(CUvideoctxlock lock, unsigned) {
  lock->mutex.lock();
  return cuCtxPushCurrent(lock->context);
}

CUresult cuvidCtxUnlock(CUvideoctxlock lock, unsigned) {
  cuCtxPopCurrent(nullptr);
  lock->mutex.unlock();
  return CUDA_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
