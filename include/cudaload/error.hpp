/** @file
 *  Errors, and how they are reported.
 *
 *  Every function of the RAII layer that is not `noexcept` *reports* a failure in one way. It calls
 *  the installed handler if there is one, and otherwise throws Error or, without exceptions, keeps
 *  it for take_error(). If nothing was thrown, the function then returns false, zero or an empty
 *  object. All of this header is thread-safe.
 */
#pragma once

#include <atomic>
#include <cstring>
#include <cudaload/cudaload.hpp>
#include <cudaload/detail/compiler.hpp>
#include <cudaload/detail/lock.hpp>
#include <cudaload/detail/note.hpp>
#include <cudaload/detail/results.hpp>
#include <exception>
#include <new>

/** Reports a failed `CUresult`, `cudaError_t`, `nvrtcResult`, `nvPTXCompileResult` or
 *  `nvJitLinkResult`. It is an expression, true on success, and evaluates the call once.
 *
 *      CUDALOAD_CHECK(cuInit(0));
 *      CUDALOAD_CHECK(cudaFree(pointer), "the frame buffer");
 *      CUDALOAD_CHECK(cuMemAlloc(&address, bytes), {bytes, " bytes for ", name});
 */
#define CUDALOAD_CHECK(...) \
  ::cudaload::detail::check({#__VA_ARGS__, __FILE__, __LINE__}, __VA_ARGS__)

/** Reports input that `operation` refuses, with a note made of the further arguments. False. */
#define CUDALOAD_REJECT(code, operation, ...) \
  ::cudaload::detail::fail({operation, __FILE__, __LINE__}, code, {__VA_ARGS__})

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

struct Site {
  const char* expression;
  const char* file;
  int line;
};

// The macro's arguments arrive as one string, because taking them apart would expand the cu* names.
inline std::string_view without_note(std::string_view arguments) noexcept {
  std::size_t end = arguments.size();
  int depth = 0;
  char quote = 0;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const char c = arguments[i];
    if (quote != 0) {
      if (c == '\\') ++i;
      if (c == quote) quote = 0;
    } else if (c == '"' ||
               (c == '\'' && i > 0 && std::strchr(" (,{", arguments[i - 1]) != nullptr)) {
      quote = c;
    } else if (c == '(' || c == '{' || c == '[') {
      ++depth;
    } else if (c == ')' || c == '}' || c == ']') {
      --depth;
    } else if (c == ',' && depth == 0) {
      end = i;
    }
  }
  return {arguments.data(), end};
}

}  // namespace detail

/** A failed call. Its strings are never null, and last as long as it does. */
class CUDALOAD_ONE_COPY Error : public std::exception {
 public:
  /** No error. */
  Error() = default;
  /** Made by CUDALOAD_CHECK. */
  Error(const detail::Site& site, const detail::Result& result, detail::Pieces note) noexcept
      : result_(result),
        file_(site.file),
        line_(site.line),
        expression_{note.size() != 0 ? detail::without_note(site.expression) : site.expression},
        note_(detail::join(note)),
        message_(detail::join(
            {expression_, " failed with ", name(), " (", code(), "): ", text(), "."})) {
    if (*diagnosis() != '\0') message_ += detail::join({" ", diagnosis()});
    if (fatal()) message_ += detail::join({" The context can no longer be used."});
    if (*this == CUDA_ERROR_INVALID_CONTEXT)
      message_ +=
          detail::join({" Is a context current on this thread? See cudaload::CurrentContext."});
    message_ += detail::join({" [", file_, ":", line_, "]"});
    if (!note_.empty()) message_ += detail::join({" ", note_});
  }

  /** Whether this is an error at all. */
  explicit operator bool() const noexcept { return result_.code != 0; }
  /** Whether this is that result of the driver. */
  bool operator==(CUresult result) const noexcept {
    return api() == Api::driver && code() == result;
  }
  /** Whether this is anything but that result of the driver. */
  bool operator!=(CUresult result) const noexcept { return !(*this == result); }

  /** The library whose code this is. The layer's own checks use the driver's codes. */
  [[nodiscard]] Api api() const noexcept { return result_.api; }
  /** The result, as a number. */
  [[nodiscard]] int code() const noexcept { return result_.code; }
  /** The code's name, such as "CUDA_ERROR_OUT_OF_MEMORY". */
  [[nodiscard]] const char* name() const noexcept { return result_.name; }
  /** The code's meaning, such as "out of memory". */
  [[nodiscard]] const char* text() const noexcept { return result_.text; }
  /** The call as it was written. */
  [[nodiscard]] const char* expression() const noexcept { return expression_.c_str(); }
  /** The source file of the check. */
  [[nodiscard]] const char* file() const noexcept { return file_; }
  /** The line of the check. */
  [[nodiscard]] int line() const noexcept { return line_; }
  /** What the check added, such as a compiler's log, or "". */
  [[nodiscard]] const char* note() const noexcept { return note_.c_str(); }
  /** The loader's diagnosis of a missing driver or entry point or of a failed `cuInit`, or "". */
  [[nodiscard]] const char* diagnosis() const noexcept { return result_.diagnosis; }
  /** Whether the context is lost, as after a kernel's bad address or cudaload::abort(). */
  [[nodiscard]] bool fatal() const noexcept {
    return (api() == Api::driver || api() == Api::runtime) && detail::is_sticky(code());
  }
  /** All of the above, for a person. */
  [[nodiscard]] const char* what() const noexcept override {
    return message_.empty() ? name() : message_.c_str();
  }

 private:
  detail::Result result_;
  const char* file_ = "";
  int line_ = 0;
  std::string expression_;
  std::string note_;
  std::string message_;
};

/** Takes the place of throwing. It may log and return, exit, abort, or throw what it likes. It is
 *  called on the thread that failed, and never from a destructor.
 */
using ErrorHandler = void (*)(const Error&);

namespace detail {

// Nothing here has a destructor, so that it outlasts every static owner.
struct Reporting {
  std::atomic<ErrorHandler> handler{nullptr};
  std::atomic<bool> busy{false};
  Error* kept = nullptr;
};
CUDALOAD_ONE_COPY inline Reporting reporting;

// Holds the error for take_error(), unless an earlier one is waiting.
inline void defer(const Error& error) noexcept {
  auto* spare = new (std::nothrow) Error(error);
  {
    const SpinLock lock(reporting.busy);
    if (reporting.kept == nullptr) std::swap(reporting.kept, spare);
  }
  delete spare;
}

inline void report(const Error& error) {
  if (const ErrorHandler handler = reporting.handler.load()) return handler(error);
#if CUDALOAD_EXCEPTIONS
  throw Error(error);
#else
  defer(error);
#endif
}

template <typename Code>
CUDALOAD_COLD bool fail(const Site& site, Code code, detail::Pieces note) {
  report(Error(site, describe(code), note));
  return false;
}

template <typename Code>
bool check(const Site& site, Code code, detail::Pieces note = {}) {
  static_assert(std::is_enum_v<Code>, "CUDALOAD_CHECK needs the result of a CUDA library's call.");
  if (code == Code{}) return true;
  fail(site, code, note);
  return false;
}

template <typename Code>
bool check(const Site& site, Code code, const Piece& note) {
  return check(site, code, {note});
}

}  // namespace detail

/** Installs a handler for the whole process, or with null removes it. Returns the previous one. */
inline ErrorHandler set_error_handler(ErrorHandler handler) noexcept {
  return detail::reporting.handler.exchange(handler);
}

/** The first error, on any thread, that could not be reported since take_error() was last called:
 *  one in a destructor or a host callback or, without exceptions and a handler, any. It is false
 *  if there was none.
 */
[[nodiscard]] inline Error peek_error() noexcept {
  const detail::SpinLock lock(detail::reporting.busy);
  return detail::reporting.kept != nullptr ? *detail::reporting.kept : Error();
}

/** As peek_error(), and forgets the error. */
inline Error take_error() noexcept {
  Error* kept = nullptr;
  {
    const detail::SpinLock lock(detail::reporting.busy);
    std::swap(detail::reporting.kept, kept);
  }
  Error error = kept != nullptr ? std::move(*kept) : Error();
  delete kept;
  return error;
}

CUDALOAD_END_NAMESPACE
