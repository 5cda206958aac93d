// A plugin that uses CUDA, from its constructor too if PLUGIN_CONSTRUCTOR says how.
#include <cuda.h>
#include <cudaload/cudaload.h>

#include <chrono>
#include <cstdlib>
#include <string_view>
#include <thread>

namespace {

int driver_version() {
  int version = -1;
  cuDriverGetVersion(&version);
  return version;
}

const int version_in_constructor = []() noexcept {
  const char* variable = std::getenv("PLUGIN_CONSTRUCTOR");
  const std::string_view how = variable != nullptr ? variable : "";
  int version = -1;
  if (how == "calls") {
    // Long enough for another thread to begin its own first call, and wait for the linker's lock.
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    version = driver_version();
  } else if (how == "only joins") {
    std::thread([&version] { version = driver_version(); }).join();
  } else if (how == "joins") {
    cudaload_load(0, nullptr);
    std::thread([&version] {
      CUdeviceptr pointer = 0;
      const bool works = cudaload_init(0, nullptr)->usable != 0 &&
                         cuMemAlloc(&pointer, 1) == CUDA_ERROR_NOT_SUPPORTED;
      if (works) version = driver_version();
    }).join();
  }
  return version;
}();

}  // namespace

extern "C" {
int plugin_version_in_constructor() { return version_in_constructor; }
int plugin_driver_version() { return driver_version(); }
}
