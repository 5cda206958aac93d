// Entry points that make the layer safer where the driver has them. cudaload exports them whatever
// the version of cuda.h.
#pragma once

#include <cuda.h>
#include <cudaload/cudaload.h>

#include <atomic>
#include <cudaload/detail/namespace.hpp>

extern "C" {
#if CUDA_VERSION < 12030
CUresult CUDAAPI cuFuncGetName(const char** name, CUfunction function);
#endif
}

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

// Asks the loader, until there is a driver. Trying the call instead would put a refusal in the log.
class OptionalCall {
 public:
  CUDALOAD_LOCAL constexpr explicit OptionalCall(const char* name) noexcept : name_(name) {}

  CUDALOAD_LOCAL explicit operator bool() noexcept {
    if (answer_.load(std::memory_order_relaxed) == 0) {
      const cudaload_status* status = cudaload_load(0, nullptr);
      if (status->usable != 0) answer_ = cudaload_has(status, name_) != 0 ? 1 : -1;
    }
    return answer_.load(std::memory_order_relaxed) > 0;
  }

 private:
  const char* name_;
  std::atomic<int> answer_{0};
};

CUDALOAD_LOCAL inline OptionalCall has_kernel_names("cuFuncGetName");

}  // namespace detail
CUDALOAD_END_NAMESPACE
