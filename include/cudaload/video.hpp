/** @file
 *  Video decoding: includes the headers in cudaload/video/. It needs ffnvcodec's headers or the
 *  Video Codec SDK's; see nvcuvid.h. Source comes with it in a program that links
 *  `cudaload::video_source`. Failures are reported as error.hpp says.
 */
#pragma once

#include <cudaload/video/context_lock.hpp>
#include <cudaload/video/decoder.hpp>
#include <cudaload/video/init.hpp>

#ifdef CUDALOAD_VIDEO_SOURCE
#include <cudaload/video/source.hpp>
#endif
