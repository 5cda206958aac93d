// Adds two vectors on the device that the first argument names, by index, UUID or PCI id.
#include <cudaload/raii.hpp>
#include <numeric>
#include <vector>

#include "add_ptx.hpp"

int main(int argc, char** argv) try {
  const cudaload::CurrentContext context(cudaload::find_device(argc > 1 ? argv[1] : "0"));
  const auto code = cudaload::Module::load(add_ptx);
  const auto add = code.kernel<void(float*, const float*, const float*, unsigned)>("add");

  constexpr unsigned count = 1000;
  std::vector<float> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 1.0F);
  const cudaload::DeviceBuffer<float> a(count);
  const cudaload::DeviceBuffer<float> b(count);
  cudaload::copy(a, numbers);
  cudaload::fill(b, 0.5F);
  add.launch({cudaload::blocks_for(count, 256), 256}, a, a, b, count);
  cudaload::copy(numbers, a);
  std::printf("The sums add up to %.0f.\n", std::accumulate(numbers.begin(), numbers.end(), 0.0));
} catch (const cudaload::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
