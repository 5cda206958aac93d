// What the RAII headers ask of the compiler.
#pragma once

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define CUDALOAD_EXCEPTIONS 1
#else
#define CUDALOAD_EXCEPTIONS 0
#endif

// Keeps the reporting of a failure out of the code that runs when there is none.
#if defined(__GNUC__)
#define CUDALOAD_COLD __attribute__((cold))
#else
#define CUDALOAD_COLD
#endif

// One copy for a program and its shared libraries, even if those hide their symbols.
#if defined(__ELF__)
#define CUDALOAD_ONE_COPY __attribute__((visibility("default")))
#else
#define CUDALOAD_ONE_COPY
#endif
