// Gives libFuzzer's inputs to the parsers of fatbins and of PTX, and runs the kernels that load.
#include <cudaload/sim.hpp>
#include <string>
#include <vector>

namespace {

// Unlike a load, the linker is told how long its input is.
CUmodule load(std::string input) {
  CUlinkState linker = nullptr;
  CUmodule module = nullptr;
  void* image = nullptr;
  cuLinkCreate(0, nullptr, nullptr, &linker);
  if (cuLinkAddData(linker, CU_JIT_INPUT_FATBINARY, input.data(), input.size(), "", 0, nullptr,
                    nullptr) == CUDA_SUCCESS &&
      cuLinkComplete(linker, &image, nullptr) == CUDA_SUCCESS) {
    cuModuleLoadData(&module, image);
  }
  return module;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  cudaload::sim::start({{"Small", 1U << 20U}});
  cudaload::sim::limit_steps(1000);
  CUcontext context = nullptr;
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxSetCurrent(context);
  CUmodule module = load({data, size});
  CUfunction kernel = nullptr;
  if (module == nullptr || cuModuleGetFunction(&kernel, module, "k") != CUDA_SUCCESS) return 0;
  CUdeviceptr memory = 0;
  cuMemAlloc(&memory, 1024);
  std::vector<CUdeviceptr> arguments(16, memory);
  std::size_t bytes = arguments.size() * sizeof memory;
  std::vector<void*> extra{CU_LAUNCH_PARAM_BUFFER_POINTER, arguments.data(),
                           CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_END};
  cuLaunchKernel(kernel, 2, 1, 1, 40, 1, 1, 64, nullptr, nullptr, extra.data());
  return 0;
}
