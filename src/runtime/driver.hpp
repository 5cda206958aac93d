// The runtime's calls to the driver. They go the way that the program's own do.
#pragma once

#include <cudaload/detail/runtime.h>

#include <atomic>
#include <cstdint>

#include "catalogs/generated/cuda.hpp"
#include "catalogs/results.hpp"

namespace cudaload::runtime {

using namespace catalogs;        // NOLINT(google-build-using-namespace)
using namespace catalogs::cuda;  // NOLINT(google-build-using-namespace)

/// Such as `driver(cuCtxGetCurrent)(&context)`.
template <typename Signature>
Signature* driver(Entry<Signature> entry) {
  const auto* members = reinterpret_cast<void (*const*)()>(cudaload_get_table_of_size(0));
  return reinterpret_cast<Signature*>(members[catalog.rows[entry.slot].member]);
}

/// Whether the driver has an entry point. Trying the call would put a refusal in the log.
class Optional {
 public:
  constexpr explicit Optional(const char* name) noexcept : name_(name) {}

  explicit operator bool() noexcept {
    if (answer_ == 0) {
      const cudaload_status* status = cudaload_load(0, nullptr);
      if (status->usable != 0) answer_ = cudaload_has(status, name_) != 0 ? 1 : -1;
    }
    return answer_ > 0;
  }

 private:
  const char* name_;
  std::atomic<int> answer_{0};
};

/// True if the result is no failure.
inline bool note(cudaload_failure& failure, int result, const char* call) {
  if (result == CUDA_SUCCESS) return true;
  if (failure.result == CUDA_SUCCESS) failure = {result, call};
  return false;
}

constexpr unsigned non_blocking_stream = 1;

inline void* as_handle(std::uintptr_t number) {
  return reinterpret_cast<void*>(number);  // NOLINT(performance-no-int-to-ptr)
}
inline void* legacy_stream() { return as_handle(1); }
inline void* per_thread_stream() { return as_handle(2); }

}  // namespace cudaload::runtime
