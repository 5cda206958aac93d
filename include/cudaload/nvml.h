/** @file
 *  NVML's dispatch table. A program that calls NVML's functions by name needs only `nvml.h`.
 *
 *  `cudaload_get_nvml_table()->nvmlInit()` calls what `nvmlInit` would. The rules
 *  of <cudaload/table.h> apply, except that the first call loads the library.
 */
#pragma once

#include <cudaload/cudaload.h>
#include <cudaload/generated/nvml_table.h>

#ifdef __cplusplus
extern "C" {
#endif

/** One typed function pointer for each entry point. */
typedef struct cudaload_nvml_table cudaload_nvml_table;

/** The table, for a caller whose own has `size` bytes. NULL for more than 8,192 members. */
CUDALOAD_API const cudaload_nvml_table* cudaload_nvml_table_of_size(size_t size);

/** The table. Thread-safe. */
#define cudaload_get_nvml_table() cudaload_nvml_table_of_size(sizeof(cudaload_nvml_table))

/** NVML's handle for a CUDA device. The two number devices differently, so this goes by UUID. Both
 *  must be initialized. `NVML_ERROR_NOT_FOUND` if CUDA has no such device. Thread-safe.
 */
CUDALOAD_API nvmlReturn_t cudaload_nvml_device(int cuda_device, nvmlDevice_t* device);

/** The reverse. `NVML_ERROR_NOT_FOUND` if CUDA does not see the device, as under
 *  `CUDA_VISIBLE_DEVICES`.
 */
CUDALOAD_API nvmlReturn_t cudaload_cuda_device(nvmlDevice_t device, int* cuda_device);

#ifdef __cplusplus
}
#endif
