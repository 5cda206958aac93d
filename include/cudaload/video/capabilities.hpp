/** @file
 *  What the current context's GPU can decode. This is thread-safe, and needs no video header.
 *  Failures are reported as error.hpp says.
 */
#pragma once

#include <cstdint>
#include <cudaload/error.hpp>
#include <cudaload/video/format.hpp>
#include <vector>

/** @cond */
struct _CUVIDDECODECAPS;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" CUresult CUDAAPI cuvidGetDecoderCaps(_CUVIDDECODECAPS*);  // NOLINT(*-redundant-*)
/** @endcond */

CUDALOAD_BEGIN_NAMESPACE
namespace video {

/** The limits for one format. All are zero if it is not supported. */
struct Capabilities {
  Format format;
  bool supported = false;
  unsigned engines = 0;  ///< How many hardware decoders can work on it at once.
  Size min_size;
  Size max_size;
  unsigned max_macroblocks = 0;  ///< The most pixels in a picture, divided by 256.
  unsigned output_formats = 0;   ///< One bit for each `cudaVideoSurfaceFormat`.

  /** Whether the format is supported. */
  CUDALOAD_LOCAL explicit operator bool() const noexcept { return supported; }
  /** Whether pictures of that size, before cropping, can be decoded. */
  [[nodiscard]] CUDALOAD_LOCAL bool fits(Size size) const noexcept {
    return supported && size.width >= min_size.width && size.height >= min_size.height &&
           size.width <= max_size.width && size.height <= max_size.height &&
           std::uint64_t{size.width} * size.height / 256 <= max_macroblocks;
  }
};

namespace detail {

// The layout of CUVIDDECODECAPS.
struct RawCapabilities {
  Codec codec;
  Chroma chroma;
  std::uint32_t extra_bits;
  std::array<std::uint32_t, 3> reserved;
  std::uint8_t supported;
  std::uint8_t engines;
  std::uint16_t output_formats;
  std::uint32_t max_width;
  std::uint32_t max_height;
  std::uint32_t max_macroblocks;
  std::uint16_t min_width;
  std::uint16_t min_height;
  std::array<std::uint32_t, 11> rest;
};

// Nothing if the query failed.
CUDALOAD_LOCAL inline std::optional<Capabilities> query(Format format, Caller caller) {
  Capabilities found;
  found.format = format;
  if (format.bit_depth < 8 || static_cast<std::size_t>(format.codec) >= codec_names.size() ||
      static_cast<std::size_t>(format.chroma) >= chroma_names.size()) {
    return found;
  }
  RawCapabilities raw{};
  raw.codec = format.codec;
  raw.chroma = format.chroma;
  raw.extra_bits = format.bit_depth - 8;
  if (!CUDALOAD_CALL(cuvidGetDecoderCaps(reinterpret_cast<_CUVIDDECODECAPS*>(&raw)),
                     {"For ", to_string(format), "."})) {
    return std::nullopt;
  }
  if (raw.supported == 0) return found;
  found.supported = true;
  found.engines = raw.engines;
  found.min_size = {raw.min_width, raw.min_height};
  found.max_size = {raw.max_width, raw.max_height};
  found.max_macroblocks = raw.max_macroblocks;
  found.output_formats = raw.output_formats;
  return found;
}

}  // namespace detail

/** The limits for a format. One that is not supported is no error. It takes milliseconds. */
[[nodiscard]] CUDALOAD_LOCAL inline Capabilities capabilities(Format format,
                                                              Caller caller = Caller::here()) {
  return detail::query(format, caller).value_or(Capabilities{});
}

/** Every supported format, by codec, then chroma, then bit depth. */
[[nodiscard]] CUDALOAD_LOCAL inline std::vector<Capabilities> supported_formats(
    Caller caller = Caller::here()) {
  std::vector<Capabilities> all;
  for (std::size_t codec = 0; codec < detail::codec_names.size(); ++codec) {
    for (std::size_t chroma = 0; chroma < detail::chroma_names.size(); ++chroma) {
      for (const unsigned bits : {8U, 10U, 12U}) {
        const auto found =
            detail::query({static_cast<Codec>(codec), static_cast<Chroma>(chroma), bits}, caller);
        if (!found) return {};
        if (!found->supported) break;  // No GPU has a depth without the lesser ones.
        all.push_back(*found);
      }
    }
  }
  return all;
}

}  // namespace video
CUDALOAD_END_NAMESPACE
