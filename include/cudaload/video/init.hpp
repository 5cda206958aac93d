/** @file
 *  Loading the video libraries. Each has a status of its own, and CUDA stays usable without them.
 *  Nothing here throws or prints, all of it is thread-safe, and it needs no video header.
 */
#pragma once

#include <cudaload/cudaload.hpp>

/** The version of `nvEncodeAPI.h` if that was included before this header, and otherwise 0. */
#ifdef NVENCAPI_MAJOR_VERSION
#define CUDALOAD_ENCODE_API (NVENCAPI_MAJOR_VERSION * 1000 + NVENCAPI_MINOR_VERSION * 10)
#else
#define CUDALOAD_ENCODE_API 0
#endif

CUDALOAD_BEGIN_NAMESPACE

/** As init(), and also loads the decoder's library, libnvcuvid, on which the status reports. */
CUDALOAD_LOCAL inline LoadStatus init_video(int version = CUDA_VERSION,
                                            Options options = {}) noexcept {
  options.library = Library::video_decode;
  return init(version, options, false);
}

/** As init(), and also loads the encoder's library, libnvidia-encode, on which the status reports.
 *  The library may be there though the GPU has no encoder: opening a session tells.
 *
 *  `encode_api` is the version of NVENC's API that the caller is built for, such as 12020 for 12.2,
 *  or 0 to accept any. NVENC refuses a program that is newer than the driver, so that gives the
 *  reason `driver_too_old`.
 */
CUDALOAD_LOCAL inline LoadStatus init_video_encode(int version = CUDA_VERSION, Options options = {},
                                                   int encode_api = CUDALOAD_ENCODE_API) noexcept {
  options.library = Library::video_encode;
  cudaload_options converted = detail::convert(options, false);
  converted.minimum_library_version = static_cast<std::size_t>(encode_api);
  return LoadStatus(*cudaload_init(version, &converted));
}

CUDALOAD_END_NAMESPACE
