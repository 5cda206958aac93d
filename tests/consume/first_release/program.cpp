// Uses what the manual of release 1.0.0 shows, and prints the results.
#include <dlfcn.h>

#include <cstdio>
#include <cudaload/cudaload.hpp>
#include <cudaload/table.hpp>

int main(int argc, char** argv) {
  cudaload::Options options;
  options.minimum_driver_version = 11080;
  options.required = "cuMemAlloc, cuLaunchKernel";
  const auto cuda = cudaload::init(CUDA_VERSION, options);
  std::printf("status %s, driver %d, %zu files, probe %d\n", name(cuda.reason()),
              cuda.driver_version(), cuda.attempts().size(),
              static_cast<int>(cudaload::probe().presence));
  for (const auto& entry : cudaload::catalog()) {
    std::printf("%s %s %d %d %s\n", entry.name, entry.symbol, entry.since, entry.adapted_since,
                name(cuda.entry_point(entry.symbol).state));
  }

  const cudaload::Table& cu = cudaload::table();
  int count = 0;
  CUdeviceptr memory = 0;
  std::printf("a member %d\n", cu.cuDeviceGetCount(&count));
  std::printf("last member %d, %d devices\n", cu.NvEncodeAPIGetMaxSupportedVersion(nullptr), count);
  std::puts(cudaload_explain(cuMemAllocAsync(&memory, 1, nullptr)));

  void* plugin = argc == 2 ? dlopen(argv[1], RTLD_NOW) : nullptr;
  if (plugin == nullptr) return 1;
  reinterpret_cast<void (*)()>(dlsym(plugin, "run_plugin"))();
}
