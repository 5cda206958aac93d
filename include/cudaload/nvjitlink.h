/** @file
 *  nvJitLink's dispatch table. A program that calls nvJitLink's functions by name needs only
 *  `nvJitLink.h`.
 *
 *  `cudaload_get_nvjitlink_table()->nvJitLinkComplete(linker)` calls what `nvJitLinkComplete`
 *  would. The rules of <cudaload/table.h> apply, except that the first call loads the library.
 */
#pragma once

#include <cudaload/cudaload.h>
#include <cudaload/generated/nvjitlink_table.h>

#ifdef __cplusplus
extern "C" {
#endif

/** One typed function pointer for each entry point. */
typedef struct cudaload_nvjitlink_table cudaload_nvjitlink_table;

/** The table, for a caller whose own has `size` bytes. NULL for more than 8,192 members. */
CUDALOAD_API const cudaload_nvjitlink_table* cudaload_nvjitlink_table_of_size(size_t size);

/** The table. Thread-safe. */
#define cudaload_get_nvjitlink_table() \
  cudaload_nvjitlink_table_of_size(sizeof(cudaload_nvjitlink_table))

#ifdef __cplusplus
}
#endif
