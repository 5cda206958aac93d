// What the RAII headers ask of the compiler.
//
// Each of their functions is CUDALOAD_LOCAL, so that a plugin exports none and calls its own copy
// of cudaload. The types are not: GCC would warn about each class of the program that holds one.
#pragma once

#include <cudaload/cudaload.h>

#include <cudaload/detail/namespace.hpp>

// On a member template of a class template, where Clang 14 ignores visibility.
#if defined(__clang__) && defined(__ELF__)
#define CUDALOAD_LOCAL_TEMPLATE __attribute__((internal_linkage))
#else
#define CUDALOAD_LOCAL_TEMPLATE CUDALOAD_LOCAL
#endif

// Keeps the reporting of a failure out of the code that runs when there is none.
#if defined(__GNUC__)
#define CUDALOAD_COLD __attribute__((cold))
#else
#define CUDALOAD_COLD
#endif

// Where nothing can be thrown, the result of an action is how the caller learns of its failure.
#if CUDALOAD_EXCEPTIONS
#define CUDALOAD_MUST_USE
#else
#define CUDALOAD_MUST_USE [[nodiscard]]
#endif
