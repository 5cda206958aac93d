/** @file
 *  `cudaload::abort("why")` for device and host code. It works under nvcc, NVRTC and a plain C++
 *  compiler, whether or not `NDEBUG` is defined, and needs no other header of cudaload.
 */
#pragma once

#if defined(__CUDACC_VER_MAJOR__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1108
#error "<cudaload/abort.cuh> needs nvcc or NVRTC from CUDA 11.8 or later."
#endif

#ifndef __CUDACC_RTC__
#include <cstdio>
#include <cstdlib>
#endif

#if defined(__CUDACC_RTC__)
#define CUDALOAD_HOST_AND_DEVICE __device__
#elif defined(__CUDACC__)
#define CUDALOAD_HOST_AND_DEVICE __host__ __device__
#else
#define CUDALOAD_HOST_AND_DEVICE
#endif

#if defined(__CUDA_ARCH__) && !defined(__CUDACC_RTC__)
// The system call behind assert(), from the PTX ABI. NVRTC declares it itself.
extern "C" __device__ void __assertfail(const char* message, const char* file, unsigned line,
                                        const char* function, size_t character_size);
#endif

namespace cudaload {

/** Prints `why` with the caller's file and line to stderr, and does not return.
 *
 *  In device code it stops the kernel. The message appears when the host next waits, and that call
 *  and all later ones in the context give `CUDA_ERROR_ASSERT`, for which Error::fatal() is true.
 *  In host code it calls `std::abort`. Any number of threads may call it.
 */
[[noreturn]] CUDALOAD_HOST_AND_DEVICE inline void abort(const char* why = "aborted",
                                                        const char* file = __builtin_FILE(),
                                                        unsigned line = __builtin_LINE()) {
  if (why == nullptr) why = "aborted";
#ifdef __CUDA_ARCH__
  __assertfail(why, file, line, "cudaload::abort", sizeof(char));
  __builtin_unreachable();
#else
  std::fprintf(stderr, "%s:%u: cudaload::abort: %s\n", file, line, why);
  std::fflush(stderr);
  std::abort();
#endif
}

}  // namespace cudaload

#undef CUDALOAD_HOST_AND_DEVICE
