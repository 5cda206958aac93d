// Entry points that make the layer safer where the driver has them. cudaload exports them whatever
// the version of cuda.h.
#pragma once

#include <cuda.h>
#include <cudaload/cudaload.h>

#include <atomic>
#include <cudaload/detail/namespace.hpp>

extern "C" {
#if CUDA_VERSION < 12000
CUresult CUDAAPI cuCtxGetId(CUcontext context, unsigned long long* id);
#endif
#if CUDA_VERSION < 12030
CUresult CUDAAPI cuFuncGetName(const char** name, CUfunction function);
#endif
#if CUDA_VERSION < 12040
CUresult CUDAAPI cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset,
                                    size_t* size);
#endif
}

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

// Asks the loader once. Trying the call instead would put a refusal in the log.
class OptionalCall {
 public:
  constexpr explicit OptionalCall(const char* name) noexcept : name_(name) {}

  explicit operator bool() noexcept {
    if (answer_.load(std::memory_order_relaxed) == 0) {
      const bool present = cudaload_has(cudaload_load(0, nullptr), name_) != 0;
      answer_.store(present ? 1 : -1, std::memory_order_relaxed);
    }
    return answer_.load(std::memory_order_relaxed) > 0;
  }

 private:
  const char* name_;
  std::atomic<int> answer_{0};
};

inline OptionalCall has_capture_modes("cuThreadExchangeStreamCaptureMode");
inline OptionalCall has_context_ids("cuCtxGetId");
inline OptionalCall has_kernel_names("cuFuncGetName");
inline OptionalCall has_parameter_sizes("cuFuncGetParamInfo");

}  // namespace detail
CUDALOAD_END_NAMESPACE
