// What differs between platforms at compile time.
#pragma once

#include <cstdlib>  // For glibc's macros.
#include <string_view>

#if defined(_WIN32)
#define CUDALOAD_PLATFORM_WINDOWS
#elif defined(__GLIBC__)
#define CUDALOAD_PLATFORM_GLIBC
#else
#define CUDALOAD_PLATFORM_DRIVERLESS
#endif

// CUDALOAD_ON_<platform>(...) keeps its argument where the catalog's rows of that platform exist.
// CUDALOAD_INTERNAL marks a variable as this module's, so that reading it takes one instruction.
// CUDALOAD_STATIC_EXPORT marks a function that the static library defines in a library's place.
// CUDALOAD_IF_LINKED declares a variable whose address is null unless something else links it in.
// CUDALOAD_RARELY(condition) keeps the other path free of a jump.
// CUDALOAD_UNSEEN_BY_TSAN keeps ThreadSanitizer from looking at a function.
#define CUDALOAD_ON_any(...) __VA_ARGS__
#ifdef _WIN32
#define CUDALOAD_ON_elf(...)
#define CUDALOAD_ON_windows(...) __VA_ARGS__
#define CUDALOAD_INTERNAL
#define CUDALOAD_STATIC_EXPORT
#define CUDALOAD_IF_LINKED
#define CUDALOAD_RARELY(condition) (condition)
#define CUDALOAD_UNSEEN_BY_TSAN
#else
#define CUDALOAD_ON_elf(...) __VA_ARGS__
#define CUDALOAD_ON_windows(...)
#define CUDALOAD_INTERNAL __attribute__((visibility("hidden")))
// Hidden, so that a plugin exports none; weak, so that a program's own shim for one still links.
#define CUDALOAD_STATIC_EXPORT __attribute__((visibility("hidden"), weak))
#ifdef __ELF__
#define CUDALOAD_IF_LINKED __attribute__((weak, visibility("hidden")))
#else
#define CUDALOAD_IF_LINKED CUDALOAD_INTERNAL
#endif
#define CUDALOAD_RARELY(condition) __builtin_expect(condition, 0)
#define CUDALOAD_UNSEEN_BY_TSAN __attribute__((no_sanitize("thread"), noinline))
#endif

namespace cudaload::platform {

#ifdef _WIN32
constexpr bool is_windows = true;
#else
constexpr bool is_windows = false;
#endif

/// Why none of NVIDIA's libraries can be loaded on this platform. Empty where they can.
constexpr std::string_view why_driverless =
#if !defined(CUDALOAD_PLATFORM_DRIVERLESS)
    {};
#elif defined(__APPLE__)
    "This program is built for macOS, for which NVIDIA makes no CUDA driver. To use a GPU, run it "
    "on Linux or Windows.";
#elif defined(__linux__)
    "This program is built for a C library other than glibc, such as musl, and NVIDIA's driver and "
    "libraries work only with glibc. To use a GPU, build it for glibc.";
#else
    "This program is built for a system for which NVIDIA makes no CUDA driver. To use a GPU, run "
    "it on Linux or Windows.";
#endif

/// The name that a library's file has here.
constexpr const char* file_name(const char* on_linux, const char* on_windows) {
  return is_windows ? on_windows : on_linux;
}

}  // namespace cudaload::platform
