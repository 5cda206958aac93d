// An NVML of release FAKE_RELEASE, with that release's variants and structures. Its one GPU runs
// three processes. FAKE_NVML_INIT is what nvmlInit returns.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define FAKE_IS_WIDE (FAKE_MAJOR == 535 && FAKE_MINOR <= 86)

namespace {

// Every structure starts with a process id and a size. The words after those are numbered.
int list(unsigned* count, std::uint64_t* words, std::size_t words_each) {
  const unsigned room = *count;
  *count = 3;
  if (room < 3) return 7;  // NVML_ERROR_INSUFFICIENT_SIZE
  for (std::uint64_t process = 0; process < 3; ++process) {
    for (std::size_t word = 0; word < words_each; ++word) *words++ = 100 * (word + 1) + process;
  }
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlInitWithFlags(unsigned /*flags*/) {
  const char* result = std::getenv("FAKE_NVML_INIT");
  return result != nullptr ? static_cast<int>(std::strtol(result, nullptr, 10)) : 0;
}

// As in NVIDIA's library, the dynamic linker binds this call.
int nvmlInit_v2() { return nvmlInitWithFlags(0); }

int nvmlSystemGetNVMLVersion(char* text, unsigned capacity) {
  if (sizeof FAKE_RELEASE == sizeof "535") return 1;
  std::snprintf(text, capacity, "12.%s", FAKE_RELEASE);
  return 0;
}

int nvmlDeviceGetMemoryInfo(void* /*device*/, std::uint64_t* memory) {
  memory[0] = 1000;
  memory[1] = 700;
  memory[2] = 300;
  return 0;
}

int nvmlDeviceGetTemperature(void* /*device*/, unsigned sensor, unsigned* degrees) {
  *degrees = 40 + sensor;
  return 0;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, const char** device) {
  *device = "the instance";
  return std::strcmp(uuid, "MIG-00010203-0405-0607-0809-0a0b0c0d0e0f") == 0 ? 0 : 6;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*device*/, std::uint64_t* reasons) {
  *reasons = 5;
  return 0;
}

#define FAKE_LISTS(suffix, words_each)                                                            \
  int nvmlDeviceGetComputeRunningProcesses##suffix(void*, unsigned* count, std::uint64_t* out) {  \
    return list(count, out, words_each);                                                          \
  }                                                                                               \
  int nvmlDeviceGetGraphicsRunningProcesses##suffix(void*, unsigned* count, std::uint64_t* out) { \
    return list(count, out, words_each);                                                          \
  }                                                                                               \
  int nvmlDeviceGetMPSComputeRunningProcesses##suffix(void*, unsigned* count,                     \
                                                      std::uint64_t* out) {                       \
    return list(count, out, words_each);                                                          \
  }

FAKE_LISTS(, 2)
#if FAKE_MAJOR >= 470
FAKE_LISTS(_v2, 3)
#endif
#if FAKE_MAJOR >= 535
FAKE_LISTS(_v3, FAKE_IS_WIDE ? 4 : 3)
int nvmlDeviceGetConfComputeMemSizeInfo() { return 3; }
#if !FAKE_IS_WIDE
int nvmlDeviceGetRunningProcessDetailList() { return 3; }
#endif
#endif
}
// NOLINTEND(readability-identifier-naming)
