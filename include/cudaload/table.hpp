/** @file
 *  The dispatch table in C++.
 */
#pragma once

#include <cudaload/table.h>

#include <cudaload/detail/namespace.hpp>

CUDALOAD_BEGIN_NAMESPACE

/** One typed function pointer for each entry point; see <cudaload/table.h>. */
using Table = cudaload_table;

/** Loads the driver and returns the table. Keep the reference: a call through it goes straight to
 *  the driver. Thread-safe.
 */
[[nodiscard]] CUDALOAD_LOCAL inline const Table& table() noexcept { return *cudaload_get_table(); }

CUDALOAD_END_NAMESPACE
