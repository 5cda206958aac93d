// What the amalgamation says in its source, where the libraries' build gives the compiler options.
#pragma once

#define CUDALOAD_ONE_FILE

#if __cplusplus < 201703L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 201703L)
#error "cudaload.cpp needs C++17. Compile it with -std=c++17 or later."
#endif
#if !defined(__cpp_exceptions) && !defined(_CPPUNWIND)
#error "cudaload.cpp needs exceptions, although it lets none out. Compile it with -fexceptions."
#endif

// Between these two, names are hidden, so that a plugin exports none of them.
#ifdef _WIN32
#define CUDALOAD_HIDE_NAMES
#define CUDALOAD_SHOW_NAMES
#else
#define CUDALOAD_HIDE_NAMES _Pragma("GCC visibility push(hidden)")
#define CUDALOAD_SHOW_NAMES _Pragma("GCC visibility pop")
#endif

// Entry points are called through stand-ins for the driver's types, which UBSan would object to.
#ifdef __clang__
#define CUDALOAD_BEGIN_OWN_CODE \
  CUDALOAD_HIDE_NAMES           \
  _Pragma("clang attribute push(__attribute__((no_sanitize(\"function\"))), apply_to = function)")
#define CUDALOAD_END_OWN_CODE _Pragma("clang attribute pop") CUDALOAD_SHOW_NAMES
#else
#define CUDALOAD_BEGIN_OWN_CODE CUDALOAD_HIDE_NAMES
#define CUDALOAD_END_OWN_CODE CUDALOAD_SHOW_NAMES
#endif

// These would be about the joining of the files, and not about the code.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wignored-attributes"
#pragma clang diagnostic ignored "-Wpragma-clang-attribute"
#pragma clang diagnostic ignored "-Wshadow"
#pragma clang diagnostic ignored "-Wunused-const-variable"
#pragma clang diagnostic ignored "-Wunused-function"
#endif
