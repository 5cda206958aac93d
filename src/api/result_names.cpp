// cudaload_result_name.
#include <cudaload/cudaload.h>

#include "catalogs/other_results.hpp"
#include "catalogs/results.hpp"

const char* cudaload_result_name(cudaload_library library, int result) {
  using namespace cudaload::catalogs;
  switch (library) {
    case CUDALOAD_LIBRARY_CUDA:
    case CUDALOAD_LIBRARY_VIDEO_DECODE: return result_name(result);
    case CUDALOAD_LIBRARY_NVML: return nvml_result_name(result);
    case CUDALOAD_LIBRARY_NVRTC: return nvrtc_result_name(result);
    case CUDALOAD_LIBRARY_NVJITLINK: return nvjitlink_result_name(result);
    default: return nullptr;
  }
}
