// What differs between platforms at compile time.
#pragma once

// CUDALOAD_ON_<platform>(...) keeps its argument where the catalog's rows of that platform exist.
// CUDALOAD_INTERNAL marks a variable as this module's, so that reading it takes one instruction.
#define CUDALOAD_ON_any(...) __VA_ARGS__
#ifdef _WIN32
#define CUDALOAD_ON_elf(...)
#define CUDALOAD_ON_windows(...) __VA_ARGS__
#define CUDALOAD_INTERNAL
#else
#define CUDALOAD_ON_elf(...) __VA_ARGS__
#define CUDALOAD_ON_windows(...)
#define CUDALOAD_INTERNAL __attribute__((visibility("hidden")))
#endif

namespace cudaload::platform {

#ifdef _WIN32
constexpr bool is_windows = true;
constexpr const char* driver_file = "nvcuda.dll";
constexpr const char* video_decode_file = "nvcuvid.dll";
constexpr const char* video_encode_file = "nvEncodeAPI64.dll";
constexpr const char* simulator_file = "cudaload_sim.dll";
#else
constexpr bool is_windows = false;
constexpr const char* driver_file = "libcuda.so.1";
constexpr const char* video_decode_file = "libnvcuvid.so.1";
constexpr const char* video_encode_file = "libnvidia-encode.so.1";
constexpr const char* simulator_file = "libcudaload_sim.so.1";
#endif

}  // namespace cudaload::platform
