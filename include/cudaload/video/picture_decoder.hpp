/** @file
 *  The hardware decoder and its mapped frames, for programs that drive a parser themselves. Their
 *  context must be current. Failures are reported as error.hpp says; owner.hpp has the rules for
 *  threads.
 */
#pragma once

#include <cudaload/nvcuvid.h>

#include <cudaload/owner.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace video {

/** A hardware decoder that someone else owns. It converts to and from `CUvideodecoder`. */
class PictureDecoderView : public HandleView<CUvideodecoder> {
 public:
  CUDALOAD_HANDLE_VIEW(PictureDecoderView, CUvideodecoder);

  /** Starts to decode a picture. */
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool decode(CUVIDPICPARAMS& picture,
                                               Caller caller = Caller::here()) const {
    return CUDALOAD_CALL(cuvidDecodePicture(get(), &picture));
  }
  /** Changes the size. Call it from the parser's sequence callback. */
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool reconfigure(CUVIDRECONFIGUREDECODERINFO info,
                                                    Caller caller = Caller::here()) const {
    return CUDALOAD_CALL(cuvidReconfigureDecoder(get(), &info),
                         {"To ", info.ulWidth, "x", info.ulHeight, "."});
  }
  /** How a surface's picture went; `cuvidDecodeStatus_Invalid` if the driver cannot tell. */
  [[nodiscard]] CUDALOAD_LOCAL cuvidDecodeStatus status(int surface,
                                                        Caller caller = Caller::here()) const {
    CUVIDGETDECODESTATUS value{};
    const CUresult result = cuvidGetDecodeStatus(get(), surface, &value);
    const bool known =
        result != CUDA_ERROR_NOT_SUPPORTED &&
        cudaload::detail::check({"cuvidGetDecodeStatus", caller.file, caller.line}, result);
    return known ? value.decodeStatus : cuvidDecodeStatus_Invalid;
  }
};

/** A mapped frame that someone else owns. It converts to its address in device memory. */
class MappedFrameView : public HandleView<CUdeviceptr> {
 public:
  CUDALOAD_LOCAL MappedFrameView() = default;
  /** What `cuvidMapVideoFrame` gave for that decoder. */
  CUDALOAD_LOCAL MappedFrameView(CUvideodecoder of, CUdeviceptr address,
                                 unsigned row_pitch) noexcept
      : HandleView(address), decoder_(of), pitch_(row_pitch) {}
  CUDALOAD_NO_VIEW_OF_TEMPORARY(MappedFrameView);

  /** The bytes from one row to the next. */
  [[nodiscard]] CUDALOAD_LOCAL unsigned pitch() const noexcept { return pitch_; }
  /** The decoder that it came from. */
  [[nodiscard]] CUDALOAD_LOCAL CUvideodecoder decoder() const noexcept { return decoder_; }

 private:
  CUvideodecoder decoder_ = nullptr;
  unsigned pitch_ = 0;
};

namespace detail {

struct PictureDecoderTraits : OwnerTraits<PictureDecoderView> {
  static constexpr const char* call = "cuvidDestroyDecoder";
  CUDALOAD_LOCAL static ResourceKey key(const View& decoder) noexcept { return {decoder.get()}; }
  CUDALOAD_LOCAL static CUresult destroy(const View& decoder) noexcept {
    return cuvidDestroyDecoder(decoder);
  }
};

struct MappedFrameTraits : OwnerTraits<MappedFrameView> {
  static constexpr const char* call = "cuvidUnmapVideoFrame";
  CUDALOAD_LOCAL static CUresult destroy(const View& frame) noexcept {
    return cuvidUnmapVideoFrame64(frame.decoder(), frame);
  }
};

}  // namespace detail

/** Owns a hardware decoder. */
class PictureDecoder : public Owner<PictureDecoder, detail::PictureDecoderTraits> {
 public:
  CUDALOAD_OWNER(PictureDecoder);
  /** Owns nothing. */
  CUDALOAD_LOCAL PictureDecoder() = default;

  /** A new one in the current context. It keeps the ContextLock in `vidLock` alive. */
  CUDALOAD_LOCAL explicit PictureDecoder(CUVIDDECODECREATEINFO info,
                                         Caller caller = Caller::here()) {
    CUvideodecoder decoder = nullptr;
    if (CUDALOAD_CALL(
            cuvidCreateDecoder(&decoder, &info),
            {info.ulNumDecodeSurfaces, " surfaces of ", info.ulWidth, "x", info.ulHeight, "."})) {
      own(caller, decoder, nullptr, {info.vidLock});
    }
  }
};

/** Owns the mapping of one decoded picture, and keeps its decoder alive. */
class MappedFrame : public Owner<MappedFrame, detail::MappedFrameTraits> {
 public:
  CUDALOAD_OWNER(MappedFrame);
  /** Owns nothing. */
  CUDALOAD_LOCAL MappedFrame() = default;

  /** Maps the picture that the parser says to show. It is ready for work on `stream`. It is an
   *  error to have more mapped at once than the decoder has output surfaces.
   */
  CUDALOAD_LOCAL MappedFrame(const PictureDecoderView& of, const CUVIDPARSERDISPINFO& picture,
                             CUstream stream = nullptr, Caller caller = Caller::here()) {
    CUVIDPROCPARAMS processing{};
    processing.progressive_frame = picture.progressive_frame;
    processing.top_field_first = picture.top_field_first;
    processing.unpaired_field = picture.repeat_first_field < 0 ? 1 : 0;
    processing.output_stream = stream;
    CUdeviceptr address = 0;
    unsigned row_pitch = 0;
    if (CUDALOAD_CALL(
            cuvidMapVideoFrame64(of, picture.picture_index, &address, &row_pitch, &processing))) {
      own(caller, {of, address, row_pitch}, nullptr, {of.get()});
    }
  }
};

}  // namespace video
CUDALOAD_END_NAMESPACE
