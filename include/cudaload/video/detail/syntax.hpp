// What the splitter asks about a codec whose stream is made of units that follow start codes.
#pragma once

#include <cudaload/video/detail/bit_reader.hpp>
#include <cudaload/video/detail/facts.hpp>
#include <map>
#include <string>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

CUDALOAD_LOCAL inline constexpr std::string_view start_code("\0\0\1", 3);

// Not with `[]`, for which GCC makes a unique symbol, and so keeps a plugin from being unloaded.
template <typename Value, typename From>
CUDALOAD_LOCAL void put(std::map<unsigned, Value>& map, unsigned key, const From& value) {
  map.erase(key);
  map.emplace(key, value);
}

enum class Unit {
  undecided,  // More of it is needed.
  header,     // It belongs to the next picture, unless a slice of this one follows.
  picture,    // It begins a picture.
  slice,      // It continues a picture.
  other,      // It stays with the unit before it.
};

class CUDALOAD_LOCAL Syntax {
 public:
  Syntax(const Syntax&) = delete;
  Syntax& operator=(const Syntax&) = delete;
  virtual ~Syntax() = default;

  // `unit` has no start code and is not empty. It is only the beginning of one unless `whole`.
  virtual Unit read(std::string_view unit, bool whole) = 0;

  // Of the last picture.
  [[nodiscard]] const Facts& facts() const noexcept { return facts_; }

  // The headers in force, as a stream that prepares a new parser for the pictures to come.
  [[nodiscard]] std::string headers() const {
    std::string bytes;
    for (const auto& [place, unit] : headers_) bytes.append(start_code).append(unit);
    if (!bytes.empty()) bytes.append(start_code).append(filler_);
    return bytes;
  }

 protected:
  // `filler` is a unit that means nothing. It keeps the rest of a cut unit out of the last header.
  explicit Syntax(std::string_view filler) noexcept : filler_(filler) {}

  Facts facts_;
  std::map<unsigned, std::string> headers_;  // In the order in which a parser needs them.

 private:
  std::string_view filler_;
};

CUDALOAD_LOCAL inline Chroma read_chroma(BitReader& sps) noexcept {
  return static_cast<Chroma>(sps.number() % 4);
}

// The offsets of H.264 and HEVC count chroma samples, and pairs of rows if pictures may be fields.
// A crop that leaves nothing is ignored.
CUDALOAD_LOCAL inline Crop read_crop(BitReader& sps, Size coded, Chroma chroma,
                                     bool fields) noexcept {
  const Crop everything{0, 0, coded.width, coded.height};
  if (!sps.flag()) return everything;
  const std::uint64_t across = chroma == Chroma::yuv420 || chroma == Chroma::yuv422 ? 2 : 1;
  const std::uint64_t down = std::uint64_t{chroma == Chroma::yuv420 ? 2U : 1U} * (fields ? 2 : 1);
  const std::uint64_t left = sps.number() * across;
  const std::uint64_t right = sps.number() * across;
  const std::uint64_t top = sps.number() * down;
  const std::uint64_t bottom = sps.number() * down;
  if (left + right >= coded.width || top + bottom >= coded.height) return everything;
  return {static_cast<unsigned>(left), static_cast<unsigned>(top),
          coded.width - static_cast<unsigned>(right), coded.height - static_cast<unsigned>(bottom)};
}

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
