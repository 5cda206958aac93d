/** @file
 *  Loading the video libraries. Each has a status of its own, and CUDA stays usable without them.
 *  Nothing here throws or prints, all of it is thread-safe, and it needs no video header.
 */
#pragma once

#include <cudaload/cudaload.hpp>

namespace cudaload {

/** As init(), and also loads the decoder's library, libnvcuvid, on which the status reports. */
inline Status init_video(int version = CUDA_VERSION, Options options = {}) noexcept {
  options.library = Library::video_decode;
  return init(version, options, false);
}

/** As init(), and also loads the encoder's library, libnvidia-encode, on which the status reports.
 *  The library may be there though the GPU has no encoder: opening a session tells.
 */
inline Status init_video_encode(int version = CUDA_VERSION, Options options = {}) noexcept {
  options.library = Library::video_encode;
  return init(version, options, false);
}

}  // namespace cudaload
