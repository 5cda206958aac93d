// Runs a callable on a stream, and frees it exactly once.
#pragma once

#include <cudaload/error.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

template <typename Function>
struct Callback {
  Function function;
  Caller caller;

  CUDALOAD_LOCAL Callback(Function&& callable, Caller from)
      : function(std::move(callable)), caller(from) {}
  Callback(const Callback&) = delete;
  Callback& operator=(const Callback&) = delete;
  CUDALOAD_LOCAL ~Callback() = default;

  // An exception must not cross the driver.
  CUDALOAD_LOCAL static void CUDA_CB call(void* self) noexcept {
#if CUDALOAD_EXCEPTIONS
    const auto note = [caller = static_cast<Callback*>(self)->caller](const char* what) {
      defer(make_error({"a host callback", caller.file, caller.line},
                       {Api::driver, CUDA_ERROR_UNKNOWN, "CUDA_ERROR_UNKNOWN", "it threw"}, what));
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

  CUDALOAD_LOCAL static void CUDA_CB discard(void* self) noexcept {
    delete static_cast<Callback*>(self);
  }

  CUDALOAD_LOCAL static void CUDA_CB call_once(CUstream /*stream*/, CUresult status,
                                               void* self) noexcept {
    if (status == CUDA_SUCCESS) call(self);
    discard(self);
  }
};

// A graph calls it on each replay, so the graph owns it.
template <bool, typename Callback>
CUDALOAD_LOCAL bool capture_callback(CUstream stream, Callback* callback, Caller caller) {
  CUuserObject object = nullptr;
  CUresult result = cuUserObjectCreate(&object, callback, &Callback::discard, 1,
                                       CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
  if (result != CUDA_SUCCESS) {
    delete callback;
    return check({"cuUserObjectCreate", caller.file, caller.line}, result);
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
  return check({"capturing a host callback", caller.file, caller.line}, result);
}

// cuLaunchHostFunc would never call back after a sticky error, and so leak the callable.
template <bool, typename Callback>
CUDALOAD_LOCAL bool add_callback(CUstream stream, Callback* callback, Caller caller) {
  const CUresult result = cuStreamAddCallback(stream, &Callback::call_once, callback, 0);
  if (result != CUDA_SUCCESS) delete callback;
  return check({"cuStreamAddCallback", caller.file, caller.line}, result);
}

}  // namespace detail
CUDALOAD_END_NAMESPACE
