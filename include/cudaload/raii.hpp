/** @file
 *  The RAII layer, except video, graphics and device code. docs/raii.md is its manual.
 */
#pragma once

#include <cudaload/array.hpp>
#include <cudaload/context.hpp>
#include <cudaload/copy.hpp>
#include <cudaload/device.hpp>
#include <cudaload/error.hpp>
#include <cudaload/event.hpp>
#include <cudaload/memory.hpp>
#include <cudaload/pitched.hpp>
#include <cudaload/stream.hpp>
