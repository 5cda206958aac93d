/** @file
 *  NVRTC's dispatch table. A program that calls NVRTC's functions by name needs only `nvrtc.h`.
 *
 *  `cudaload_get_nvrtc_table()->nvrtcVersion(&major, &minor)` calls what `nvrtcVersion` would.
 *  The rules of <cudaload/table.h> apply, except that the first call loads the library.
 */
#pragma once

#include <cudaload/cudaload.h>
#include <cudaload/generated/nvrtc_table.h>

#ifdef __cplusplus
extern "C" {
#endif

/** One typed function pointer for each entry point. */
typedef struct cudaload_nvrtc_table cudaload_nvrtc_table;

/** The table, for a caller whose own has `size` bytes. NULL for more than 8,192 members. */
CUDALOAD_API const cudaload_nvrtc_table* cudaload_nvrtc_table_of_size(size_t size);

/** The table. Thread-safe. */
#define cudaload_get_nvrtc_table() cudaload_nvrtc_table_of_size(sizeof(cudaload_nvrtc_table))

#ifdef __cplusplus
}
#endif
