/* Prints what NVML, NVRTC and nvJitLink answer. It declares them itself, as many loaders do. */
#include <stdio.h>

int nvmlInit_v2(void);
int nvrtcVersion(int* major, int* minor);
int __nvJitLinkDestroy_12_8(void** linker); /* NOLINT(bugprone-reserved-identifier) */

int main(void) {
  int major = 0;
  int minor = 0;
  const int compiler = nvrtcVersion(&major, &minor);
  printf("nvml %d, nvrtc %d %d.%d, ", nvmlInit_v2(), compiler, major, minor);
  printf("nvjitlink %d\n", __nvJitLinkDestroy_12_8(NULL));
  return 0;
}
