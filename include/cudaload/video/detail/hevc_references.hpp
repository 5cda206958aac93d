// HEVC's short-term reference picture sets: H.265, 7.3.7 and 7.4.8.
#pragma once

#include <algorithm>
#include <cudaload/video/detail/bit_reader.hpp>
#include <vector>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

struct CUDALOAD_LOCAL KeptPicture {
  int distance = 0;  // In display order, from the picture that has the set.
  bool used = false;
};

// The earlier pictures and then the later ones, each with the nearest first.
using ReferenceSet = std::vector<KeptPicture>;

CUDALOAD_LOCAL inline int read_distance(BitReader& bits) noexcept {
  return static_cast<int>(bits.number() % 0x8000) + 1;
}

CUDALOAD_LOCAL inline ReferenceSet read_predicted_set(BitReader& bits, ReferenceSet from) {
  const int sign = bits.flag() ? -1 : 1;
  const int shift = sign * read_distance(bits);
  from.emplace_back();  // The picture that had that set.
  ReferenceSet set;
  for (const KeptPicture& each : from) {
    const bool used = bits.flag();
    const bool kept = used || bits.flag();
    if (kept && each.distance + shift != 0) set.push_back({each.distance + shift, used});
  }
  std::sort(set.begin(), set.end(), [](const KeptPicture& a, const KeptPicture& b) {
    return a.distance < 0 && b.distance < 0 ? a.distance > b.distance : a.distance < b.distance;
  });
  return set;
}

// `earlier` are the sets of the SPS that come before it, which for a slice's own set is all of
// them.
CUDALOAD_LOCAL inline ReferenceSet read_reference_set(BitReader& bits,
                                                      const std::vector<ReferenceSet>& earlier,
                                                      bool in_slice) {
  if (!earlier.empty() && bits.flag()) {
    const std::size_t back = in_slice ? bits.number() % earlier.size() : 0;
    return read_predicted_set(bits, earlier[earlier.size() - 1 - back]);
  }
  const unsigned before = std::min(bits.number(), 16U);
  const unsigned after = std::min(bits.number(), 16U);
  ReferenceSet set;
  int distance = 0;
  for (unsigned i = 0; i < before + after; ++i) {
    if (i == before) distance = 0;
    distance += (i < before ? -1 : 1) * read_distance(bits);
    set.push_back({distance, bits.flag()});
  }
  return set;
}

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
