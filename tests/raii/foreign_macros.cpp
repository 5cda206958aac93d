// The headers compile before and after those that take common words for macros.
#ifdef OURS_FIRST
#include <cudaload/graphics.hpp>
#include <cudaload/raii.hpp>
#include <cudaload/sim.hpp>
#include <cudaload/video/init.hpp>
#endif

#ifdef _WIN32
// MinGW's windows.h leaves out these two, which Microsoft's has. Its C++ library cannot bear them.
#include <windows.h>

#include <functional>
#include <limits>
#include <ostream>
#include <string>
#include <vector>
#ifndef max
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define min(a, b) (((a) < (b)) ? (a) : (b))
#endif
#else
#include <X11/Xlib.h>
#endif

// NOLINTBEGIN(readability-duplicate-include)
#include <cudaload/graphics.hpp>
#include <cudaload/raii.hpp>
#include <cudaload/sim.hpp>
#include <cudaload/video/init.hpp>
// NOLINTEND(readability-duplicate-include)

#ifndef _WIN32
static_assert(std::is_same_v<Status, int>, "X11's macro is as it was.");
#endif
static_assert(std::is_same_v<decltype(cudaload::init()), cudaload::LoadStatus>);
