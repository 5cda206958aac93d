// The headers of H.264. The numbers in comments are sections of that standard.
#pragma once

#include <algorithm>
#include <cudaload/video/detail/syntax.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

class CUDALOAD_LOCAL H264Syntax final : public Syntax {
 public:
  H264Syntax() noexcept : Syntax("\x0c\xff\x80") {}

  Unit read(std::string_view unit, bool whole) override {
    const unsigned type = byte_at(unit, 0) & 0x9fU;
    if (type == 1 || type == 5) return read_slice(unit, whole);
    if (type == 9 || (type >= 14 && type <= 18)) return Unit::header;
    if (type < 6 || type > 8) return Unit::other;
    if (!whole) return Unit::undecided;
    if (type == 6) read_sei(unit);
    if (type == 7) read_sps(unit);
    if (type == 8) read_pps(unit);
    return Unit::header;
  }

 private:
  struct Sps {
    Facts facts;
    bool separate_planes = false;
    bool fields = false;
    unsigned frame_number_bits = 0;
    unsigned order_bits = 0;
    bool order_deltas = false;
  };
  // What differs between two pictures, and not between the slices of one: 7.4.1.2.4.
  using Identity = std::array<unsigned, 6>;

  // 7.3.2.1.1.1. A list ends early when its running value reaches zero.
  static void skip_scaling_list(BitReader& bits, int length) noexcept {
    for (unsigned scale = 8; length > 0 && scale != 0; --length) {
      const unsigned code = bits.number();
      scale = (code % 2 != 0 ? scale + (code + 1) / 2 : scale - code / 2) % 256;
    }
  }

  static Chroma read_high_profile(BitReader& bits, Sps& sps) noexcept {
    const Chroma chroma = read_chroma(bits);
    sps.separate_planes = chroma == Chroma::yuv444 && bits.flag();
    bits.skip_numbers(2);
    bits.skip(1);
    if (!bits.flag()) return chroma;
    for (int list = 0; list < (chroma == Chroma::yuv444 ? 12 : 8); ++list) {
      if (bits.flag()) skip_scaling_list(bits, list < 6 ? 16 : 64);
    }
    return chroma;
  }

  // 7.3.2.1.1.
  void read_sps(std::string_view unit) {
    auto bits = BitReader::escaped(unit.substr(1));
    const unsigned profile = bits.bits(8);
    bits.skip(16);
    const unsigned id = bits.number();
    Sps sps;
    const bool high = profile != 66 && profile != 77 && profile != 88;
    const Chroma chroma = high ? read_high_profile(bits, sps) : Chroma::yuv420;
    sps.frame_number_bits = std::min(bits.number(), 12U) + 4;
    const unsigned order_type = bits.number();
    if (order_type == 0) sps.order_bits = std::min(bits.number(), 12U) + 4;
    if (order_type == 1) {
      sps.order_deltas = !bits.flag();
      bits.skip_numbers(2);
      bits.skip_numbers(bits.number());
    }
    bits.number();
    sps.facts.gaps_allowed = bits.flag();
    sps.facts.coded = {(bits.number() + 1) * 16, (bits.number() + 1) * 16};
    sps.fields = !bits.flag();
    if (sps.fields) sps.facts.coded.height *= 2;
    bits.skip(sps.fields ? 2 : 1);
    sps.facts.crop = read_crop(bits, sps.facts.coded, chroma, sps.fields);
    if (!bits.ok() || id >= 32) return;
    put(sets_, id, sps);
    put(headers_, id, unit);
  }

  // 7.3.2.2.
  void read_pps(std::string_view unit) {
    auto bits = BitReader::escaped(unit.substr(1));
    const unsigned id = bits.number();
    const unsigned sps = bits.number();
    if (!bits.ok() || id >= 256) return;
    put(sps_of_pps_, id, sps);
    put(headers_, 32 + id, unit);
  }

  // 7.3.2.3.1, for the recovery point of D.1.8.
  void read_sei(std::string_view unit) noexcept {
    auto bits = BitReader::escaped(unit.substr(1));
    const auto sum = [&bits] {
      std::size_t total = 0;
      unsigned byte = 0;
      do {
        byte = bits.bits(8);
        total += byte;
      } while (byte == 255);
      return total;
    };
    while (bits.ok()) {
      const std::size_t type = sum();
      const std::size_t size = sum();
      if (type == 6) {
        const unsigned count = bits.number();
        if (bits.ok() && count <= 0xffff) recovery_ = count;
        return;
      }
      bits.skip(size * 8);
    }
  }

  [[nodiscard]] const Sps* sps_for(unsigned pps) const noexcept {
    const auto id = sps_of_pps_.find(pps);
    const auto sps = id != sps_of_pps_.end() ? sets_.find(id->second) : sets_.end();
    return sps != sets_.end() ? &sps->second : nullptr;
  }

  static Identity read_identity(BitReader& bits, const Sps& sps, bool idr, bool kept) noexcept {
    if (sps.separate_planes) bits.skip(2);
    const unsigned frame_number = bits.bits(sps.frame_number_bits);
    const unsigned field = sps.fields && bits.flag() ? 1 + bits.bits(1) : 0;
    const unsigned idr_number = idr ? 1 + bits.number() : 0;
    const unsigned order = sps.order_deltas ? bits.number() : bits.bits(sps.order_bits);
    return {1, kept ? 1U : 0U, frame_number, field, idr_number, order};
  }

  // 7.3.3. Slices may come in any order, but a picture has only one that begins with a given block.
  Unit read_slice(std::string_view unit, bool whole) noexcept {
    const bool idr = (byte_at(unit, 0) & 0x1fU) == 5;
    auto bits = BitReader::escaped(unit.substr(1));
    const unsigned first_block = bits.number();
    bits.number();
    const Sps* sps = sps_for(bits.number());
    const Identity identity =
        sps != nullptr ? read_identity(bits, *sps, idr, byte_at(unit, 0) >= 0x20) : Identity{};
    if (!bits.ok()) return whole ? Unit::other : Unit::undecided;
    if (identity == identity_ && first_block != first_block_) return Unit::slice;
    identity_ = identity;
    first_block_ = first_block;
    facts_ = sps != nullptr ? sps->facts : Facts{};
    facts_.closed = idr;
    facts_.recovery = std::exchange(recovery_, {});
    return Unit::picture;
  }

  std::map<unsigned, Sps> sets_;
  std::map<unsigned, unsigned> sps_of_pps_;
  Identity identity_{};
  unsigned first_block_ = 0;
  std::optional<unsigned> recovery_;
};

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
