// Makes calls for trace_bench.cpp, which chooses the recorder.
//
//   traced_calls N        makes N calls that need no GPU.
//   traced_calls serve    reads numbers of threads, and prints the seconds that recording adds to
//                         each of their calls. With `cupti` after it, CUPTI is the recorder.
#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <cudaload/cudaload.hpp>
#include <iostream>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#ifdef WITH_CUPTI
#include <cupti.h>
#endif

namespace {

using GetDevice = CUresult (*)(CUdevice*);

// Many times what a thread's buffer holds.
constexpr int calls_in_sample = 50000;

double seconds_a_call(GetDevice get_device, CUcontext context, std::size_t thread_count) {
  std::vector<double> seconds(thread_count);
  std::vector<std::thread> threads;
  std::atomic<std::size_t> ready{0};
  threads.reserve(thread_count);
  for (double& mine : seconds) {
    threads.emplace_back([&] {
      CUdevice device = 0;
      if (cuCtxSetCurrent(context) != CUDA_SUCCESS || get_device(&device) != CUDA_SUCCESS)
        std::abort();
      for (++ready; ready != thread_count;) std::this_thread::yield();
      const auto start = std::chrono::steady_clock::now();
      for (int i = 0; i < calls_in_sample; ++i) get_device(&device);
      mine = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    });
  }
  for (std::thread& thread : threads) thread.join();
  return std::accumulate(seconds.begin(), seconds.end(), 0.0) / calls_in_sample /
         static_cast<double>(thread_count);
}

// CUPTI gets the large buffers that its manual advises, and its records are not even read.
bool start_cupti() {
#ifdef WITH_CUPTI
  const auto give = [](std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
    *size = std::size_t{8} << 20U;
    *buffer = static_cast<std::uint8_t*>(std::malloc(*size));
    *most_records = 0;
  };
  const auto take = [](CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t) {
    std::free(buffer);
  };
  return cuptiActivityRegisterCallbacks(give, take) == CUPTI_SUCCESS &&
         cuptiActivityEnable(CUPTI_ACTIVITY_KIND_DRIVER) == CUPTI_SUCCESS;
#else
  return false;
#endif
}

int serve(bool with_cupti) {
  const cudaload::Status cuda = cudaload::init();
  CUcontext context = nullptr;
  if (!cuda || cuda.simulated() || cuDevicePrimaryCtxRetain(&context, 0) != CUDA_SUCCESS) return 1;
  const auto own =
      reinterpret_cast<GetDevice>(dlsym(dlopen(cuda.driver_path(), RTLD_NOW), "cuCtxGetDevice"));
  double plain = 1;
  for (int i = 0; i < 20; ++i) plain = std::min(plain, seconds_a_call(own, context, 1));
  if (with_cupti && !start_cupti()) return 1;
  // CUPTI is called with no loader in between.
  const GetDevice recorded = with_cupti ? own : cuCtxGetDevice;
  for (std::size_t threads = 0; std::cin >> threads;)
    std::cout << seconds_a_call(recorded, context, threads) - plain << std::endl;
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  if (argv[1] == std::string("serve")) return serve(argc > 2);
  int version = 0;
  for (long left = std::atol(argv[1]); left > 0; --left) cuDriverGetVersion(&version);
}
