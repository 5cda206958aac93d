// Owners for FFmpeg's objects, and what its values mean here.
#pragma once

#include <cudaload/nvcuvid.h>

#include <algorithm>
#include <cudaload/video/format.hpp>
#include <memory>
#include <mutex>

#if !__has_include(<libavformat/avformat.h>)
#error "video::Source needs libavformat (libavformat-dev). Link cudaload::video_source."
#endif
extern "C" {
#include <libavcodec/bsf.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/pixdesc.h>
}

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

// FFmpeg prints unless its one log level, which the program may be using too, says otherwise. So
// that is lowered only while some thread is in a call of ours.
class CUDALOAD_LOCAL Quiet {
 public:
  Quiet() {
    Shared& all = shared();
    const std::lock_guard lock(all.mutex);
    if (all.calls++ != 0) return;
    all.level = av_log_get_level();
    av_log_set_level(AV_LOG_QUIET);
  }
  ~Quiet() {
    Shared& all = shared();
    const std::lock_guard lock(all.mutex);
    // A level that was quiet already may be another module's doing, which that one undoes.
    if (--all.calls == 0 && all.level != AV_LOG_QUIET && av_log_get_level() == AV_LOG_QUIET) {
      av_log_set_level(all.level);
    }
  }
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;

 private:
  struct Shared {
    std::mutex mutex;
    int calls = 0;
    int level = 0;
  };
  static Shared& shared() noexcept {
    static Shared all;
    return all;
  }
};

struct CUDALOAD_LOCAL LibavFree {
  void operator()(AVFormatContext* file) const noexcept {
    const Quiet quiet;
    avformat_close_input(&file);
  }
  void operator()(AVIOContext* file) const noexcept {
    const Quiet quiet;
    avio_close(file);
  }
  void operator()(AVBSFContext* filter) const noexcept { av_bsf_free(&filter); }
  void operator()(AVPacket* packet) const noexcept { av_packet_free(&packet); }
};
template <typename Object>
using Libav = std::unique_ptr<Object, LibavFree>;

CUDALOAD_LOCAL inline std::optional<Codec> codec_of(AVCodecID id) noexcept {
  switch (id) {
    case AV_CODEC_ID_MPEG1VIDEO: return Codec::mpeg1;
    case AV_CODEC_ID_MPEG2VIDEO: return Codec::mpeg2;
    case AV_CODEC_ID_MPEG4: return Codec::mpeg4;
    case AV_CODEC_ID_VC1: return Codec::vc1;
    case AV_CODEC_ID_H264: return Codec::h264;
    case AV_CODEC_ID_MJPEG: return Codec::jpeg;
    case AV_CODEC_ID_HEVC: return Codec::hevc;
    case AV_CODEC_ID_VP8: return Codec::vp8;
    case AV_CODEC_ID_VP9: return Codec::vp9;
    case AV_CODEC_ID_AV1: return Codec::av1;
    default: return std::nullopt;
  }
}

// FFmpeg numbers matrices as H.273 does.
CUDALOAD_LOCAL inline Colour colour_of(const AVCodecParameters& video) noexcept {
  return {static_cast<unsigned>(video.color_space), video.color_range == AVCOL_RANGE_JPEG};
}

CUDALOAD_LOCAL inline Chroma chroma_of(const AVPixFmtDescriptor& pixels) noexcept {
  if (pixels.nb_components < 3) return Chroma::monochrome;
  if (pixels.log2_chroma_w == 0) return Chroma::yuv444;
  return pixels.log2_chroma_h == 0 ? Chroma::yuv422 : Chroma::yuv420;
}

CUDALOAD_LOCAL inline CUVIDEOFORMAT format_of(AVFormatContext& file, AVStream& stream,
                                              Codec codec) noexcept {
  const AVCodecParameters& video = *stream.codecpar;
  CUVIDEOFORMAT format{};
  format.codec = static_cast<cudaVideoCodec>(codec);
  const AVRational rate = av_guess_frame_rate(&file, &stream, nullptr);
  if (rate.num > 0 && rate.den > 0) {
    format.frame_rate = {static_cast<unsigned>(rate.num), static_cast<unsigned>(rate.den)};
  }
  format.progressive_sequence = video.field_order <= AV_FIELD_PROGRESSIVE ? 1 : 0;
  format.chroma_format = cudaVideoChromaFormat_420;
  if (const auto* pixels = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(video.format))) {
    format.chroma_format = static_cast<cudaVideoChromaFormat>(chroma_of(*pixels));
    format.bit_depth_luma_minus8 = static_cast<unsigned char>(pixels->comp[0].depth - 8);
    format.bit_depth_chroma_minus8 = format.bit_depth_luma_minus8;
  }
  format.coded_width = static_cast<unsigned>(video.width);
  format.coded_height = static_cast<unsigned>(video.height);
  format.display_area = {0, 0, video.width, video.height};
  format.bitrate = static_cast<unsigned>(std::min<std::int64_t>(video.bit_rate, UINT32_MAX));
  AVRational pixel = av_guess_sample_aspect_ratio(&file, &stream, nullptr);
  if (pixel.num <= 0) pixel = {1, 1};
  av_reduce(&format.display_aspect_ratio.x, &format.display_aspect_ratio.y,
            std::int64_t{video.width} * pixel.num, std::int64_t{video.height} * pixel.den,
            INT32_MAX);
  auto& signal = format.video_signal_description;
  signal.video_format = 5;  // Unspecified.
  if (colour_of(video).full_range) signal.video_full_range_flag = 1;
  signal.color_primaries = static_cast<unsigned char>(video.color_primaries);
  signal.transfer_characteristics = static_cast<unsigned char>(video.color_trc);
  signal.matrix_coefficients = static_cast<unsigned char>(video.color_space);
  return format;
}

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
