// Gives a frame without a time stamp the time of the one before it, plus what the parser has
// counted between the two.
#pragma once

#include <cstdint>
#include <cudaload/detail/compiler.hpp>
#include <optional>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

class CUDALOAD_LOCAL Clock {
 public:
  // `counted` is nothing for a frame that the parser does not know of.
  std::int64_t time(std::optional<std::int64_t> stamp,
                    std::optional<std::int64_t> counted) noexcept {
    constexpr std::uint64_t frame_without_rate = 333333;  // As the parser counts.
    if (counted) counted_ = static_cast<std::uint64_t>(*counted);
    if (!counted) offset_ += frame_without_rate;
    if (stamp) offset_ = static_cast<std::uint64_t>(*stamp) - counted_;
    return static_cast<std::int64_t>(counted_ + offset_);
  }

 private:
  std::uint64_t counted_ = 0;
  std::uint64_t offset_ = 0;
};

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
