// What differs between platforms at compile time.
#pragma once

#ifdef _WIN32
#define CUDALOAD_PLATFORM_WINDOWS
#else
#define CUDALOAD_PLATFORM_GLIBC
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
#define CUDALOAD_IF_LINKED __attribute__((weak, visibility("hidden")))
#define CUDALOAD_RARELY(condition) __builtin_expect(condition, 0)
#define CUDALOAD_UNSEEN_BY_TSAN __attribute__((no_sanitize("thread"), noinline))
#endif

namespace cudaload::platform {

#ifdef _WIN32
constexpr bool is_windows = true;
#else
constexpr bool is_windows = false;
#endif

/// The name that a library's file has here.
constexpr const char* file_name(const char* on_linux, const char* on_windows) {
  return is_windows ? on_windows : on_linux;
}

}  // namespace cudaload::platform
