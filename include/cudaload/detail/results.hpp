// Names and texts for the result codes of NVIDIA's libraries. Each type is recognised by one of
// its enumerators and described through argument-dependent look-up, so a library's header and
// symbols are needed only by code that checks its results.
#pragma once

#include <cuda.h>
#include <cudaload/cudaload.h>

#include <array>
#include <cstddef>
#include <cudaload/detail/namespace.hpp>

CUDALOAD_BEGIN_NAMESPACE

/** The library that a result code belongs to. */
enum class Api { driver, runtime, nvrtc, ptx_compiler, jit_link };

namespace detail {

struct Result {
  Api api = Api::driver;
  int code = 0;
  const char* name = "CUDA_SUCCESS";
  const char* text = "no error";
  const char* diagnosis = "";
};

struct Wording {
  const char* name;
  const char* text;
};

constexpr Wording unknown_wording{"unknown error", "this code is newer than the program"};

CUDALOAD_LOCAL inline Result describe(CUresult code) noexcept {
  // First, because the loader remembers only the thread's latest refusal.
  const char* diagnosis = cudaload_explain(code);
  Result result{Api::driver, code, nullptr, nullptr, diagnosis != nullptr ? diagnosis : ""};
  if (cuGetErrorName(code, &result.name) != CUDA_SUCCESS) result.name = unknown_wording.name;
  if (cuGetErrorString(code, &result.text) != CUDA_SUCCESS) result.text = "no description";
  return result;
}

template <typename Code>
CUDALOAD_LOCAL auto describe(Code code) noexcept -> decltype(void(Code::cudaSuccess), Result()) {
  return {Api::runtime, static_cast<int>(code), cudaGetErrorName(code), cudaGetErrorString(code)};
}

template <std::size_t Count>
CUDALOAD_LOCAL Result look_up(Api api, int code,
                              const std::array<Wording, Count>& failures) noexcept {
  const auto index = static_cast<std::size_t>(code) - 1;
  const Wording wording = index < Count ? failures[index] : unknown_wording;
  return {api, code, wording.name, wording.text};
}

template <typename Code>
CUDALOAD_LOCAL auto describe(Code code) noexcept -> decltype(void(Code::NVRTC_SUCCESS), Result()) {
  const bool in_source = code == Code::NVRTC_ERROR_COMPILATION;
  return {Api::nvrtc, static_cast<int>(code), nvrtcGetErrorString(code),
          in_source ? "the source did not compile" : "NVRTC failed"};
}

template <typename Code>
CUDALOAD_LOCAL auto describe(Code code) noexcept
    -> decltype(void(Code::NVPTXCOMPILE_SUCCESS), Result()) {
  constexpr std::array<Wording, 9> failures{{
      {"NVPTXCOMPILE_ERROR_INVALID_COMPILER_HANDLE", "the compiler handle is not valid"},
      {"NVPTXCOMPILE_ERROR_INVALID_INPUT", "an argument is not valid"},
      {"NVPTXCOMPILE_ERROR_COMPILATION_FAILURE", "the PTX did not compile"},
      {"NVPTXCOMPILE_ERROR_INTERNAL", "the compiler failed internally"},
      {"NVPTXCOMPILE_ERROR_OUT_OF_MEMORY", "the compiler ran out of memory"},
      {"NVPTXCOMPILE_ERROR_COMPILER_INVOCATION_INCOMPLETE", "nothing has been compiled yet"},
      {"NVPTXCOMPILE_ERROR_UNSUPPORTED_PTX_VERSION", "the PTX version is not supported"},
      {"NVPTXCOMPILE_ERROR_UNSUPPORTED_DEVSIDE_SYNC", "the target has no device-side synchronize"},
      {"NVPTXCOMPILE_ERROR_CANCELLED", "the compilation was cancelled"},
  }};
  return look_up(Api::ptx_compiler, static_cast<int>(code), failures);
}

template <typename Code>
CUDALOAD_LOCAL auto describe(Code code) noexcept
    -> decltype(void(Code::NVJITLINK_SUCCESS), Result()) {
  constexpr std::array<Wording, 18> failures{{
      {"NVJITLINK_ERROR_UNRECOGNIZED_OPTION", "an option is not known"},
      {"NVJITLINK_ERROR_MISSING_ARCH", "no -arch option was given"},
      {"NVJITLINK_ERROR_INVALID_INPUT", "an input is not valid"},
      {"NVJITLINK_ERROR_PTX_COMPILE", "the PTX did not compile"},
      {"NVJITLINK_ERROR_NVVM_COMPILE", "the intermediate code did not compile"},
      {"NVJITLINK_ERROR_INTERNAL", "the linker failed internally"},
      {"NVJITLINK_ERROR_THREADPOOL", "the linker's threads failed"},
      {"NVJITLINK_ERROR_UNRECOGNIZED_INPUT", "an input is of no known kind"},
      {"NVJITLINK_ERROR_FINALIZE", "the last step of linking failed"},
      {"NVJITLINK_ERROR_NULL_INPUT", "an argument is null"},
      {"NVJITLINK_ERROR_INCOMPATIBLE_OPTIONS", "the options contradict each other"},
      {"NVJITLINK_ERROR_INCORRECT_INPUT_TYPE", "an input is not of the stated kind"},
      {"NVJITLINK_ERROR_ARCH_MISMATCH", "an input is for another architecture"},
      {"NVJITLINK_ERROR_OUTDATED_LIBRARY", "an input is newer than the linker"},
      {"NVJITLINK_ERROR_MISSING_FATBIN", "an input holds no device code"},
      {"NVJITLINK_ERROR_UNRECOGNIZED_ARCH", "the architecture is not known"},
      {"NVJITLINK_ERROR_UNSUPPORTED_ARCH", "the architecture is not supported"},
      {"NVJITLINK_ERROR_LTO_NOT_ENABLED", "an input needs the -lto option"},
  }};
  return look_up(Api::jit_link, static_cast<int>(code), failures);
}

}  // namespace detail
CUDALOAD_END_NAMESPACE
