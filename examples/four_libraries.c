/* Asks NVML for a GPU's memory, compiles a kernel with NVRTC, links it with nvJitLink and runs it.
 * Where a library is absent, it says why and ends. */
#include <cuda.h>
#include <cudaload/nvml.h>
#include <nvJitLink.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call)                                   \
  do {                                                \
    const int result = (int)(call);                   \
    if (result != 0) {                                \
      fprintf(stderr, "%s gave %d\n", #call, result); \
      exit(1);                                        \
    }                                                 \
  } while (0)

static const char* const source =
    "extern __device__ int factor(); extern \"C\" __global__ void answer(int* out) { *out = 6 * "
    "factor(); }";
static const char* const other_source = "__device__ int factor() { return 7; }";

static int is_usable(cudaload_library library) {
  cudaload_options options = {0};
  options.library = library;
  const cudaload_status* status = cudaload_init(CUDA_VERSION, &options);
  puts(status->message);
  return status->usable;
}

static void add_source(nvJitLinkHandle linker, const char* text, const char* architecture) {
  const char* flags[] = {"-dlto", "-rdc=true", architecture};
  nvrtcProgram program = NULL;
  size_t size = 0;
  CHECK(nvrtcCreateProgram(&program, text, "part.cu", 0, NULL, NULL));
  CHECK(nvrtcCompileProgram(program, 3, flags));
  CHECK(nvrtcGetLTOIRSize(program, &size));
  char* code = malloc(size);
  CHECK(nvrtcGetLTOIR(program, code));
  CHECK(nvJitLinkAddData(linker, NVJITLINK_INPUT_LTOIR, code, size, "part"));
  CHECK(nvrtcDestroyProgram(&program));
  free(code);
}

static CUmodule build(nvmlDevice_t gpu) {
  int major = 0;
  int minor = 0;
  char architecture[40];
  CHECK(nvmlDeviceGetCudaComputeCapability(gpu, &major, &minor));
  snprintf(architecture, sizeof architecture, "-arch=sm_%d%d", major, minor);
  const char* flags[] = {"-lto", architecture};
  nvJitLinkHandle linker = NULL;
  size_t size = 0;
  CHECK(nvJitLinkCreate(&linker, 2, flags));
  add_source(linker, source, architecture);
  add_source(linker, other_source, architecture);
  CHECK(nvJitLinkComplete(linker));
  CHECK(nvJitLinkGetLinkedCubinSize(linker, &size));
  void* cubin = malloc(size);
  CUmodule module = NULL;
  CHECK(nvJitLinkGetLinkedCubin(linker, cubin));
  CHECK(cuModuleLoadData(&module, cubin));
  CHECK(nvJitLinkDestroy(&linker));
  free(cubin);
  return module;
}

static int run(nvmlDevice_t gpu) {
  CUcontext context = NULL;
  CUfunction kernel = NULL;
  CUdeviceptr out = 0;
  void* arguments[] = {&out};
  int answer = 0;
  CHECK(cuDevicePrimaryCtxRetain(&context, 0));
  CHECK(cuCtxSetCurrent(context));
  CHECK(cuModuleGetFunction(&kernel, build(gpu), "answer"));
  CHECK(cuMemAlloc(&out, sizeof answer));
  CHECK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL));
  CHECK(cuMemcpyDtoH(&answer, out, sizeof answer));
  CHECK(cuDevicePrimaryCtxRelease(0));
  return answer;
}

int main(void) {
  int usable = is_usable(CUDALOAD_LIBRARY_CUDA);
  usable &= is_usable(CUDALOAD_LIBRARY_NVML);
  usable &= is_usable(CUDALOAD_LIBRARY_NVRTC);
  usable &= is_usable(CUDALOAD_LIBRARY_NVJITLINK);
  if (!usable) return 0;

  nvmlDevice_t gpu = NULL;
  nvmlMemory_t memory;
  CHECK(cudaload_nvml_device(0, &gpu));
  CHECK(nvmlDeviceGetMemoryInfo(gpu, &memory));
  const int answer = run(gpu);
  printf("The answer is %d, on a GPU with %llu MiB.\n", answer, memory.total >> 20);
  return 0;
}
