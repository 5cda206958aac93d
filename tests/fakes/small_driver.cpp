// A driver that claims CUDA 13.0 and has hardly any of it. The environment sets its behaviour.
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace {

int setting(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::atoi(value) : otherwise;
}

std::atomic<int> init_calls{0};
std::atomic<bool> initialized{false};

// Set last in the constructor: a call that finds it unset was let in too early.
std::atomic<bool> ready{false};

const bool constructed = []() noexcept {
  if (const char* path = std::getenv("FAKE_COUNT_OPENS_IN")) {
    if (std::FILE* file = std::fopen(path, "a")) {
      std::fputc('x', file);
      std::fclose(file);
    }
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(setting("FAKE_LOAD_MS", 0)));
  return ready = true;
}();

}  // namespace

extern "C" {

int cuDriverGetVersion(int* version) {
#ifdef FAKE_STUB
  static_cast<void>(version);
  return 34;
#else
  *version = ready ? 13000 : -1;
  return 0;
#endif
}

int cuInit(unsigned /*flags*/) {
  const int first = setting("FAKE_INIT_RESULT", 0);
  const int result = init_calls++ == 0 ? first : setting("FAKE_LATER_INIT_RESULT", first);
  initialized = result == 0;
  return result;
}

int cuDeviceGetCount(int* count) {
  if (!initialized) return 3;
  *count = setting("FAKE_DEVICES", 1);
  return 0;
}

// The variant for 32-bit device pointers, without cuMemAlloc_v2.
int cuMemAlloc(unsigned* /*pointer*/, unsigned /*bytes*/) { return 0; }

#ifdef FAKE_DEPENDENCY
int fake_dependency();
int cuProfilerStart() { return fake_dependency(); }
#endif
}
