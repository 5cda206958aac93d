// Bookkeeping for the fake's entry points.
#pragma once

#include "video/fakes/state.hpp"

namespace fake {

State& state();
CUcontext current_context();

inline CUresult misuse(const std::string& what) {
  const std::lock_guard lock(state().mutex);
  state().misuse.push_back(what);
  return CUDA_ERROR_INVALID_VALUE;
}

enum Traits : unsigned { releases = 0, may_fail = 1, needs_context = 2, works = 3 };

/// Counts a call, and says how it is to fail.
inline CUresult enter(const char* name, Traits traits) {
  const std::lock_guard lock(state().mutex);
  ++state().calls[name];
  if ((traits & needs_context) != 0 && current_context() == nullptr) {
    return misuse(std::string(name) + " with no current context");
  }
  int& countdown = state().calls_until_failure;
  const bool fails = (traits & may_fail) != 0 && countdown > 0 && --countdown == 0;
  return fails ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

#define ENTER(traits) \
  if (const CUresult failure = fake::enter(__func__, fake::traits)) return failure

template <typename Object>
Object* track(Object* object, const char* kind) {
  const std::lock_guard lock(state().mutex);
  state().live[object] = kind;
  return object;
}

/// Whether the object was alive.
inline bool forget(const void* object) {
  const std::lock_guard lock(state().mutex);
  if (state().live.erase(object) == 1) return true;
  misuse("an object was destroyed twice");
  return false;
}

template <typename Object, typename Handle>
CUresult make(Handle* handle, const char* kind, Object object = {}) {
  *handle = reinterpret_cast<Handle>(track(new Object(std::move(object)), kind));
  return CUDA_SUCCESS;
}

template <typename Object>
CUresult destroy(void* handle) {
  if (forget(handle)) delete static_cast<Object*>(handle);
  return CUDA_SUCCESS;
}

/// Device memory is host memory, so the sanitizers see every access to it.
CUdeviceptr allocate(std::size_t bytes, const char* kind);
CUresult release(CUdeviceptr address);

inline std::uint8_t* bytes_at(CUdeviceptr address) {
  return reinterpret_cast<std::uint8_t*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace fake
