// Messages that are put together only when they are needed.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

namespace cudaload::sim::model {

struct Object;

struct Hex {
  std::uint64_t value;
};

/// A text, a number or an object to describe. It refers to what it was made from.
class Piece {
 public:
  Piece(const char* text) : text_(text) {}
  Piece(std::string_view text) : text_(text) {}
  Piece(const std::string& text) : text_(text) {}
  Piece(Hex hex) : form_(Form::hex), number_(hex.value) {}
  Piece(const Object& object) : form_(Form::object), object_(&object) {}
  template <typename T, typename = std::enable_if_t<std::is_integral_v<T>>>
  Piece(T number)
      : form_(std::is_signed_v<T> ? Form::integer : Form::size),
        number_(static_cast<std::uint64_t>(number)) {}

  [[nodiscard]] std::string text() const;

 private:
  enum class Form { text, integer, size, hex, object };
  Form form_ = Form::text;
  std::string_view text_;
  std::uint64_t number_ = 0;
  const Object* object_ = nullptr;
};

using Message = std::initializer_list<Piece>;

std::string join(Message message);

/// Throws `std::invalid_argument` unless a request to the controls makes sense.
void demand(bool condition, Message otherwise);

}  // namespace cudaload::sim::model
