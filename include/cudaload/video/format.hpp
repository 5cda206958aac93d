/** @file
 *  Codecs and picture formats. These are plain values, and need no video header.
 */
#pragma once

#include <array>
#include <cudaload/detail/note.hpp>
#include <optional>
#include <string>
#include <string_view>

CUDALOAD_BEGIN_NAMESPACE
namespace video {

/** A compression format, with the value of its `cudaVideoCodec`. */
enum class Codec { mpeg1, mpeg2, mpeg4, vc1, h264, jpeg, h264_svc, h264_mvc, hevc, vp8, vp9, av1 };

/** How colour is subsampled, with the value of its `cudaVideoChromaFormat`. */
enum class Chroma { monochrome, yuv420, yuv422, yuv444 };

/** A width and a height, in pixels. */
struct Size {
  unsigned width = 0;
  unsigned height = 0;

  CUDALOAD_LOCAL friend constexpr bool operator==(Size a, Size b) noexcept {
    return a.width == b.width && a.height == b.height;
  }
  CUDALOAD_LOCAL friend constexpr bool operator!=(Size a, Size b) noexcept { return !(a == b); }
};

/** How a picture's samples stand for colours. */
struct Colour {
  unsigned matrix = 2;      ///< As in ITU-T H.273: 1 is BT.709, 2 is not stated.
  bool full_range = false;  ///< Whether samples span their whole range.
};

/** What decides whether a GPU can decode a stream, apart from its size. */
struct Format {
  Codec codec = Codec::h264;
  Chroma chroma = Chroma::yuv420;
  unsigned bit_depth = 8;

  CUDALOAD_LOCAL friend constexpr bool operator==(Format a, Format b) noexcept {
    return a.codec == b.codec && a.chroma == b.chroma && a.bit_depth == b.bit_depth;
  }
  CUDALOAD_LOCAL friend constexpr bool operator!=(Format a, Format b) noexcept { return !(a == b); }
};

namespace detail {

CUDALOAD_LOCAL inline constexpr std::array codec_names = {
    "MPEG-1",    "MPEG-2",    "MPEG-4", "VC-1", "H.264", "JPEG",
    "H.264 SVC", "H.264 MVC", "HEVC",   "VP8",  "VP9",   "AV1"};
CUDALOAD_LOCAL inline constexpr std::array chroma_names = {"4:0:0", "4:2:0", "4:2:2", "4:4:4"};

template <typename Names, typename Value>
CUDALOAD_LOCAL constexpr const char* name_in(const Names& names, Value value) noexcept {
  const auto index = static_cast<std::size_t>(value);
  return index < names.size() ? names[index] : "unknown";
}

// "H.264" as "h264".
CUDALOAD_LOCAL inline std::string plain_spelling(std::string_view text) {
  std::string plain;
  for (const char c : text) {
    if (std::string_view(" \t\r\n.-_").find(c) != std::string_view::npos) continue;
    plain += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return plain;
}

}  // namespace detail

/** Such as "H.264"; "unknown" for a value that is no codec. */
[[nodiscard]] CUDALOAD_LOCAL constexpr const char* name(Codec codec) noexcept {
  return detail::name_in(detail::codec_names, codec);
}

/** Such as "4:2:0". */
[[nodiscard]] CUDALOAD_LOCAL constexpr const char* name(Chroma chroma) noexcept {
  return detail::name_in(detail::chroma_names, chroma);
}

/** Such as "1920x1080". */
[[nodiscard]] CUDALOAD_LOCAL inline std::string to_string(Size size) {
  return cudaload::detail::join({size.width, "x", size.height});
}

/** Such as "10-bit 4:2:0 HEVC". */
[[nodiscard]] CUDALOAD_LOCAL inline std::string to_string(Format format) {
  return cudaload::detail::join(
      {format.bit_depth, "-bit ", name(format.chroma), " ", name(format.codec)});
}

/** The codec that text such as "h264", "H.265" or "av1" names, or nothing. Letter case, spaces,
 *  dots, hyphens and underscores do not matter.
 */
[[nodiscard]] CUDALOAD_LOCAL inline std::optional<Codec> parse_codec(std::string_view text) {
  const std::string wanted = detail::plain_spelling(text);
  if (wanted == "avc") return Codec::h264;
  if (wanted == "h265") return Codec::hevc;
  if (wanted == "mjpeg") return Codec::jpeg;
  for (std::size_t i = 0; i < detail::codec_names.size(); ++i) {
    if (wanted == detail::plain_spelling(detail::codec_names[i])) return static_cast<Codec>(i);
  }
  return std::nullopt;
}

}  // namespace video
CUDALOAD_END_NAMESPACE
