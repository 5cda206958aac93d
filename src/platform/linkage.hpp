// How the exported entry points are linked.
#pragma once

#include <cudaload/cudaload.h>

#if defined(CUDALOAD_BUILDING_SHARED)
#define CUDALOAD_FORWARDER CUDALOAD_API
#elif defined(_WIN32)
#define CUDALOAD_FORWARDER
#else
// Hidden, so that a plugin exports none; weak, so that a program's own shim for one still links.
#define CUDALOAD_FORWARDER __attribute__((visibility("hidden"), weak))
#endif
