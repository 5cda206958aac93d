/** @file
 *  The RAII layer, except video, graphics and device code. docs/raii.md is its manual.
 */
#pragma once

#include <cudaload/array.hpp>
#include <cudaload/context.hpp>
#include <cudaload/copy.hpp>
#include <cudaload/device.hpp>
#include <cudaload/device_choice.hpp>
#include <cudaload/error.hpp>
#include <cudaload/event.hpp>
#include <cudaload/fill.hpp>
#include <cudaload/graph.hpp>
#include <cudaload/growing.hpp>
#include <cudaload/ipc.hpp>
#include <cudaload/kernel.hpp>
#include <cudaload/linker.hpp>
#include <cudaload/memory.hpp>
#include <cudaload/module.hpp>
#include <cudaload/peer.hpp>
#include <cudaload/pitched.hpp>
#include <cudaload/pointer.hpp>
#include <cudaload/pool.hpp>
#include <cudaload/stager.hpp>
#include <cudaload/stream.hpp>
#include <cudaload/texture.hpp>
