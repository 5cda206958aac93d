// Turns a launch's arguments into a kernel's parameters.
#pragma once

#include <cudaload/detail/parameter_types.hpp>
#include <cudaload/owner.hpp>
#include <limits>

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

template <int Level>
struct Rank : Rank<Level - 1> {};
template <>
struct Rank<0> {};

template <typename Memory>
CUDALOAD_LOCAL auto parameter(const Memory& memory, Rank<2> /*rank*/) noexcept
    -> decltype(memory.kernel_argument()) {
  return memory.kernel_argument();
}

template <typename Raw>
CUDALOAD_LOCAL Raw raw_handle(const HandleView<Raw>& handle) noexcept {
  return handle.get();
}

template <typename Handle>
CUDALOAD_LOCAL auto parameter(const Handle& handle, Rank<1> /*rank*/) noexcept
    -> decltype(raw_handle(handle)) {
  return raw_handle(handle);
}

template <typename Value>
CUDALOAD_LOCAL const Value& parameter(const Value& value, Rank<0> /*rank*/) noexcept {
  static_assert(
      std::is_trivially_copyable_v<Value> && !std::is_array_v<Value>,
      "A kernel's argument is a buffer, span, texture, surface or trivially copyable value.");
  return value;
}

CUDALOAD_LOCAL inline const char* kernel_name(CUfunction function) noexcept {
  const char* name = cudaload_kernel_name(function);
  return name != nullptr ? name : "The kernel";
}

// The name may be null.
CUDALOAD_LOCAL CUDALOAD_COLD inline bool refuse_types(
    const char* operation, CUfunction function, const char* name,
    const cudaload_signature* signature, std::initializer_list<cudaload_parameter> given,
    Caller caller) {
  std::array<char, 2048> objection{};
  cudaload_kernel_objection(signature, given.begin(), given.size(), objection.data(),
                            objection.size());
  return CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, operation,
                         name != nullptr ? name : kernel_name(function), " ", objection.data());
}

CUDALOAD_LOCAL inline bool check_types(const char* operation, CUfunction function, const char* name,
                                       const cudaload_signature* signature,
                                       std::initializer_list<cudaload_parameter> given,
                                       Caller caller) {
  return cudaload_kernel_accepts(signature, given.begin(), given.size()) != 0 ||
         refuse_types(operation, function, name, signature, given, caller);
}

template <typename Given>
using Passed = std::decay_t<decltype(parameter(std::declval<const Given&>(), Rank<2>()))>;

// The number that an enumeration or a class stands for, or else the type itself.
template <typename T, typename = void>
struct NumberOf {
  using Type = T;
};
template <typename T>
struct NumberOf<T, std::enable_if_t<std::is_enum_v<T>>> {
  using Type = std::underlying_type_t<T>;
};
template <typename T>
struct NumberOf<T, std::enable_if_t<(std::is_class_v<T> || std::is_union_v<T>)&&std::is_scalar_v<
                       decltype(+std::declval<const T&>())>>> {
  using Type = decltype(+std::declval<const T&>());
};

// As C++ converts, except that nothing loses its fraction, no pointer becomes a bool, a handle
// stays whole, and elements keep their distance.
template <typename Given, typename To>
CUDALOAD_LOCAL constexpr bool converts() noexcept {
  using From = Passed<Given>;
  using Number = typename NumberOf<From>::Type;
  constexpr bool is_ours = !std::is_same_v<From, std::decay_t<Given>>;
  if constexpr (!std::is_convertible_v<const From&, To>) {
    return false;
  } else if constexpr (is_ours && std::is_arithmetic_v<To>) {
    return std::is_integral_v<From> && std::is_integral_v<To> && sizeof(To) == sizeof(CUtexObject);
  } else if constexpr (is_ours && std::is_pointer_v<From> && std::is_pointer_v<To>) {
    using Element = std::remove_cv_t<std::remove_pointer_t<From>>;
    using Wanted = std::remove_cv_t<std::remove_pointer_t<To>>;
    if constexpr (std::is_class_v<Wanted> && !std::is_same_v<Element, Wanted>) {
      return sizeof(Element) == sizeof(Wanted);
    } else {
      return true;
    }
  } else if constexpr (std::is_integral_v<To> && std::is_class_v<Number>) {
    // It has several conversions, as __half does.
    return !std::is_convertible_v<const From&, float> &&
           !std::is_convertible_v<const From&, double>;
  } else {
    return !std::is_integral_v<To> || std::is_integral_v<Number>;
  }
}

template <typename Integer>
CUDALOAD_LOCAL constexpr bool is_negative([[maybe_unused]] Integer number) noexcept {
  if constexpr (std::is_signed_v<Integer>) {
    return number < 0;
  } else {
    return false;
  }
}

// Whether the conversion kept the number. A float may round it, but not to infinity.
template <typename To, typename From>
CUDALOAD_LOCAL constexpr bool holds([[maybe_unused]] To value,
                                    [[maybe_unused]] From number) noexcept {
  if constexpr (std::is_integral_v<From> && std::is_integral_v<To>) {
    return static_cast<From>(value) == number && is_negative(value) == is_negative(number);
  } else if constexpr (std::is_floating_point_v<From> && sizeof(To) < sizeof(From)) {
    const auto is_infinite = [](auto each) {
      return (each < 0 ? -each : each) > (std::numeric_limits<decltype(each)>::max)();
    };
    return !is_infinite(value) || is_infinite(number);
  } else {
    return true;
  }
}

enum class Flaw { none, failed, out_of_range };

// One argument of a typed kernel, as the kernel takes it.
template <typename Parameter>
struct Argument {
  template <typename Given,
            typename = std::enable_if_t<!std::is_array_v<Given> && converts<Given, Parameter>()>>
  CUDALOAD_LOCAL_TEMPLATE Argument(const Given& given)
      : value(static_cast<Parameter>(parameter(given, Rank<2>()))) {
    if (has_failed(given)) flaw = Flaw::failed;
    using Number = typename NumberOf<Passed<Given>>::Type;
    if constexpr (std::is_arithmetic_v<Number> && std::is_arithmetic_v<Parameter>) {
      if (!holds(value, static_cast<Number>(parameter(given, Rank<2>()))))
        flaw = Flaw::out_of_range;
    }
  }

  Parameter value;
  Flaw flaw = Flaw::none;
};

template <typename... Flaws>
CUDALOAD_LOCAL CUDALOAD_COLD bool refuse_flaws(CUfunction function, Caller caller, Flaws... each) {
  const std::initializer_list<Flaw> flaws{each...};
  const Flaw* first = flaws.begin();
  while (*first == Flaw::none) ++first;
  if (*first == Flaw::failed) return refuse_failed("launch", caller);
  return CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "launch", kernel_name(function),
                         " has a parameter that cannot hold argument ", first - flaws.begin() + 1,
                         ".");
}

// A value and the place where it was passed, for a function that can have no last parameter.
template <typename Value>
struct Placed {
  template <typename Same,
            typename = std::enable_if_t<std::is_convertible_v<const Same*, const Value*>>>
  CUDALOAD_LOCAL_TEMPLATE Placed(const Same& passed, Caller passed_by = Caller::here()) noexcept
      : value(passed), caller(passed_by) {}

  const Value& value;
  Caller caller;
};

}  // namespace detail
CUDALOAD_END_NAMESPACE
