// Runs a kernel that the build has compiled from scale.cu and embedded, on a large vector.
#include <cstdio>
#include <cudaload/raii.hpp>
#include <numeric>
#include <vector>

#include "scale_code.h"

int main() try {
  const cudaload::CurrentContext context(cudaload::choose_device());
  const auto code = cudaload::Module::load(scale_code);
  const auto scale = code.kernel<void(float*, float, std::size_t)>("scale");

  std::vector<float> numbers(10'000'000, 1.5F);
  const cudaload::DeviceBuffer<float> buffer(numbers.size());
  const cudaload::Stager stager;
  cudaload::copy(buffer, numbers, stager);
  scale.launch({cudaload::blocks_for(buffer.size(), 256), 256}, buffer, 2, buffer.size());
  cudaload::copy(numbers, buffer, stager);
  std::printf("They add up to %.0f.\n", std::accumulate(numbers.begin(), numbers.end(), 0.0));
} catch (const cudaload::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
