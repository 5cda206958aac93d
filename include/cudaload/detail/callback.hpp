// Runs a callable on a stream, and frees it exactly once.
#pragma once

#include <cudaload/error.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

template <typename Function>
struct Callback {
  Function function;

  // An exception must not cross the driver.
  static void CUDA_CB call(void* self) noexcept {
#if CUDALOAD_EXCEPTIONS
    const auto note = [](const char* what) {
      defer(Error({"a host callback", __FILE__, __LINE__},
                  {Api::driver, CUDA_ERROR_UNKNOWN, "CUDA_ERROR_UNKNOWN", "it threw"}, {what}));
    };
    try {
      static_cast<Callback*>(self)->function();
    } catch (const Error& error) {
      defer(error);
    } catch (const std::exception& exception) {
      note(exception.what());
    } catch (...) {
      note("The exception is no std::exception.");
    }
#else
    static_cast<Callback*>(self)->function();
#endif
  }

  static void CUDA_CB discard(void* self) noexcept { delete static_cast<Callback*>(self); }

  static void CUDA_CB call_once(CUstream /*stream*/, CUresult status, void* self) noexcept {
    if (status == CUDA_SUCCESS) call(self);
    discard(self);
  }
};

// A graph calls it on each replay, so the graph owns it.
template <bool, typename Callback>
bool capture_callback(CUstream stream, Callback* callback) {
  CUuserObject object = nullptr;
  CUresult result = cuUserObjectCreate(&object, callback, &Callback::discard, 1,
                                       CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
  if (result != CUDA_SUCCESS) {
    delete callback;
    return check({"cuUserObjectCreate", __FILE__, __LINE__}, result);
  }
  CUstreamCaptureStatus status{};
  CUgraph graph = nullptr;
#if CUDA_VERSION >= 13000
  result = cuStreamGetCaptureInfo(stream, &status, nullptr, &graph, nullptr, nullptr, nullptr);
#else
  result = cuStreamGetCaptureInfo_v2(stream, &status, nullptr, &graph, nullptr, nullptr);
#endif
  if (result == CUDA_SUCCESS) result = cuGraphRetainUserObject(graph, object, 1, 0);
  if (result == CUDA_SUCCESS) result = cuLaunchHostFunc(stream, &Callback::call, callback);
  cuUserObjectRelease(object, 1);
  return check({"capturing a host callback", __FILE__, __LINE__}, result);
}

// cuLaunchHostFunc would never call back after a sticky error, and so leak the callable.
template <bool, typename Callback>
bool add_callback(CUstream stream, Callback* callback) {
  const CUresult result = cuStreamAddCallback(stream, &Callback::call_once, callback, 0);
  if (result != CUDA_SUCCESS) delete callback;
  return check({"cuStreamAddCallback", __FILE__, __LINE__}, result);
}

}  // namespace detail
CUDALOAD_END_NAMESPACE
