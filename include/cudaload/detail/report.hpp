// Turns a failed call into an Error, and reports that. This is the second half of error.hpp.
#pragma once

#include <cudaload/detail/note.hpp>
#include <cudaload/error.hpp>

// As CUDALOAD_CHECK, in a function that has a parameter `caller`.
#define CUDALOAD_CALL(...) \
  ::cudaload::detail::check({#__VA_ARGS__, caller.file, caller.line}, __VA_ARGS__)

// Reports input that `operation` refuses, with a note made of the further arguments. False.
#define CUDALOAD_REFUSE(code, operation, ...) \
  ::cudaload::detail::fail({operation, caller.file, caller.line}, code, {__VA_ARGS__})

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

struct Site {
  const char* expression;
  const char* file;
  int line;
};

CUDALOAD_LOCAL inline Error make_error(const Site& site, const Result& result,
                                       const char* note) noexcept {
  const cudaload_error parts{static_cast<int>(result.api),
                             result.code,
                             site.line,
                             0,
                             result.name,
                             result.text,
                             site.expression,
                             site.file,
                             note != nullptr ? note : "",
                             result.diagnosis,
                             ""};
  return Error(cudaload_error_make(&parts, note != nullptr ? 1 : 0));
}

// Holds the error for take_error(), unless an earlier one is waiting.
CUDALOAD_LOCAL inline void defer(const Error& error) noexcept { cudaload_error_keep(error.get()); }

CUDALOAD_LOCAL inline void report(const Error& error) {
  if (const auto handler = reinterpret_cast<ErrorHandler>(cudaload_error_handler(nullptr)))
    return handler(error);
#if CUDALOAD_EXCEPTIONS
  throw Error(error);
#else
  defer(error);
#endif
}

template <typename Code>
CUDALOAD_LOCAL CUDALOAD_COLD bool fail(const Site& site, Code code, Pieces note) {
  const Result result = describe(code);
  report(make_error(site, result, note.size() != 0 ? join(note).c_str() : nullptr));
  return false;
}

template <typename Code>
CUDALOAD_LOCAL bool check(const Site& site, Code code, Pieces note = {}) {
  static_assert(std::is_enum_v<Code>, "CUDALOAD_CHECK needs the result of a CUDA library's call.");
  if (code == Code{}) return true;
  fail(site, code, note);
  return false;
}

template <typename Code>
CUDALOAD_LOCAL bool check(const Site& site, Code code, const Piece& note) {
  return check(site, code, {note});
}

CUDALOAD_LOCAL inline bool check(const cudaload_failure& failure, Caller caller) {
  return check({failure.call, caller.file, caller.line}, static_cast<CUresult>(failure.result));
}

// The first call that failed, of several that destroy something. A driver that is shutting down
// frees everything itself.
struct Failure {
  CUresult result = CUDA_SUCCESS;
  const char* call = "";

  CUDALOAD_LOCAL void note(int next, const char* next_call) noexcept {
    if (result == CUDA_SUCCESS && next != CUDA_SUCCESS && next != CUDA_ERROR_DEINITIALIZED)
      *this = {static_cast<CUresult>(next), next_call};
  }
  CUDALOAD_LOCAL void swallow(Caller caller = Caller::here()) const noexcept {
    if (result != CUDA_SUCCESS)
      defer(make_error({call, caller.file, caller.line}, describe(result), nullptr));
  }
};

}  // namespace detail
CUDALOAD_END_NAMESPACE
