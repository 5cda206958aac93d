// The headers of MPEG-1, MPEG-2, MPEG-4 part 2 and VC-1's advanced profile.
#pragma once

#include <cudaload/video/detail/syntax.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

// In all of them, the header before a group says whether its first picture starts afresh.
class CUDALOAD_LOCAL GroupedSyntax : public Syntax {
 protected:
  explicit GroupedSyntax(std::string_view filler) noexcept : Syntax(filler) {
    facts_.colour = Colour{};
  }

  Unit begin_picture() noexcept {
    facts_.closed = std::exchange(closed_, false);
    return Unit::picture;
  }

  bool closed_ = false;
};

// H.262, 6.2.2. MPEG-1 is the same without the extensions.
class CUDALOAD_LOCAL Mpeg2Syntax final : public GroupedSyntax {
 public:
  Mpeg2Syntax() noexcept : GroupedSyntax("\xb2\x80") {}

  Unit read(std::string_view unit, bool whole) override {
    BitReader bits(unit);
    const unsigned code = bits.bits(8);
    if (code == 0) return begin_picture();
    if (code != 0xb3 && code != 0xb5 && code != 0xb8) return Unit::other;
    if (!whole) return Unit::undecided;
    if (code == 0xb3) {
      headers_ = {{0, std::string(unit)}};
      facts_.colour = Colour{};
    } else if (code == 0xb8) {
      bits.skip(25);
      closed_ = bits.flag();
    } else {
      read_extension(bits, unit);
    }
    return code == 0xb5 ? Unit::other : Unit::header;
  }

 private:
  void read_extension(BitReader& bits, std::string_view unit) {
    const unsigned id = bits.bits(4);
    if (id == 1 || id == 2) put(headers_, id, unit);
    bits.skip(3);
    if (id != 2 || !bits.flag()) return;
    bits.skip(16);
    const unsigned matrix = bits.bits(8);
    if (matrix != 0) facts_.colour = Colour{matrix, false};
  }
};

// ISO/IEC 14496-2, 6.2.2 to 6.2.5.
class CUDALOAD_LOCAL Mpeg4Syntax final : public GroupedSyntax {
 public:
  Mpeg4Syntax() noexcept : GroupedSyntax("\xb2\x80") {}

  Unit read(std::string_view unit, bool whole) override {
    BitReader bits(unit);
    const unsigned code = bits.bits(8);
    if (code == 0xb6) return begin_picture();
    if (code > 0x2f && code != 0xb0 && code != 0xb3 && code != 0xb5) return Unit::other;
    if (!whole) return Unit::undecided;
    if (code == 0xb3) {
      bits.skip(18);
      closed_ = bits.flag();
    } else if (code == 0xb5) {
      put(headers_, 1, unit);
      facts_.colour = read_visual_object(bits);
    } else {
      put(headers_, code == 0xb0 ? 0 : 2 + code / 0x20, unit);  // Sequence; object; layer.
    }
    return Unit::header;
  }

 private:
  static Colour read_visual_object(BitReader& bits) noexcept {
    Colour colour;
    if (bits.flag()) bits.skip(7);
    if (bits.bits(4) != 1 || !bits.flag()) return colour;
    bits.skip(3);
    colour.full_range = bits.flag();
    if (!bits.flag()) return colour;
    bits.skip(16);
    const unsigned matrix = bits.bits(8);
    if (matrix != 0) colour.matrix = matrix;
    return colour;
  }
};

// SMPTE 421M, annex E. Both fields of a frame count as one picture.
class CUDALOAD_LOCAL Vc1Syntax final : public GroupedSyntax {
 public:
  Vc1Syntax() noexcept : GroupedSyntax("\x1f\x80") {}

  Unit read(std::string_view unit, bool whole) override {
    const unsigned code = byte_at(unit, 0);
    if (code == 0x0d) return begin_picture();
    if (code != 0x0e && code != 0x0f) return Unit::other;
    if (!whole) return Unit::undecided;
    if (code == 0x0e) closed_ = (byte_at(unit, 1) & 0x40U) != 0;
    put(headers_, 0x0f - code, unit);
    return Unit::header;
  }
};

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
