// Reads the fields of a video header.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudaload/detail/compiler.hpp>
#include <string_view>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

CUDALOAD_LOCAL constexpr unsigned byte_at(std::string_view bytes, std::size_t index) noexcept {
  return index < bytes.size() ? static_cast<std::uint8_t>(bytes[index]) : 0;
}

// Past the end it gives zeros, and is no longer ok().
class CUDALOAD_LOCAL BitReader {
 public:
  explicit BitReader(std::string_view bytes) noexcept : bytes_(bytes) {}

  // For H.264 and HEVC, which put a 3 after two zeros to keep start codes out of their data.
  static BitReader escaped(std::string_view bytes) noexcept {
    BitReader reader(bytes);
    reader.escaped_ = true;
    return reader;
  }

  [[nodiscard]] bool ok() const noexcept { return ok_; }

  bool flag() noexcept {
    if (left_ == 0) load();
    return (byte_ >> --left_ & 1U) != 0;
  }
  unsigned bits(unsigned count) noexcept {
    unsigned value = 0;
    while (count-- > 0) value = value * 2 + (flag() ? 1 : 0);
    return value;
  }
  void skip(std::size_t count) noexcept {
    while (count-- > 0 && ok_) flag();
  }
  // An exp-Golomb number.
  unsigned number() noexcept {
    unsigned zeros = 0;
    while (zeros < 31 && !flag()) ++zeros;
    return (1U << zeros) - 1 + bits(zeros);
  }
  void skip_numbers(unsigned count) noexcept {
    while (count-- > 0 && ok_) number();
  }

 private:
  void load() noexcept {
    if (escaped_ && zeros_ >= 2 && byte_at(bytes_, next_) == 3) {
      ++next_;
      zeros_ = 0;
    }
    ok_ = next_ < bytes_.size();
    byte_ = byte_at(bytes_, next_++);
    zeros_ = byte_ == 0 ? zeros_ + 1 : 0;
    left_ = 8;
  }

  std::string_view bytes_;
  std::size_t next_ = 0;
  unsigned byte_ = 0;
  unsigned left_ = 0;
  unsigned zeros_ = 0;
  bool escaped_ = false;
  bool ok_ = true;
};

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
