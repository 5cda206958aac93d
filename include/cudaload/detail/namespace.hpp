// The C++ API is in an inline namespace, whose name changes whenever a type's layout or an inline
// function's meaning does. Code that was built with different releases then shares no symbol, and
// nor does code with and without exceptions, of which the linker would keep only one kind.
#pragma once

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define CUDALOAD_EXCEPTIONS 1
#define CUDALOAD_VERSION_NAMESPACE v2
#else
#define CUDALOAD_EXCEPTIONS 0
#define CUDALOAD_VERSION_NAMESPACE v2_without_exceptions
#endif

#define CUDALOAD_BEGIN_NAMESPACE \
  namespace cudaload {           \
  inline namespace CUDALOAD_VERSION_NAMESPACE {
#define CUDALOAD_END_NAMESPACE \
  }                            \
  }
