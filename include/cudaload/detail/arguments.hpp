// Turns a launch's arguments into a kernel's parameters, and describes their types.
#pragma once

#include <cudaload/detail/optional_calls.hpp>
#include <cudaload/owner.hpp>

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

template <typename T>
CUDALOAD_LOCAL constexpr cudaload_type type_of() noexcept {
  if constexpr (std::is_enum_v<T>) return type_of<std::underlying_type_t<T>>();
  if (std::is_pointer_v<T> || std::is_null_pointer_v<T>) return CUDALOAD_TYPE_POINTER;
  if (std::is_floating_point_v<T>) return CUDALOAD_TYPE_FLOATING;
  if (std::is_same_v<T, CUdeviceptr>) return CUDALOAD_TYPE_ADDRESS;
  if (!std::is_integral_v<T>) return CUDALOAD_TYPE_UNKNOWN;
  return std::is_signed_v<T> ? CUDALOAD_TYPE_SIGNED : CUDALOAD_TYPE_UNSIGNED;
}

template <typename T>
CUDALOAD_LOCAL constexpr cudaload_parameter describe_parameter() noexcept {
  // NOLINTBEGIN(bugprone-sizeof-expression): the size of a pointer is meant.
  cudaload_parameter described{sizeof(T), type_of<std::remove_cv_t<T>>(), 0, 0};
  using Element = std::remove_cv_t<std::remove_pointer_t<T>>;
  if constexpr (std::is_pointer_v<T> && std::is_scalar_v<Element>) {
    described.element_type = type_of<Element>();
    described.element_size = sizeof(Element);
  }
  // NOLINTEND(bugprone-sizeof-expression)
  return described;
}

CUDALOAD_LOCAL inline const char* kernel_name(CUfunction function) noexcept {
  const char* name = nullptr;
  const bool known =
      function != nullptr && has_kernel_names && cuFuncGetName(&name, function) == CUDA_SUCCESS;
  return known ? name : "The kernel";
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

// As C++ converts, except that nothing loses its fraction, and no pointer becomes a bool.
template <typename From, typename To>
CUDALOAD_LOCAL constexpr bool converts() noexcept {
  const bool is_whole = std::is_integral_v<From> || std::is_enum_v<From>;
  return std::is_convertible_v<const From&, To> &&
         (!std::is_integral_v<To> || is_whole || std::is_class_v<From>);
}

template <typename Integer>
CUDALOAD_LOCAL constexpr bool is_negative([[maybe_unused]] Integer number) noexcept {
  if constexpr (std::is_signed_v<Integer>) {
    return number < 0;
  } else {
    return false;
  }
}

enum class Flaw { none, failed, out_of_range };

// One argument of a typed kernel, as the kernel takes it.
template <typename Parameter>
struct Argument {
  template <typename Given, typename = std::enable_if_t<!std::is_array_v<Given> &&
                                                        converts<Passed<Given>, Parameter>()>>
  CUDALOAD_LOCAL_TEMPLATE Argument(const Given& given)
      : value(static_cast<Parameter>(parameter(given, Rank<2>()))) {
    if (has_failed(given)) flaw = Flaw::failed;
    if constexpr (std::is_integral_v<Given> && std::is_integral_v<Parameter>) {
      if (static_cast<Given>(value) != given || is_negative(value) != is_negative(given))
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
