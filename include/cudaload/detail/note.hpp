// The words of an error's note. They are joined only once a call has failed.
#pragma once

#include <array>
#include <cstdio>
#include <cudaload/detail/compiler.hpp>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

// A string, which it refers to, or an integer.
class Piece {
 public:
  CUDALOAD_LOCAL Piece(const char* text) noexcept : text_(text != nullptr ? text : "") {}
  template <typename String, typename = decltype(std::string_view(std::declval<const String&>())),
            typename = decltype(std::declval<const String&>().size())>
  CUDALOAD_LOCAL Piece(const String& text) noexcept : text_(text) {}
  template <typename Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  CUDALOAD_LOCAL Piece(Integer number) noexcept
      : bits_(static_cast<unsigned long long>(number)),
        format_(std::is_signed_v<Integer> ? Format::with_sign : Format::without_sign) {}

  // std::to_string would bring a unique symbol, which keeps a plugin from being unloaded.
  CUDALOAD_LOCAL void append_to(std::string& joined) const {
    std::array<char, 32> digits{};
    if (format_ == Format::with_sign)
      std::snprintf(digits.data(), digits.size(), "%lld", static_cast<long long>(bits_));
    if (format_ == Format::without_sign) std::snprintf(digits.data(), digits.size(), "%llu", bits_);
    joined.append(text_).append(digits.data());
  }

 private:
  enum class Format { text, with_sign, without_sign };
  std::string_view text_;
  unsigned long long bits_ = 0;
  Format format_ = Format::text;
};

// Such as {"cannot allocate ", bytes, " bytes"}.
using Pieces = std::initializer_list<Piece>;

CUDALOAD_LOCAL inline std::string join(Pieces pieces) {
  std::string joined;
  for (const Piece& piece : pieces) piece.append_to(joined);
  return joined;
}

}  // namespace detail
CUDALOAD_END_NAMESPACE
