// Arithmetic on addresses and sizes.
#pragma once

#include <cstdint>
#include <cstring>
#include <cudaload/error.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

CUDALOAD_LOCAL inline CUdeviceptr to_address(const void* pointer) noexcept {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

template <typename T>
CUDALOAD_LOCAL T* to_pointer(CUdeviceptr address) noexcept {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's addresses are integers.
  return reinterpret_cast<T*>(static_cast<std::uintptr_t>(address));
}

CUDALOAD_LOCAL inline bool multiply(std::size_t count, std::size_t each, std::size_t& product,
                                    Caller caller) {
  if (each != 0 && count > SIZE_MAX / each) {
    return CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "computing a size", count, " times ", each,
                           " overflows.");
  }
  product = count * each;
  return true;
}

// Zero if the size overflows, which is reported.
template <typename T>
CUDALOAD_LOCAL std::size_t bytes_for(std::size_t count, Caller caller) {
  std::size_t bytes = 0;
  multiply(count, sizeof(T), bytes, caller);
  return bytes;
}

template <CUmemorytype Where, typename T>
using OnHost = std::enable_if_t<Where != CU_MEMORYTYPE_DEVICE, T>;

CUDALOAD_LOCAL constexpr bool serves_as(CUmemorytype actual, CUmemorytype wanted) noexcept {
  return actual == wanted || actual == CU_MEMORYTYPE_UNIFIED;
}

CUDALOAD_LOCAL constexpr bool fits(std::size_t offset, std::size_t count,
                                   std::size_t size) noexcept {
  return offset <= size && count <= size - offset;
}

}  // namespace detail
CUDALOAD_END_NAMESPACE
