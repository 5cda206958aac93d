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
  using HandleView::HandleView;
  CUDALOAD_NO_VIEW_OF_TEMPORARY(PictureDecoderView);
  PictureDecoderView() = default;

  /** Starts to decode a picture. */
  bool decode(CUVIDPICPARAMS& picture) const {
    return CUDALOAD_CHECK(cuvidDecodePicture(get(), &picture));
  }
  /** Changes the size. Call it from the parser's sequence callback. */
  bool reconfigure(CUVIDRECONFIGUREDECODERINFO info) const {  // NOLINT(*-nodiscard)
    return CUDALOAD_CHECK(cuvidReconfigureDecoder(get(), &info),
                          {"To ", info.ulWidth, "x", info.ulHeight, "."});
  }
  /** How a surface's picture went; `cuvidDecodeStatus_Invalid` if the driver cannot tell. */
  [[nodiscard]] cuvidDecodeStatus status(int surface) const {
    CUVIDGETDECODESTATUS value{};
    const CUresult result = cuvidGetDecodeStatus(get(), surface, &value);
    const bool known =
        result != CUDA_ERROR_NOT_SUPPORTED &&
        cudaload::detail::check({"cuvidGetDecodeStatus", __FILE__, __LINE__}, result);
    return known ? value.decodeStatus : cuvidDecodeStatus_Invalid;
  }
};

/** A mapped frame that someone else owns. It converts to its address in device memory. */
class MappedFrameView : public HandleView<CUdeviceptr> {
 public:
  MappedFrameView() = default;
  /** What `cuvidMapVideoFrame` gave for that decoder. */
  MappedFrameView(CUvideodecoder of, CUdeviceptr address, unsigned row_pitch) noexcept
      : HandleView(address), decoder_(of), pitch_(row_pitch) {}
  CUDALOAD_NO_VIEW_OF_TEMPORARY(MappedFrameView);

  /** The bytes from one row to the next. */
  [[nodiscard]] unsigned pitch() const noexcept { return pitch_; }
  /** The decoder that it came from. */
  [[nodiscard]] CUvideodecoder decoder() const noexcept { return decoder_; }

 private:
  CUvideodecoder decoder_ = nullptr;
  unsigned pitch_ = 0;
};

namespace detail {

struct PictureDecoderTraits : OwnerTraits<PictureDecoderView> {
  static constexpr const char* call = "cuvidDestroyDecoder";
  static ResourceKey key(const View& decoder) noexcept { return {decoder.get()}; }
  static CUresult destroy(const View& decoder) noexcept { return cuvidDestroyDecoder(decoder); }
};

struct MappedFrameTraits : OwnerTraits<MappedFrameView> {
  static constexpr const char* call = "cuvidUnmapVideoFrame";
  static CUresult destroy(const View& frame) noexcept {
    return cuvidUnmapVideoFrame64(frame.decoder(), frame);
  }
};

}  // namespace detail

/** Owns a hardware decoder. */
class PictureDecoder : public Owner<PictureDecoder, detail::PictureDecoderTraits> {
 public:
  using Owner::Owner;

  /** A new one in the current context. It keeps the ContextLock in `vidLock` alive. */
  explicit PictureDecoder(CUVIDDECODECREATEINFO info) {
    CUvideodecoder decoder = nullptr;
    if (CUDALOAD_CHECK(
            cuvidCreateDecoder(&decoder, &info),
            {info.ulNumDecodeSurfaces, " surfaces of ", info.ulWidth, "x", info.ulHeight, "."})) {
      own(decoder, nullptr, {info.vidLock});
    }
  }
};

/** Owns the mapping of one decoded picture, and keeps its decoder alive. */
class MappedFrame : public Owner<MappedFrame, detail::MappedFrameTraits> {
 public:
  using Owner::Owner;

  /** Maps the picture that the parser says to show. It is ready for work on `stream`. It is an
   *  error to have more mapped at once than the decoder has output surfaces.
   */
  MappedFrame(const PictureDecoderView& of, const CUVIDPARSERDISPINFO& picture,
              CUstream stream = nullptr) {
    CUVIDPROCPARAMS processing{};
    processing.progressive_frame = picture.progressive_frame;
    processing.top_field_first = picture.top_field_first;
    processing.unpaired_field = picture.repeat_first_field < 0 ? 1 : 0;
    processing.output_stream = stream;
    CUdeviceptr address = 0;
    unsigned row_pitch = 0;
    if (CUDALOAD_CHECK(
            cuvidMapVideoFrame64(of, picture.picture_index, &address, &row_pitch, &processing))) {
      own({of, address, row_pitch}, nullptr, {of.get()});
    }
  }
};

}  // namespace video
CUDALOAD_END_NAMESPACE
