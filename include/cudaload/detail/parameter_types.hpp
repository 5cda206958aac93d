// Describes C++ types, for comparing them with what device code declares.
#pragma once

#include <climits>
#include <cudaload/error.hpp>
#include <type_traits>
#include <utility>

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

template <typename T>
CUDALOAD_LOCAL constexpr cudaload_type type_of() noexcept {
  if constexpr (std::is_enum_v<T>) return type_of<std::underlying_type_t<T>>();
  if (std::is_pointer_v<T> || std::is_null_pointer_v<T>) return CUDALOAD_TYPE_POINTER;
  if (std::is_floating_point_v<T>) return CUDALOAD_TYPE_FLOATING;
  if (std::is_same_v<T, CUdeviceptr>) return CUDALOAD_TYPE_ADDRESS;
  if (!std::is_integral_v<T>) return CUDALOAD_TYPE_UNKNOWN;
  return std::is_signed_v<T> ? CUDALOAD_TYPE_SIGNED : CUDALOAD_TYPE_UNSIGNED;
}

// Initializes a member of that type, and of no other.
template <typename Number, std::size_t>
struct Exactly {
  template <typename Member, typename = std::enable_if_t<std::is_same_v<Member, Number>>>
  operator Member() const;
};

template <typename Class, typename Number, typename Indices, typename = void>
struct HasMembers : std::false_type {};
template <typename Class, typename Number, std::size_t... Index>
struct HasMembers<Class, Number, std::index_sequence<Index...>,
                  decltype(void(Class{Exactly<Number, Index>()...}))> : std::true_type {};

template <typename Class, typename Number, typename = void>
struct IsComplexOf : std::false_type {};
template <typename Class, typename Number>
struct IsComplexOf<Class, Number, decltype(void(std::declval<const Class&>().imag()))>
    : std::is_same<decltype(std::declval<const Class&>().imag()), Number> {};

// Whether a class is known to have nothing but such numbers in it.
template <typename Class, typename Number>
CUDALOAD_LOCAL constexpr bool is_made_of() noexcept {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): the next line checks that it divides.
  constexpr std::size_t count = sizeof(Class) / sizeof(Number);
  if constexpr (count * sizeof(Number) != sizeof(Class) || count > 16 || std::is_union_v<Class>) {
    return false;
  } else if constexpr (std::is_aggregate_v<Class>) {
    return HasMembers<Class, Number, std::make_index_sequence<count>>::value;
  } else {
    return count == 2 && IsComplexOf<Class, Number>::value;
  }
}

CUDALOAD_LOCAL constexpr unsigned char class_type(cudaload_type members,
                                                  std::size_t size) noexcept {
  unsigned type = members;
  for (size = size < 256 ? size : 256; size != 0; size /= 2) type += CUDALOAD_TYPE_CLASS;
  return static_cast<unsigned char>(type);
}

template <typename Class>
CUDALOAD_LOCAL constexpr unsigned char class_type_among() noexcept {
  return class_type(CUDALOAD_TYPE_UNKNOWN, alignof(Class));
}
template <typename Class, typename Number, typename... Others>
CUDALOAD_LOCAL constexpr unsigned char class_type_among() noexcept {
  if constexpr (is_made_of<Class, Number>()) {
    return class_type(type_of<Number>(), sizeof(Number));
  } else {
    return class_type_among<Class, Others...>();
  }
}

template <typename T>
CUDALOAD_LOCAL constexpr unsigned char describe_type() noexcept {
  if constexpr (std::is_class_v<T> || std::is_union_v<T>) {
    return class_type_among<T, float, double, int, unsigned, short, unsigned short, char,
                            signed char, unsigned char, long, unsigned long, long long,
                            unsigned long long>();
  } else {
    return type_of<T>();
  }
}

// NOLINTBEGIN(bugprone-sizeof-expression): the size of a pointer is meant.
// It is false for void, functions and classes that are only declared.
template <typename T, typename = void>
struct IsElement : std::false_type {};
template <typename T>
struct IsElement<T, std::enable_if_t<std::is_object_v<T> && sizeof(T) <= USHRT_MAX>>
    : std::true_type {};

template <typename T>
CUDALOAD_LOCAL constexpr cudaload_parameter describe_parameter() noexcept {
  constexpr unsigned char type = describe_type<std::remove_cv_t<T>>();
  using Element = std::remove_cv_t<std::remove_all_extents_t<std::remove_pointer_t<T>>>;
  if constexpr (std::conjunction_v<std::is_pointer<T>, IsElement<Element>>) {
    constexpr unsigned char element_type = describe_type<Element>();
    return {sizeof(T), type, element_type, sizeof(Element)};
  } else {
    return {sizeof(T), type, 0, 0};
  }
}
// NOLINTEND(bugprone-sizeof-expression)

}  // namespace detail
CUDALOAD_END_NAMESPACE
