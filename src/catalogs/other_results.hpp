// The result codes of NVML, NVRTC and nvJitLink. Include it in place of their own headers.
#pragma once

namespace cudaload::catalogs {

#define CUDALOAD_RESULT(name, code) constexpr int name = code;
// NOLINTBEGIN(readability-identifier-naming)
#include "catalogs/generated/nvjitlink_results.inc"
#include "catalogs/generated/nvml_results.inc"
#include "catalogs/generated/nvrtc_results.inc"
// NOLINTEND(readability-identifier-naming)
#undef CUDALOAD_RESULT

// Each gives null for an unknown code. They are inline so that a static program holds only those
// that it uses.
#define CUDALOAD_RESULT(name, code) \
  case code: return #name;

constexpr const char* nvml_result_name(int result) {
  switch (result) {
#include "catalogs/generated/nvml_results.inc"
    default: return nullptr;
  }
}

constexpr const char* nvrtc_result_name(int result) {
  switch (result) {
#include "catalogs/generated/nvrtc_results.inc"
    default: return nullptr;
  }
}

constexpr const char* nvjitlink_result_name(int result) {
  switch (result) {
#include "catalogs/generated/nvjitlink_results.inc"
    default: return nullptr;
  }
}

#undef CUDALOAD_RESULT

}  // namespace cudaload::catalogs
