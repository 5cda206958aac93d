// The C++ API is in an inline namespace, whose name changes whenever a type's layout or an inline
// function's meaning does. Modules that were built with different releases then share no symbol.
#pragma once

#define CUDALOAD_BEGIN_NAMESPACE \
  namespace cudaload {           \
  inline namespace v2 {
#define CUDALOAD_END_NAMESPACE \
  }                            \
  }
