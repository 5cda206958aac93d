// The driver's result codes, with a name and a description for each.
#pragma once

namespace cudaload::catalogs {

enum Code : int {
#define CUDALOAD_RESULT(name, code) name = (code),
#include "catalogs/generated/results.inc"
#undef CUDALOAD_RESULT
};

/// Such as "CUDA_ERROR_NO_DEVICE"; null for an unknown code.
const char* result_name(int code);

/// A short description; null for an unknown code.
const char* result_text(int code);

}  // namespace cudaload::catalogs
