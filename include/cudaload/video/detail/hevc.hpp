// The headers of HEVC. The numbers in comments are sections of H.265.
#pragma once

#include <cudaload/video/detail/hevc_references.hpp>
#include <cudaload/video/detail/syntax.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

class CUDALOAD_LOCAL HevcSyntax final : public Syntax {
 public:
  HevcSyntax() noexcept : Syntax("\x4c\x01\xff\x80") {}

  Unit read(std::string_view unit, bool whole) override {
    auto bits = BitReader::escaped(unit);
    const unsigned type = bits.bits(7);
    const unsigned layer = bits.bits(6);
    bits.skip(3);
    if (!bits.ok()) return whole ? Unit::other : Unit::undecided;
    if (layer != 0) return Unit::other;  // Only the base layer is shown.
    if (type <= 9 || (type >= 16 && type <= 21)) return read_slice(bits, type, whole);
    if (type == 35 || type == 39) return Unit::header;
    if (type < 32 || type > 34) return Unit::other;
    if (!whole) return Unit::undecided;
    if (type == 32) put(headers_, bits.bits(4), unit);
    if (type == 33) read_sps(bits, unit);
    if (type == 34) read_pps(bits, unit);
    return Unit::header;
  }

 private:
  struct Sps {
    Facts facts;
    bool separate_planes = false;
    unsigned order_bits = 0;
    std::vector<ReferenceSet> reference_sets;
  };
  struct Pps {
    unsigned sps = 0;
    bool has_output_flag = false;
    unsigned extra_bits = 0;
  };

  // 7.3.4.
  static void skip_scaling_lists(BitReader& bits) noexcept {
    for (unsigned list = 0; list < 20; ++list) {
      const unsigned numbers = list < 6 ? 16 : 64 + list / 12;
      bits.skip_numbers(bits.flag() ? numbers : 1);
    }
  }

  // From the end of the crop to the end of the short-term sets.
  static void read_references(BitReader& bits, unsigned sub_layers, Sps& sps) {
    bits.skip_numbers(2);
    sps.order_bits = std::min(bits.number(), 12U) + 4;
    bits.skip_numbers(3 * (bits.flag() ? sub_layers + 1 : 1) + 6);
    const bool scaled = bits.flag();
    if (scaled && bits.flag()) skip_scaling_lists(bits);
    bits.skip(2);
    if (bits.flag()) {
      bits.skip(8);
      bits.skip_numbers(2);
      bits.skip(1);
    }
    for (unsigned count = std::min(bits.number(), 64U); count > 0; --count) {
      sps.reference_sets.push_back(read_reference_set(bits, sps.reference_sets, false));
    }
  }

  // 7.3.2.2.1 and 7.3.3.
  void read_sps(BitReader& bits, std::string_view unit) {
    constexpr std::size_t profile_bits = 88;
    constexpr std::size_t level_bits = 8;
    bits.skip(4);
    const unsigned sub_layers = bits.bits(3);
    bits.skip(1 + profile_bits + level_bits);
    std::size_t sub_layer_bits = 0;
    for (unsigned i = 0; sub_layers > 0 && i < 8; ++i) {
      if (bits.flag() && i < sub_layers) sub_layer_bits += profile_bits;
      if (bits.flag() && i < sub_layers) sub_layer_bits += level_bits;
    }
    bits.skip(sub_layer_bits);
    const unsigned id = bits.number();
    const Chroma chroma = read_chroma(bits);
    Sps sps;
    sps.separate_planes = chroma == Chroma::yuv444 && bits.flag();
    sps.facts.coded = {bits.number(), bits.number()};
    sps.facts.crop = read_crop(bits, sps.facts.coded, chroma, false);
    read_references(bits, sub_layers, sps);
    if (!bits.ok() || id >= 16) return;
    put(sps_, id, sps);
    put(headers_, 16 + id, unit);
  }

  // 7.3.2.3.1.
  void read_pps(BitReader& bits, std::string_view unit) {
    const unsigned id = bits.number();
    Pps pps;
    pps.sps = bits.number();
    bits.skip(1);
    pps.has_output_flag = bits.flag();
    pps.extra_bits = bits.bits(3);
    if (!bits.ok() || id >= 64) return;
    put(pps_, id, pps);
    put(headers_, 32 + id, unit);
  }

  // 7.3.6.1, in the first slice of a picture that is no key frame.
  static std::vector<int> read_distances(BitReader& bits, const Pps& pps, const Sps& sps) {
    bits.skip(pps.extra_bits);
    bits.number();
    bits.skip((pps.has_output_flag ? 1U : 0U) + (sps.separate_planes ? 2U : 0U) + sps.order_bits);
    const auto& sets = sps.reference_sets;
    unsigned index_bits = 0;
    while (std::size_t{1} << index_bits < sets.size()) ++index_bits;
    const ReferenceSet set = bits.flag() && !sets.empty()
                                 ? sets[bits.bits(index_bits) % sets.size()]
                                 : read_reference_set(bits, sets, true);
    std::vector<int> distances;
    for (const KeptPicture& each : set) {
      if (each.used) distances.push_back(each.distance);
    }
    return distances;
  }

  Unit read_slice(BitReader& bits, unsigned type, bool whole) {
    const bool first = bits.flag();
    if (type >= 16) bits.skip(1);
    const auto pps = pps_.find(bits.number());
    const auto sps = pps != pps_.end() ? sps_.find(pps->second.sps) : sps_.end();
    Facts facts = sps != sps_.end() ? sps->second.facts : Facts{};
    facts.closed = type == 19 || type == 20;
    facts.leading = type >= 6 && type <= 9;
    facts.self_contained = type == 6 || type == 7;
    if (first && type < 16 && sps != sps_.end()) {
      facts.distances = read_distances(bits, pps->second, sps->second);
    }
    if (!bits.ok()) return whole ? Unit::other : Unit::undecided;
    facts_ = facts;
    return first ? Unit::picture : Unit::slice;
  }

  std::map<unsigned, Sps> sps_;
  std::map<unsigned, Pps> pps_;
};

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
