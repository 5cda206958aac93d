/* Uses the driver with no NVIDIA header, so it builds where there is no toolkit. */
#include <cudaload/cudaload.h>
#include <stdio.h>

/* One way: declare the functions, under the exact names that the driver exports. */
int cuDeviceGet(int* device, int ordinal);
int cuDeviceTotalMem_v2(size_t* bytes, int device);

int main(void) {
  const cudaload_status* cuda = cudaload_init(0, NULL);
  if (!cuda->usable) {
    printf("Using the CPU. %s\n", cuda->message);
    return 0;
  }

  /* The other way: ask for a function by that name. It is null if the driver lacks it. */
  int (*get_name)(char* name, int size, int device) = NULL;
  *(void**)&get_name = cudaload_symbol("cuDeviceGetName");
  if (get_name == NULL) {
    puts(cudaload_explain(-1));
    return 1;
  }

  int device = 0;
  size_t bytes = 0;
  char name[256];
  if (cuDeviceGet(&device, 0) != 0 || cuDeviceTotalMem_v2(&bytes, device) != 0 ||
      get_name(name, sizeof name, device) != 0) {
    puts("The driver could not describe its first device.");
    return 1;
  }
  printf("%s has %zu MiB.\n", name, bytes >> 20U);
  return 0;
}
