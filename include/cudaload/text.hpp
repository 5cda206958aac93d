/** @file
 *  A small owning string. `<string>` alone takes longer to compile than the rest of the layer.
 */
#pragma once

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <utility>

namespace cudaload {

/** Characters followed by a zero. It converts to `std::string_view`. Nothing here throws: what
 *  does not fit in memory is left out. As thread-safe as `std::string`.
 */
class Text {
 public:
  /** A string or an integer to append. It refers to the string, and copies nothing. */
  class Piece {
   public:
    Piece(const char* text) noexcept : text_(text != nullptr ? text : "") {}
    template <typename String, typename = decltype(std::string_view(std::declval<const String&>())),
              typename = decltype(std::declval<const String&>().size())>
    Piece(const String& text) noexcept : text_(text) {}
    template <typename Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
    Piece(Integer number) noexcept
        : bits_(static_cast<unsigned long long>(number)),
          format_(std::is_signed_v<Integer> ? Format::with_sign : Format::without_sign) {}

   private:
    friend class Text;
    enum class Format { text, with_sign, without_sign };
    std::string_view text_;
    unsigned long long bits_ = 0;
    Format format_ = Format::text;
  };
  /** Such as `{"cannot allocate ", bytes, " bytes"}`. */
  using Pieces = std::initializer_list<Piece>;

  Text() = default;
  /** Joins the pieces. */
  Text(Pieces pieces) noexcept { append(pieces); }
  Text(const Text& other) noexcept { add(other); }
  Text(Text&& other) noexcept : data_(other.data_), size_(other.size_) {
    other.data_ = nullptr;
    other.size_ = 0;
  }
  Text& operator=(Text other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Text() { std::free(data_); }

  /** Appends pieces that are no part of this text. False if memory ran out. */
  bool append(Pieces pieces) noexcept {
    bool whole = true;
    for (const Piece& piece : pieces) whole = whole && add_piece(piece);
    return whole;
  }

  /** The characters; never null. */
  [[nodiscard]] const char* c_str() const noexcept { return data_ != nullptr ? data_ : ""; }
  /** How many characters there are before the final zero. */
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  /** Whether there are none. */
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
  /** A view that is valid until this text changes or ends. */
  operator std::string_view() const noexcept { return {c_str(), size_}; }

  /** Compares the characters. */
  bool operator==(std::string_view other) const noexcept { return other.compare(*this) == 0; }
  /** Compares the characters. */
  bool operator!=(std::string_view other) const noexcept { return !(*this == other); }
  /** Writes the characters to an output stream. */
  template <typename Output, typename = typename Output::traits_type>
  friend Output& operator<<(Output& output, const Text& text) {
    output << std::string_view(text);
    return output;
  }

 private:
  bool add(std::string_view text) noexcept {
    if (text.empty()) return true;
    void* grown = std::realloc(data_, size_ + text.size() + 1);
    if (grown == nullptr) return false;
    data_ = static_cast<char*>(grown);
    std::memcpy(data_ + size_, text.data(), text.size());
    size_ += text.size();
    data_[size_] = '\0';
    return true;
  }

  bool add_piece(const Piece& piece) noexcept {
    if (piece.format_ == Piece::Format::text) return add(piece.text_);
    std::array<char, 32> digits{};
    if (piece.format_ == Piece::Format::with_sign) {
      std::snprintf(digits.data(), digits.size(), "%lld", static_cast<long long>(piece.bits_));
    } else {
      std::snprintf(digits.data(), digits.size(), "%llu", piece.bits_);
    }
    return add(digits.data());
  }

  char* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace cudaload
