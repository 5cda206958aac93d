// The frame headers of VP8 and VP9.
#pragma once

#include <cudaload/video/detail/bit_reader.hpp>
#include <cudaload/video/format.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

// RFC 6386, 9.1.
CUDALOAD_LOCAL inline bool is_vp8_key_frame(std::string_view frame) noexcept {
  return frame.size() >= 10 && byte_at(frame, 0) % 2 == 0 && frame.substr(3, 3) == "\x9d\x01\x2a";
}

struct CUDALOAD_LOCAL Vp9Header {
  bool key = false;
  std::optional<unsigned> repeats;  // The frame has no picture, and shows the one in that slot.
  unsigned refreshes = 0;           // One bit for each slot that its picture goes into.
  std::optional<Colour> colour;     // It holds until the next frame that has one.
};

// VP9, 6.2.2.
CUDALOAD_LOCAL inline Colour read_vp9_colour(BitReader& bits, unsigned profile) noexcept {
  constexpr std::array<unsigned, 8> matrices = {2, 5, 1, 6, 7, 9, 2, 0};
  if (profile >= 2) bits.skip(1);
  const unsigned matrix = matrices[bits.bits(3)];
  const bool full_range = matrix == 0 || bits.flag();
  if (profile % 2 != 0) bits.skip(matrix == 0 ? 1 : 3);
  return {matrix, full_range};
}

// VP9, 6.2.
CUDALOAD_LOCAL inline Vp9Header read_vp9(std::string_view frame) noexcept {
  constexpr unsigned sync_code = 0x498342;
  BitReader bits(frame);
  Vp9Header header;
  if (bits.bits(2) != 2) return header;
  unsigned profile = bits.bits(1);
  profile += 2 * bits.bits(1);
  if (profile == 3) bits.skip(1);
  if (bits.flag()) {
    header.repeats = bits.bits(3);
    return header;
  }
  const bool key = !bits.flag();
  const bool shown = bits.flag();
  const bool resilient = bits.flag();
  const bool intra = key || (!shown && bits.flag());
  if (!key && !resilient) bits.skip(2);
  if (intra && bits.bits(24) != sync_code) return header;
  if (intra) header.colour = key || profile > 0 ? read_vp9_colour(bits, profile) : Colour{5, false};
  header.key = key;
  header.refreshes = key ? 0xff : bits.bits(8);
  return header;
}

// VP9, annex B: a packet may hold several frames, and then ends with an index of their sizes.
CUDALOAD_LOCAL inline std::string_view last_vp9_frame(std::string_view packet) noexcept {
  const unsigned marker = byte_at(packet, packet.size() - 1);
  const std::size_t frames = marker % 8 + 1;
  const std::size_t width = marker / 8 % 4 + 1;
  const std::size_t index = packet.size() - 2 - frames * width;
  if (marker >> 5U != 6 || byte_at(packet, index) != marker) return packet;
  std::uint64_t start = 0;
  for (std::size_t i = 0; i < (frames - 1) * width; ++i) {
    start += std::uint64_t{byte_at(packet, index + 1 + i)} << (i % width * 8);
  }
  return start < index ? packet.substr(start, index - start) : std::string_view();
}

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
