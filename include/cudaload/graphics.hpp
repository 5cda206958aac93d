/** @file
 *  Graphics interop: includes every header under cudaload/graphics/. It needs no header of OpenGL,
 *  EGL, VDPAU, Vulkan or Direct3D, and may come before or after them.
 */
#pragma once

#include <cudaload/graphics/devices.hpp>
#include <cudaload/graphics/external.hpp>
#include <cudaload/graphics/mapping.hpp>
