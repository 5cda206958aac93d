// A program that knows nothing of cudaload. Each argument is a step, such as "threads=8".
#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "trace/steps.hpp"

namespace {

void work(const std::string& kernel) {
  CUdeviceptr memory = 0;
  CUfunction function = nullptr;
  CUdevice device = 0;
  CUlaunchConfig shape{4, 2, 1, 256, 1, 1, 48, CU_STREAM_PER_THREAD, nullptr, 0};
  std::printf("%d", cuInit(0));
  std::printf(" %d", cuMemAlloc(&memory, 4096));
  std::printf(" %d", cuMemcpyDtoD(memory, memory + 2048, 1024));
  std::printf(" %d", cuMemcpyDtoD(memory, memory + 2048, 2048));
  std::printf(" %d", cuModuleGetFunction(&function, nullptr,
                                         kernel.empty() ? "_Z5scalePfi" : kernel.c_str()));
  std::printf(" %d", cuLaunchKernelEx(&shape, function, nullptr, nullptr));
  std::printf(" %d", cuDeviceGet(&device, -1));
  std::printf(" %d\n", cuMemFree(memory));
}

void count_up(int calls) {
  CUdevice device = 0;
  for (int i = 0; i < calls; ++i) cuDeviceGet(&device, i);
}

// Eight at once, in two waves.
void threads(const std::string& calls) {
  for (int wave = 0; wave < 2; ++wave) {
    std::vector<std::thread> all(8);
    for (std::thread& each : all) each = std::thread(count_up, std::stoi(calls));
    for (std::thread& each : all) each.join();
  }
}

[[gnu::noinline]] void forget_buffers(const std::string& count) {
  for (int left = std::stoi(count); left != 0; --left) {
    CUdeviceptr memory = 0;
    cuMemAlloc(&memory, 1000);
  }
}

void make_stream(const std::string& then) {
  CUstream stream = nullptr;
  cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
  if (then == "destroy") cuStreamDestroy(stream);
}

void free_at_exit(const std::string& /*value*/) {
  static CUdeviceptr memory = 0;
  std::atexit([] { cuMemFree(memory); });
  cuMemAlloc(&memory, 777);
}

// Prints the results of calls that any driver takes.
void pattern(const std::string& letters) {
  int number = 0;
  for (const char letter : letters) {
    std::printf("%d ", letter == 'i'   ? cuInit(0)
                       : letter == 'v' ? cuDriverGetVersion(&number)
                       : letter == 'g' ? cuDeviceGet(&number, 0)
                                       : cuDeviceGetCount(&number));
  }
}

// Until the trace's file has that many calls, or for a minute.
void await_trace(const std::string& calls) {
  for (int tries = 0; tries < 6000; ++tries) {
    std::ifstream file(std::getenv("CUDALOAD_TRACE"));
    int found = 0;
    for (std::string line; std::getline(file, line);)
      found += line.find("\"dur\"") != std::string::npos ? 1 : 0;
    if (found == std::stoi(calls)) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

void version(const std::string& /*value*/) {
  int number = 0;
  cuDriverGetVersion(&number);
  std::printf("%d\n", number);
}

}  // namespace

int main(int argc, char** argv) {
  test::Steps steps = {{"work", work},
                       {"calls", [](const std::string& calls) { count_up(std::stoi(calls)); }},
                       {"threads", threads},
                       {"buffers", forget_buffers},
                       {"stream", make_stream},
                       {"free-at-exit", free_at_exit},
                       {"pattern", pattern},
                       {"await-trace", await_trace},
                       {"version", version},
                       {"die", [](const std::string&) { cuStreamSynchronize(CU_STREAM_LEGACY); }},
                       {"sleep", [](const std::string& time) {
                          std::this_thread::sleep_for(std::chrono::milliseconds(std::stoi(time)));
                        }}};
  steps.merge(test::system_steps());
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    const std::size_t equals = word.find('=');
    steps.at(word.substr(0, equals))(equals == std::string::npos ? "" : word.substr(equals + 1));
    std::fflush(stdout);
  }
}
