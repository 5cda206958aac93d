// The three libraries' functions, in the catalog's types, for tests that have no header of
// NVIDIA's.
#pragma once

#include "catalogs/abi.hpp"
#include "catalogs/other_results.hpp"

using namespace cudaload::catalogs;  // NOLINT(google-global-names-in-headers)

#define CUDALOAD_ENTRY(symbol, base, since, stream, where, result, parameters, ...) \
  extern "C" result symbol parameters;
#include "support/stand_in_rows.inc"
#undef CUDALOAD_ENTRY
