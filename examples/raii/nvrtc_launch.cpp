// Compiles CUDA C++ with NVRTC for the device at hand, and launches it.
#include <nvrtc.h>

#include <cudaload/raii.hpp>
#include <memory>
#include <numeric>
#include <string>

namespace {

constexpr const char* source = R"(
extern "C" __global__ void cubes(int* numbers) {
  const int n = threadIdx.x + 1;
  numbers[threadIdx.x] = n * n * n;
})";

std::string compile(int architecture) {
  nvrtcProgram program = nullptr;
  CUDALOAD_CHECK(nvrtcCreateProgram(&program, source, "cubes.cu", 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program,
                                                                            nvrtcDestroyProgram);
  const std::string target = "--gpu-architecture=sm_" + std::to_string(architecture);
  const char* option = target.c_str();
  const nvrtcResult compiled = nvrtcCompileProgram(program, 1, &option);

  std::size_t size = 0;
  CUDALOAD_CHECK(nvrtcGetProgramLogSize(program, &size));
  std::string log(size, '\0');
  CUDALOAD_CHECK(nvrtcGetProgramLog(program, log.data()));
  CUDALOAD_CHECK(compiled, log);

  CUDALOAD_CHECK(nvrtcGetCUBINSize(program, &size));
  std::string cubin(size, '\0');
  CUDALOAD_CHECK(nvrtcGetCUBIN(program, cubin.data()));
  return cubin;
}

}  // namespace

int main() try {
  const auto device = cudaload::Device::at(0);
  const cudaload::CurrentContext context(device);
  const auto code = cudaload::Module::load(compile(device.compute_capability()));
  const cudaload::ManagedBuffer<int> numbers(10);
  code.kernel("cubes").launch({1, numbers.size()}, numbers);
  context.context().synchronize();
  std::printf("The first ten cubes add up to %d.\n",
              std::accumulate(numbers.begin(), numbers.end(), 0));
} catch (const cudaload::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
