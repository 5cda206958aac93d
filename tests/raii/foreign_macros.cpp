// The headers compile before and after those that take common words for macros.
#ifdef OURS_FIRST
#include <cudaload/graphics.hpp>
#include <cudaload/raii.hpp>
#include <cudaload/sim.hpp>
#include <cudaload/video/init.hpp>
#endif

#ifdef _WIN32
// MinGW's C++ library defines this, and MSVC's does not.
#include <string>
#undef NOMINMAX
#include <windows.h>
#ifndef max
#error "windows.h was meant to define max."
#endif
#else
#include <X11/Xlib.h>
#endif

#include <cudaload/graphics.hpp>
#include <cudaload/raii.hpp>
#include <cudaload/sim.hpp>
#include <cudaload/video/init.hpp>

#ifndef _WIN32
static_assert(std::is_same_v<Status, int>, "X11's macro is as it was.");
#endif
static_assert(std::is_same_v<decltype(cudaload::init()), cudaload::LoadStatus>);
