/* The libraries that cudaload-run stands in for, with the driver first. CMakeLists.txt builds a
 * facade for each key. */
#pragma once

#define CUDALOAD_RUN_LIBRARIES(each)                                  \
  each(CUDA, CUDALOAD_LIBRARY_CUDA) each(NVML, CUDALOAD_LIBRARY_NVML) \
      each(NVCUVID, CUDALOAD_LIBRARY_VIDEO_DECODE) each(NVENC, CUDALOAD_LIBRARY_VIDEO_ENCODE)
