// Turns a launch's arguments into a kernel's parameters, and checks them against what it declares.
#pragma once

#include <cstdint>
#include <cudaload/detail/optional_calls.hpp>
#include <cudaload/owner.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

template <int Level>
struct Rank : Rank<Level - 1> {};
template <>
struct Rank<0> {};

template <typename Memory>
auto parameter(const Memory& memory, Rank<2> /*rank*/) noexcept
    -> decltype(memory.kernel_argument()) {
  return memory.kernel_argument();
}

template <typename Raw>
Raw raw_handle(const HandleView<Raw>& handle) noexcept {
  return handle.get();
}

template <typename Handle>
auto parameter(const Handle& handle, Rank<1> /*rank*/) noexcept -> decltype(raw_handle(handle)) {
  return raw_handle(handle);
}

template <typename Value>
const Value& parameter(const Value& value, Rank<0> /*rank*/) noexcept {
  static_assert(
      std::is_trivially_copyable_v<Value> && !std::is_array_v<Value>,
      "A kernel's argument is a buffer, span, texture, surface or trivially copyable value.");
  return value;
}

// A digest of the parameters' sizes, so that checking a launch is one comparison. Never zero.
using Signature = std::uint64_t;
constexpr Signature unknown_signature = 0;
constexpr Signature empty_signature = 1;

constexpr Signature extend(Signature signature, std::size_t size) noexcept {
  return (signature + 2 * size) * 0x100000001b3ULL;
}

template <typename... Parameters>
constexpr Signature signature_of() noexcept {
  Signature signature = empty_signature;
  static_cast<void>(((signature = extend(signature, sizeof(Parameters))), ..., 0));
  return signature;
}

// Lists the sizes too, if asked. The driver ends the parameters with CUDA_ERROR_INVALID_VALUE.
inline Signature read_signature(CUfunction function, std::string* sizes = nullptr) noexcept {
  if (function == nullptr || !has_parameter_sizes) return unknown_signature;
  Signature signature = empty_signature;
  for (std::size_t index = 0;; ++index) {
    std::size_t offset = 0;
    std::size_t size = 0;
    const CUresult result = cuFuncGetParamInfo(function, index, &offset, &size);
    if (result != CUDA_SUCCESS)
      return result == CUDA_ERROR_INVALID_VALUE ? signature : unknown_signature;
    signature = extend(signature, size);
    if (sizes != nullptr) *sizes += detail::join({index == 0 ? "" : ", ", size});
  }
}

inline const char* kernel_name(CUfunction function) noexcept {
  const char* name = nullptr;
  const bool known =
      function != nullptr && has_kernel_names && cuFuncGetName(&name, function) == CUDA_SUCCESS;
  return known ? name : "The kernel";
}

CUDALOAD_COLD inline bool reject_arguments(CUfunction function,
                                           std::initializer_list<std::size_t> sizes) {
  std::string declared;
  read_signature(function, &declared);
  std::string given;
  for (const std::size_t size : sizes) given += detail::join({given.empty() ? "" : ", ", size});
  return CUDALOAD_REJECT(CUDA_ERROR_INVALID_VALUE, "launch", kernel_name(function),
                         " has parameters of (", declared, ") bytes, but the arguments have (",
                         given, ").");
}

}  // namespace detail
CUDALOAD_END_NAMESPACE
