// What the parser's description of a sequence means for the hardware decoder and for its frames.
// The hardware never scales or crops here: it writes whole pictures, of which frames are views.
#pragma once

#include <algorithm>
#include <cstring>
#include <cudaload/video/capabilities.hpp>
#include <cudaload/video/detail/facts.hpp>
#include <cudaload/video/frame.hpp>
#include <cudaload/video/picture_decoder.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

CUDALOAD_LOCAL constexpr unsigned even(unsigned value) noexcept { return value + value % 2; }

struct CUDALOAD_LOCAL Sequence {
  CUVIDEOFORMAT raw{};
  Chroma output = Chroma::yuv420;
  unsigned surfaces = 0;

  [[nodiscard]] Format format() const noexcept {
    return {static_cast<Codec>(raw.codec), static_cast<Chroma>(raw.chroma_format),
            raw.bit_depth_luma_minus8 + 8U};
  }
  [[nodiscard]] Size coded() const noexcept { return {raw.coded_width, raw.coded_height}; }

  // The cudaVideoSurfaceFormat, of which older headers lack the two for 4:2:2.
  [[nodiscard]] unsigned surface_format() const noexcept {
    constexpr std::array<unsigned, 4> for_8_bits = {0, 0, 4, 2};
    return for_8_bits[static_cast<std::size_t>(output)] + (raw.bit_depth_luma_minus8 > 0 ? 1 : 0);
  }

  // Some GPUs decode a chroma format, but write it only as 4:2:0.
  bool choose_output(const Capabilities& limits) noexcept {
    const unsigned offered = limits.output_formats != 0 ? limits.output_formats : 0xfU;
    const auto is_offered = [&] { return (offered >> surface_format() & 1U) != 0; };
    output = format().chroma;
    if (!is_offered()) output = Chroma::yuv420;
    return is_offered();
  }

  template <typename Info>
  [[nodiscard]] Info geometry() const noexcept {
    Info info{};
    info.ulWidth = raw.coded_width;
    info.ulHeight = raw.coded_height;
    info.ulTargetWidth = even(raw.coded_width);
    info.ulTargetHeight = even(raw.coded_height);
    info.display_area.right = static_cast<short>(info.ulTargetWidth);
    info.display_area.bottom = static_cast<short>(info.ulTargetHeight);
    info.ulNumDecodeSurfaces = surfaces;
    return info;
  }

  [[nodiscard]] CUVIDDECODECREATEINFO create_info(Size reserved) const noexcept {
    auto info = geometry<CUVIDDECODECREATEINFO>();
    info.CodecType = raw.codec;
    info.ChromaFormat = raw.chroma_format;
    info.bitDepthMinus8 = raw.bit_depth_luma_minus8;
    info.ulCreationFlags = cudaVideoCreate_PreferCUVID;
    info.ulMaxWidth = reserved.width;
    info.ulMaxHeight = reserved.height;
    const unsigned maybe_beyond_the_enum = surface_format();
    std::memcpy(&info.OutputFormat, &maybe_beyond_the_enum, sizeof info.OutputFormat);
    info.DeinterlaceMode = cudaVideoDeinterlaceMode_Weave;
    info.ulNumOutputSurfaces = 2;
    return info;
  }

  // `stated` is what the stream's headers say, for the codecs whose colour the parser gets wrong.
  [[nodiscard]] Colour colour(std::optional<Colour> stated, Colour container) const noexcept {
    const auto& signal = raw.video_signal_description;
    Colour found =
        stated.value_or(Colour{signal.matrix_coefficients, signal.video_full_range_flag != 0});
    if (found.matrix != Colour{}.matrix) return found;
    found.matrix = container.matrix;
    const bool always_states_range = format().codec == Codec::vp9 || format().codec == Codec::av1;
    if (!always_states_range && container.full_range) found.full_range = true;
    return found;
  }

  // Whatever a damaged stream says, the frame lies within the picture.
  [[nodiscard]] FrameView view(const MappedFrameView& mapped,
                               std::optional<Crop> stated) const noexcept {
    const auto& area = raw.display_area;
    const auto edge = [](int value) { return static_cast<unsigned>(std::max(value, 0)); };
    const Crop crop =
        stated.value_or(Crop{edge(area.left), edge(area.top), edge(area.right), edge(area.bottom)});
    const unsigned right = crop.right > 0 ? std::min(crop.right, raw.coded_width) : raw.coded_width;
    const unsigned bottom =
        crop.bottom > 0 ? std::min(crop.bottom, raw.coded_height) : raw.coded_height;
    const unsigned left = crop.left < right ? crop.left : 0;
    const unsigned top = crop.top < bottom ? crop.top : 0;

    FrameView frame;
    frame.size = {right - left, bottom - top};
    frame.format = format();
    frame.format.chroma = output;

    const std::size_t sample = raw.bit_depth_luma_minus8 > 0 ? 2 : 1;
    const std::size_t pitch = mapped.pitch();
    const auto plane = [&](std::size_t index, unsigned x, unsigned y, Size size) {
      const CUdeviceptr first = mapped.get() + (index * even(raw.coded_height) + y) * pitch;
      frame.planes[index] = {first + x * sample, {size.width * sample, size.height}, pitch};
    };
    plane(0, left, top, frame.size);
    if (output == Chroma::yuv444) {
      plane(1, left, top, frame.size);
      plane(2, left, top, frame.size);
    } else if (output != Chroma::monochrome) {
      const unsigned step = output == Chroma::yuv420 ? 2 : 1;
      plane(1, left - left % 2, top / step,
            {even(frame.size.width), (frame.size.height + step - 1) / step});
    }
    return frame;
  }
};

// CUVIDAV1PICPARAMS::decodePicIdx, which older headers lack. With film grain, an AV1 picture takes
// this surface too.
CUDALOAD_LOCAL inline constexpr std::size_t av1_surface_word = 3;
CUDALOAD_LOCAL inline int av1_surface_without_grain(const CUVIDPICPARAMS& picture) noexcept {
  return static_cast<int>(picture.CodecSpecific.CodecReserved[av1_surface_word]);
}

CUDALOAD_LOCAL inline bool reject_size(const std::string& what, Size size,
                                       const Capabilities& limits, Caller caller) {
  return CUDALOAD_REFUSE(CUDA_ERROR_NOT_SUPPORTED, "decode", "This GPU cannot decode ", what,
                         " of ", to_string(size), ". It takes ", to_string(limits.min_size), " to ",
                         to_string(limits.max_size), ", and up to ", limits.max_macroblocks,
                         " macroblocks.");
}

CUDALOAD_LOCAL inline bool check_support(Sequence& sequence, const Capabilities& limits,
                                         Caller caller) {
  const std::string format = to_string(sequence.format());
  if (!limits || !sequence.choose_output(limits)) {
    return CUDALOAD_REFUSE(CUDA_ERROR_NOT_SUPPORTED, "decode", "This GPU cannot decode ", format,
                           ". cudaload-info lists what it can.");
  }
  const CUVIDEOFORMAT& raw = sequence.raw;
  if (raw.bit_depth_chroma_minus8 != raw.bit_depth_luma_minus8 &&
      sequence.format().chroma != Chroma::monochrome) {
    return CUDALOAD_REFUSE(CUDA_ERROR_NOT_SUPPORTED, "decode", "This GPU cannot decode ", format,
                           " whose chroma has ", raw.bit_depth_chroma_minus8 + 8, " bits.");
  }
  return limits.fits(sequence.coded()) || reject_size(format, sequence.coded(), limits, caller);
}

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
