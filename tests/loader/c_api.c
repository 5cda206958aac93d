/* Uses the C API from C99. */
#include <cudaload/table.h>

int use_c_api(const char* driver, int* version);

int use_c_api(const char* driver, int* version) {
  cudaload_options options = {0};
  options.driver = driver;
  options.required = "cuMemAlloc, cuLaunchKernel";
  const cudaload_status* cuda = cudaload_init(CUDA_VERSION, &options);
  if (!cuda->usable || !cudaload_has(cuda, "cuMemAllocAsync")) return -1;
  return (int)cudaload_get_table()->cuDriverGetVersion(version);
}
