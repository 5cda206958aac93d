/** @file
 *  The compiler's options, which modules and the linker share.
 */
#pragma once

#include <cudaload/detail/namespace.hpp>

CUDALOAD_BEGIN_NAMESPACE

/** Options for the driver's compiler. They matter only for PTX. */
struct JitOptions {
  int optimization_level = 4;  ///< From 0 to 4.
  unsigned max_registers = 0;  ///< For each thread; 0 for no limit.
  bool line_info = false;
  bool debug_info = false;
};

CUDALOAD_END_NAMESPACE
