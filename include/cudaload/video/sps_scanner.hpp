// Reads from the sequence parameter sets (SPS) of H.264 and HEVC what NVIDIA's parser does not
// tell. That may report the left and top of the crop as zero, and drops a very large sequence in
// silence.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <cudaload/detail/namespace.hpp>
#include <cudaload/video/format.hpp>
#include <optional>
#include <vector>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

// Reads the standards' u(n) and ue(v) fields. Past the end it gives zeros, and is no longer ok().
class BitReader {
 public:
  explicit BitReader(const std::vector<std::uint8_t>& bytes) noexcept : bytes_(bytes) {}

  [[nodiscard]] bool ok() const noexcept { return position_ <= bytes_.size() * 8; }
  void skip(std::size_t count) noexcept { position_ += count; }

  bool flag() noexcept {
    const std::size_t at = position_++;
    return ok() && (bytes_[at / 8] & (0x80U >> at % 8)) != 0;
  }
  unsigned bits(unsigned count) noexcept {
    unsigned value = 0;
    while (count-- > 0) value = value * 2 + (flag() ? 1 : 0);
    return value;
  }
  unsigned number() noexcept {
    unsigned zeros = 0;
    while (zeros < 31 && !flag()) ++zeros;
    return (1U << zeros) - 1 + bits(zeros);
  }
  void skip_numbers(unsigned count) noexcept {
    while (count-- > 0 && ok()) number();
  }

 private:
  const std::vector<std::uint8_t>& bytes_;
  std::size_t position_ = 0;
};

struct Geometry {
  Size coded;
  Size margin;
};

// The offsets are counted in chroma samples, and in pairs of rows if pictures may be fields.
inline std::optional<Geometry> read_crop(BitReader& sps, Size coded, Chroma chroma,
                                         bool fields) noexcept {
  Size margin;
  if (sps.flag()) {
    margin.width = sps.number() * (chroma == Chroma::yuv420 || chroma == Chroma::yuv422 ? 2 : 1);
    sps.number();
    margin.height = sps.number() * (chroma == Chroma::yuv420 ? 2 : 1) * (fields ? 2 : 1);
  }
  return sps.ok() ? std::optional(Geometry{coded, margin}) : std::nullopt;
}

inline Chroma read_chroma(BitReader& sps) noexcept {
  const auto chroma = static_cast<Chroma>(sps.number() % 4);
  if (chroma == Chroma::yuv444) sps.skip(1);
  return chroma;
}

// H.264, 7.3.2.1.1.1. A list ends early when its running value reaches zero.
inline void skip_scaling_list(BitReader& sps, int length) noexcept {
  for (unsigned scale = 8; length > 0 && scale != 0; --length) {
    const unsigned code = sps.number();
    scale = (code % 2 != 0 ? scale + (code + 1) / 2 : scale - code / 2) % 256;
  }
}

// H.264, 7.3.2.1.1.
inline std::optional<Geometry> read_h264(BitReader sps) noexcept {
  sps.skip(8);
  const unsigned profile = sps.bits(8);
  sps.skip(16);
  sps.number();
  Chroma chroma = Chroma::yuv420;
  if (profile != 66 && profile != 77 && profile != 88) {  // Baseline, Main and Extended.
    chroma = read_chroma(sps);
    sps.skip_numbers(2);
    sps.skip(1);
    if (sps.flag()) {
      for (int list = 0; list < (chroma == Chroma::yuv444 ? 12 : 8); ++list) {
        if (sps.flag()) skip_scaling_list(sps, list < 6 ? 16 : 64);
      }
    }
  }
  sps.number();
  const unsigned order_count_type = sps.number();
  if (order_count_type == 0) sps.number();
  if (order_count_type == 1) {
    sps.skip(1);
    sps.skip_numbers(2);
    sps.skip_numbers(sps.number());
  }
  sps.number();
  sps.skip(1);
  Size coded{(sps.number() + 1) * 16, (sps.number() + 1) * 16};
  const bool fields = !sps.flag();
  if (fields) coded.height *= 2;
  sps.skip(fields ? 2 : 1);
  return read_crop(sps, coded, chroma, fields);
}

// H.265, 7.3.2.2.1 and 7.3.3.
inline std::optional<Geometry> read_hevc(BitReader sps) noexcept {
  constexpr std::size_t profile_bits = 88;
  constexpr std::size_t level_bits = 8;
  sps.skip(7);
  if (sps.bits(6) != 0) return std::nullopt;  // Only the base layer is shown.
  sps.skip(7);
  const unsigned sub_layers = sps.bits(3);
  sps.skip(1 + profile_bits + level_bits);
  std::size_t sub_layer_bits = 0;
  for (unsigned i = 0; sub_layers > 0 && i < 8; ++i) {
    if (sps.flag() && i < sub_layers) sub_layer_bits += profile_bits;
    if (sps.flag() && i < sub_layers) sub_layer_bits += level_bits;
  }
  sps.skip(sub_layer_bits);
  sps.number();
  const Chroma chroma = read_chroma(sps);
  const Size coded{sps.number(), sps.number()};
  return read_crop(sps, coded, chroma, false);
}

// Follows a byte stream that comes in pieces of any size.
class SpsScanner {
 public:
  explicit SpsScanner(Codec codec) noexcept : codec_(codec) {}

  // The columns and rows to leave out at the left and top, by the last whole SPS.
  [[nodiscard]] Size margin() const noexcept { return margin_; }
  // The size, of all so far, with the longest side.
  [[nodiscard]] Size largest() const noexcept { return largest_; }

  // Reads until the margin changes or the bytes end. Returns how many it read.
  std::size_t scan(const std::uint8_t* bytes, std::size_t size) {
    if (codec_ != Codec::h264 && codec_ != Codec::hevc) return size;
    const Size before = margin_;
    std::size_t at = 0;
    while (at < size && margin_ == before) {
      if (state_ == State::elsewhere && zeros_ == 0) {
        const void* zero = std::memchr(bytes + at, 0, size - at);
        if (zero == nullptr) return size;
        at = static_cast<std::size_t>(static_cast<const std::uint8_t*>(zero) - bytes);
      }
      take(bytes[at++]);
    }
    return at;
  }

 private:
  enum class State { elsewhere, after_start_code, in_sps };
  static constexpr std::size_t longest_sps = 4096;

  void read_sps() noexcept {
    const BitReader sps(sps_);
    const auto found = codec_ == Codec::h264 ? read_h264(sps) : read_hevc(sps);
    if (!found) return;
    margin_ = found->margin;
    const auto longer_side = [](Size size) { return std::max(size.width, size.height); };
    if (longer_side(found->coded) > longer_side(largest_)) largest_ = found->coded;
  }

  void take(std::uint8_t byte) {
    const bool after_two_zeros = zeros_ == 2;
    zeros_ = byte != 0 ? 0 : zeros_ + (after_two_zeros ? 0 : 1);
    if (after_two_zeros && byte == 1) {
      if (state_ == State::in_sps) read_sps();
      state_ = State::after_start_code;
      sps_.clear();
      return;
    }
    if (state_ == State::after_start_code) {
      const bool is_sps = codec_ == Codec::h264 ? (byte & 0x9fU) == 7 : byte >> 1U == 33;
      state_ = is_sps ? State::in_sps : State::elsewhere;
    }
    const bool is_escape = after_two_zeros && byte == 3;
    if (state_ == State::in_sps && !is_escape && sps_.size() < longest_sps) sps_.push_back(byte);
  }

  Codec codec_;
  State state_ = State::elsewhere;
  int zeros_ = 0;
  std::vector<std::uint8_t> sps_;
  Size margin_;
  Size largest_;
};

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
