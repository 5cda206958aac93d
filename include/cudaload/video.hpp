/** @file
 *  Video decoding: includes every header under cudaload/video/. It needs ffnvcodec's headers or the
 *  Video Codec SDK's; see nvcuvid.h. Failures are reported as error.hpp says.
 */
#pragma once

#include <cudaload/video/context_lock.hpp>
#include <cudaload/video/decoder.hpp>
#include <cudaload/video/init.hpp>
#include <cudaload/video/source.hpp>
