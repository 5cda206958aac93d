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
enum class Api { driver, runtime, nvrtc, ptx_compiler, jit_link, nvml };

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

CUDALOAD_LOCAL inline Result describe_in(cudaload_library library, Api api, int code,
                                         const char* text) noexcept {
  const char* diagnosis = cudaload_explain_in(library, code);
  const char* name = cudaload_result_name(library, code);
  return {api, code, name != nullptr ? name : unknown_wording.name, text,
          diagnosis != nullptr ? diagnosis : ""};
}

template <typename Code>
CUDALOAD_LOCAL auto describe(Code code) noexcept -> decltype(void(Code::NVRTC_SUCCESS), Result()) {
  const bool in_source = code == Code::NVRTC_ERROR_COMPILATION;
  return describe_in(CUDALOAD_LIBRARY_NVRTC, Api::nvrtc, static_cast<int>(code),
                     in_source ? "the source did not compile" : "NVRTC failed");
}

template <typename Code>
CUDALOAD_LOCAL auto describe(Code code) noexcept -> decltype(void(Code::NVML_SUCCESS), Result()) {
  Result result =
      describe_in(CUDALOAD_LIBRARY_NVML, Api::nvml, static_cast<int>(code), "NVML failed");
  if (*result.diagnosis == '\0') result.text = nvmlErrorString(code);
  return result;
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
  const auto index = static_cast<std::size_t>(code) - 1;
  const Wording wording = index < failures.size() ? failures[index] : unknown_wording;
  return {Api::ptx_compiler, static_cast<int>(code), wording.name, wording.text};
}

template <typename Code>
CUDALOAD_LOCAL auto describe(Code code) noexcept
    -> decltype(void(Code::NVJITLINK_SUCCESS), Result()) {
  constexpr std::array<const char*, 18> texts{{
      "an option is not known",
      "no -arch option was given",
      "an input is not valid",
      "the PTX did not compile",
      "the intermediate code did not compile",
      "the linker failed internally",
      "the linker's threads failed",
      "an input is of no known kind",
      "the last step of linking failed",
      "an argument is null",
      "the options contradict each other",
      "an input is not of the stated kind",
      "an input is for another architecture",
      "an input is newer than the linker",
      "an input holds no device code",
      "the architecture is not known",
      "the architecture is not supported",
      "an input needs the -lto option",
  }};
  const auto index = static_cast<std::size_t>(code) - 1;
  return describe_in(CUDALOAD_LIBRARY_NVJITLINK, Api::jit_link, static_cast<int>(code),
                     index < texts.size() ? texts[index] : unknown_wording.text);
}

}  // namespace detail
CUDALOAD_END_NAMESPACE
