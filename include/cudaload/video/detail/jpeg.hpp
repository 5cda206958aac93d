// The markers of a JPEG picture.
#pragma once

#include <cudaload/video/detail/bit_reader.hpp>
#include <cudaload/video/format.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

// JFIF means BT.601 over the full range. Adobe's marker or the components' names can say RGB, and
// FFmpeg's comment the limited range.
CUDALOAD_LOCAL inline Colour read_jpeg_colour(std::string_view picture) noexcept {
  Colour colour{5, true};
  for (std::size_t at = 2; at + 4 <= picture.size() && byte_at(picture, at) == 0xff;) {
    const unsigned marker = byte_at(picture, at + 1);
    if (marker == 0xda) break;
    if (marker == 0xff) {
      ++at;
      continue;
    }
    const std::size_t length = byte_at(picture, at + 2) * 256 + byte_at(picture, at + 3);
    const std::string_view body = picture.substr(at + 4, length - 2);
    const bool adobe_rgb = marker == 0xee && body.size() >= 12 && body.substr(0, 5) == "Adobe" &&
                           byte_at(body, 11) == 0;
    const bool named_rgb = marker >= 0xc0 && marker <= 0xc2 && byte_at(body, 6) == 'R' &&
                           byte_at(body, 9) == 'G' && byte_at(body, 12) == 'B';
    if (adobe_rgb || named_rgb) colour.matrix = 0;
    if (marker == 0xfe && body.substr(0, 9) == "CS=ITU601") colour.full_range = false;
    at += 2 + length;
  }
  return colour;
}

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
