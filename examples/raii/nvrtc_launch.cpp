// Compiles CUDA C++ with NVRTC for the device at hand, and launches it.
#include <cudaload/nvrtc.hpp>
#include <cudaload/raii.hpp>
#include <numeric>

constexpr const char* source = R"(
template <int power> __global__ void powers(int* numbers) {
  numbers[threadIdx.x] = 1;
  for (int i = 0; i < power; ++i) numbers[threadIdx.x] *= threadIdx.x + 1;
})";

int main() try {
  const auto device = cudaload::Device::at(0);
  const cudaload::CurrentContext context(device);
  cudaload::nvrtc::Options options;
  options.names = {"powers<3>"};
  const auto code = cudaload::nvrtc::compile(source, device, options);
  const cudaload::Module loaded = code.load();

  const cudaload::ManagedBuffer<int> numbers(10);
  loaded.kernel<void(int*)>(code.lowered("powers<3>")).launch({1, numbers.size()}, numbers);
  context.context().synchronize();
  std::printf("The first ten cubes add up to %d.\n",
              std::accumulate(numbers.begin(), numbers.end(), 0));
} catch (const cudaload::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
