/** @file
 *  The dispatch table: one typed function pointer for each entry point.
 *
 *  `cuda.h` renames members as it renames functions, so `table->cuMemAlloc(&pointer, bytes)` calls
 *  what `cuMemAlloc` would. No member is ever null: a missing entry point returns an error. A
 *  member whose types are newer than the included `cuda.h` cannot be called. Later releases add
 *  members at the end.
 */
#pragma once

#include <cudaload/cudaload.h>
#include <cudaload/generated/table.h>

/** The table that cudaload_get_table() returns. */
typedef struct cudaload_table cudaload_table;

/** Tells the library how large this program takes the table to be. */
#define cudaload_get_table() cudaload_get_table_of_size(sizeof(cudaload_table))
