// The sequence header of AV1. The numbers in comments are sections of its specification.
#pragma once

#include <cudaload/video/detail/bit_reader.hpp>
#include <cudaload/video/detail/facts.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

// 5.5.1, 5.5.3 and 5.5.4.
CUDALOAD_LOCAL inline void skip_av1_operating_points(BitReader& bits) noexcept {
  unsigned model_bits = 0;
  if (bits.flag()) {
    bits.skip(64);
    if (bits.flag()) bits.number();
    if (bits.flag()) {
      model_bits = 2 * (bits.bits(5) + 1) + 1;
      bits.skip(42);
    }
  }
  const bool delays = bits.flag();
  for (unsigned points = bits.bits(5) + 1; points > 0; --points) {
    bits.skip(12);
    if (bits.bits(5) > 7) bits.skip(1);
    if (model_bits != 0 && bits.flag()) bits.skip(model_bits);
    if (delays && bits.flag()) bits.skip(4);
  }
}

CUDALOAD_LOCAL inline void skip_av1_inter_tools(BitReader& bits) noexcept {
  bits.skip(4);
  const bool order_hints = bits.flag();
  if (order_hints) bits.skip(2);
  const bool screen_tools = bits.flag() || bits.flag();  // NOLINT(misc-redundant-expression)
  if (screen_tools && !bits.flag()) bits.skip(1);
  if (order_hints) bits.skip(3);
}

// 5.5.2.
CUDALOAD_LOCAL inline Colour read_av1_colour(BitReader& bits, unsigned profile) noexcept {
  if (bits.flag() && profile == 2) bits.skip(1);
  const bool monochrome = profile != 1 && bits.flag();
  const unsigned described = bits.flag() ? bits.bits(24) : 0x020202;
  const bool srgb = !monochrome && described == 0x010d00;
  return {described % 256, srgb || bits.flag()};
}

// 5.5.1.
CUDALOAD_LOCAL inline std::optional<Facts> read_av1_sequence(BitReader bits) noexcept {
  const unsigned profile = bits.bits(3);
  bits.skip(1);
  const bool reduced = bits.flag();
  if (reduced) bits.skip(5);
  if (!reduced) skip_av1_operating_points(bits);
  const unsigned width_bits = bits.bits(4) + 1;
  const unsigned height_bits = bits.bits(4) + 1;
  Facts facts;
  facts.largest = {bits.bits(width_bits) + 1, bits.bits(height_bits) + 1};
  if (!reduced && bits.flag()) bits.skip(7);
  bits.skip(3);
  if (!reduced) skip_av1_inter_tools(bits);
  bits.skip(3);
  facts.colour = read_av1_colour(bits, profile);
  return bits.ok() ? std::optional(facts) : std::nullopt;
}

// 5.3: what the packet's sequence header says, if it has one.
CUDALOAD_LOCAL inline std::optional<Facts> read_av1(std::string_view packet) noexcept {
  for (std::size_t at = 0; at < packet.size();) {
    const unsigned header = byte_at(packet, at);
    at += (header & 4U) != 0 ? 2 : 1;
    const bool sized = (header & 2U) != 0;
    std::uint64_t size = 0;
    for (unsigned shift = 0; sized && shift < 56; shift += 7) {
      size |= std::uint64_t{byte_at(packet, at) % 128} << shift;
      if (byte_at(packet, at++) < 128) break;
    }
    if (at >= packet.size()) break;
    if (!sized || size > packet.size() - at) size = packet.size() - at;
    if (header >> 3U == 1) return read_av1_sequence(BitReader(packet.substr(at, size)));
    at += size;
  }
  return std::nullopt;
}

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
