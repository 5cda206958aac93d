/** @file
 *  Errors, and how they are reported.
 *
 *  Every function of the RAII layer that is not `noexcept` *reports* a failure in one way. It calls
 *  the installed handler if there is one, and otherwise throws Error or, without exceptions, keeps
 *  it for take_error(). If nothing was thrown, the function then returns false, zero or an empty
 *  object. All of this header is thread-safe.
 */
#pragma once

#include <cudaload/detail/runtime.h>

#include <cudaload/cudaload.hpp>
#include <cudaload/detail/compiler.hpp>
#include <cudaload/detail/results.hpp>
#include <exception>
#include <utility>

/** Reports a failed `CUresult`, `cudaError_t`, `nvmlReturn_t`, `nvrtcResult`, `nvPTXCompileResult`
 *  or `nvJitLinkResult`. It is an expression, true on success, and evaluates the call once.
 *
 *      CUDALOAD_CHECK(cuInit(0));
 *      CUDALOAD_CHECK(cudaFree(pointer), "the frame buffer");
 *      CUDALOAD_CHECK(cuMemAlloc(&address, bytes), {bytes, " bytes for ", name});
 */
#define CUDALOAD_CHECK(...) \
  ::cudaload::detail::check({#__VA_ARGS__, __FILE__, __LINE__}, __VA_ARGS__)

CUDALOAD_BEGIN_NAMESPACE

/** The place in the program that an error names. Each function that can fail takes one as its last
 *  parameter, which defaults to the place of the call. A wrapper of yours can do the same, and pass
 *  its own on.
 */
struct Caller {
  const char* file;
  int line;

  /** That file, whose name must last as long as any owner that is made with it, and line. */
  CUDALOAD_LOCAL constexpr explicit Caller(const char* in_file, int at_line) noexcept
      : file(in_file), line(at_line) {}
  /** As a default argument: the place of the call. */
  CUDALOAD_LOCAL static constexpr Caller here(const char* in_file = __builtin_FILE(),
                                              int at_line = __builtin_LINE()) noexcept {
    return Caller(in_file, at_line);
  }
};

/** A failed call. Its strings are never null, and last as long as it does, even if the module that
 *  failed is unloaded. Copying never throws.
 */
class Error : public std::exception {
 public:
  /** No error. */
  CUDALOAD_LOCAL Error() = default;
  /** @cond */
  CUDALOAD_LOCAL explicit Error(const cudaload_error* adopted) noexcept : error_(adopted) {}
  CUDALOAD_LOCAL Error(const Error& other) noexcept : std::exception(other), error_(other.error_) {
    cudaload_error_retain(error_);
  }
  CUDALOAD_LOCAL Error& operator=(const Error& other) noexcept {
    if (this == &other) return *this;
    cudaload_error_retain(other.error_);
    cudaload_error_release(std::exchange(error_, other.error_));
    return *this;
  }
  CUDALOAD_LOCAL ~Error() override { cudaload_error_release(error_); }
  [[nodiscard]] CUDALOAD_LOCAL const cudaload_error* get() const noexcept { return error_; }
  /** @endcond */

  /** Whether this is an error at all. */
  CUDALOAD_LOCAL explicit operator bool() const noexcept { return code() != 0; }
  /** Whether this is that result of the driver. */
  CUDALOAD_LOCAL bool operator==(CUresult result) const noexcept {
    return api() == Api::driver && code() == result;
  }
  /** Whether this is anything but that result of the driver. */
  CUDALOAD_LOCAL bool operator!=(CUresult result) const noexcept { return !(*this == result); }

  /** The library whose code this is. The layer's own checks use the driver's codes. */
  [[nodiscard]] CUDALOAD_LOCAL Api api() const noexcept { return static_cast<Api>(parts().api); }
  /** The result, as a number. */
  [[nodiscard]] CUDALOAD_LOCAL int code() const noexcept { return parts().code; }
  /** The code's name, such as "CUDA_ERROR_OUT_OF_MEMORY". */
  [[nodiscard]] CUDALOAD_LOCAL const char* name() const noexcept { return parts().name; }
  /** The code's meaning, such as "out of memory". */
  [[nodiscard]] CUDALOAD_LOCAL const char* text() const noexcept { return parts().text; }
  /** The call that failed, as it was written. */
  [[nodiscard]] CUDALOAD_LOCAL const char* expression() const noexcept {
    return parts().expression;
  }
  /** The program's source file that made the call or, for a destructor, the owner. */
  [[nodiscard]] CUDALOAD_LOCAL const char* file() const noexcept { return parts().file; }
  /** The line in that file. */
  [[nodiscard]] CUDALOAD_LOCAL int line() const noexcept { return parts().line; }
  /** What the check added, such as a compiler's log, or "". */
  [[nodiscard]] CUDALOAD_LOCAL const char* note() const noexcept { return parts().note; }
  /** The loader's diagnosis of a missing driver or entry point or of a failed `cuInit`, or "". */
  [[nodiscard]] CUDALOAD_LOCAL const char* diagnosis() const noexcept { return parts().diagnosis; }
  /** Whether the context is lost, as after a kernel's bad address or cudaload::abort(). */
  [[nodiscard]] CUDALOAD_LOCAL bool fatal() const noexcept { return parts().fatal != 0; }
  /** All of the above, for a person. */
  [[nodiscard]] CUDALOAD_LOCAL const char* what() const noexcept override {
    return parts().message;
  }

 private:
  [[nodiscard]] CUDALOAD_LOCAL cudaload_error parts() const noexcept {
    if (error_ != nullptr) return *error_;
    return {0, 0, 0, 0, "CUDA_SUCCESS", "no error", "", "", "", "", "CUDA_SUCCESS"};
  }

  // The only member, for good: a handler may have been built with another release.
  const cudaload_error* error_ = nullptr;
};

/** Takes the place of throwing. It may log and return, exit, abort, or throw what it likes. It is
 *  called on the thread that failed, and never from a destructor.
 */
using ErrorHandler = void (*)(const Error&);

/** Installs a handler for the whole process, its plugins included, or with null removes it. Returns
 *  the previous one. A plugin that installs one removes it before it is unloaded.
 */
CUDALOAD_LOCAL inline ErrorHandler set_error_handler(ErrorHandler handler) noexcept {
  const auto next = reinterpret_cast<cudaload_handler>(handler);
  return reinterpret_cast<ErrorHandler>(cudaload_error_handler(&next));
}

/** The first error, on any thread, that could not be reported since take_error() was last called:
 *  one in a destructor or a host callback or, without exceptions and a handler, any. It is false
 *  if there was none.
 */
[[nodiscard]] CUDALOAD_LOCAL inline Error peek_error() noexcept {
  return Error(cudaload_error_kept(0));
}

/** As peek_error(), and forgets the error. */
CUDALOAD_LOCAL inline Error take_error() noexcept { return Error(cudaload_error_kept(1)); }

CUDALOAD_END_NAMESPACE

// What CUDALOAD_CHECK calls, which needs the above.
#include <cudaload/detail/report.hpp>
