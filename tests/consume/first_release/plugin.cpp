// Uses the RAII layer as the manual of release 1.0.0 shows it.
#include <cstdio>
#include <cudaload/raii.hpp>
#include <vector>

extern "C" void run_plugin() {
  try {
    const cudaload::CurrentContext context(cudaload::Device::at(0));
    cudaload::DeviceBuffer<int> buffer(4);
    cudaload::copy(buffer, std::vector<int>(4, 42));
    std::vector<int> back(4);
    cudaload::copy(back, buffer);
    std::printf("plugin: %d\n", back[3]);
  } catch (const cudaload::Error& error) {
    std::printf("plugin: %s\n", error.name());
  }
}
