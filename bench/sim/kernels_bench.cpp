// Kernels on the simulator, with all its checks, beside Oclgrind with its check for races. Both use
// one thread, neither's time includes compiling, and their results must agree.
#include <CL/cl.h>
#include <fmt/format.h>
#include <malloc.h>

#include <cstdlib>
#include <cudaload/sim.hpp>
#include <fstream>
#include <map>
#include <random>

#include "bench_kernels.h"
#include "support.hpp"
#include "support/ratios.hpp"

namespace {

using Numbers = std::vector<float>;

constexpr std::size_t count = std::size_t{1} << 20U;
constexpr std::size_t bytes = count * sizeof(float);
constexpr std::size_t allocated_bytes = 16 * bytes;
constexpr unsigned block_threads = 256;

struct Case {
  const char* name;
  unsigned blocks;
  double target;  ///< Zero for none.
};

constexpr std::array<Case, 6> cases{{{"saxpy", 4096, 100},
                                     {"tiled_product", 64, 100},
                                     {"collatz", 32, 0},
                                     {"insertion_sort", 32, 0},
                                     {"bitonic_sort", 32, 0},
                                     {"gather", 512, 0}}};

constexpr std::array<Case, 2> atomic_cases{{{"histogram", 4096, 0}, {"float_sum", 64, 0}}};

/// What each thread touches, in bytes.
constexpr std::array<std::pair<Case, unsigned>, 8> memory_cases{
    {{{"saxpy", 16384, 4}, 8},
     {{"bytes", 16384, 4}, 2},
     {{"pixels", 16384, 4}, 3},
     {{"halves", 16384, 4}, 4},
     {{"written_then_read", 16384, 4}, 4},
     {{"word_in_16", 4096, 4}, 8},
     {{"word_in_256", 256, 4}, 8},
     {{"scattered_bytes", 8192, 4}, 1}}};

// Small whole numbers, so that every sum is exact.
Numbers inputs() {
  std::mt19937 random(1);
  Numbers numbers(count);
  for (float& number : numbers) number = static_cast<float>(random() % 100);
  return numbers;
}

void check_result(const Case& own, const Numbers& result) {
  static std::map<const Case*, Numbers> firsts;
  if (firsts.try_emplace(&own, result).first->second != result)
    throw std::runtime_error(fmt::format("The results of {} differ.", own.name));
}

class Simulator {
 public:
  Simulator() {
    cudaload::sim::start();
    CUcontext context = nullptr;
    must(cuDevicePrimaryCtxRetain(&context, 0));
    must(cuCtxSetCurrent(context));
    must(cuModuleLoadData(&module_, bench_kernels));
    for (CUdeviceptr* memory : {&in_, &out_}) {
      must(cuMemAlloc(memory, allocated_bytes));
      must(cuMemsetD8(*memory, 0, allocated_bytes));
    }
    must(cuMemcpyHtoD(in_, result_.data(), bytes));
  }

  double launch(const Case& own, unsigned threads) {
    cudaload::sim::set_threads(threads);
    CUfunction kernel = nullptr;
    must(cuModuleGetFunction(&kernel, module_, own.name));
    must(cuMemsetD32(out_, 0, count));
    std::array<void*, 2> arguments{&in_, &out_};
    return seconds_of([&] {
      must(cuLaunchKernel(kernel, own.blocks, 1, 1, block_threads, 1, 1, 0, nullptr,
                          arguments.data(), nullptr));
      must(cuCtxSynchronize());
    });
  }

  double time(const Case& own, unsigned threads) {
    const double seconds = launch(own, threads);
    must(cuMemcpyDtoH(result_.data(), out_, bytes));
    must(static_cast<int>(cudaload::sim::take_findings().size()));
    check_result(own, result_);
    return seconds;
  }

 private:
  CUmodule module_ = nullptr;
  CUdeviceptr in_ = 0;
  CUdeviceptr out_ = 0;
  Numbers result_ = inputs();
};

class Oclgrind {
 public:
  Oclgrind() {
    setenv("OCLGRIND_DATA_RACES", "1", 1);
    setenv("OCLGRIND_NUM_THREADS", "1", 1);
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    must(clGetPlatformIDs(1, &platform, nullptr));
    must(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue_ = clCreateCommandQueue(context, device, 0, nullptr);
    std::string source;
    std::getline(std::ifstream(KERNELS_SOURCE), source, '\0');
    const char* text = source.c_str();
    program_ = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
    must(clBuildProgram(program_, 1, &device, "", nullptr, nullptr));
    for (cl_mem& buffer : buffers_)
      buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, inputs().data(), nullptr);
  }

  double time(const Case& own) {
    cl_kernel kernel = clCreateKernel(program_, own.name, nullptr);
    for (cl_uint i = 0; i < 2; ++i) must(clSetKernelArg(kernel, i, sizeof(void*), &buffers_.at(i)));
    Numbers result(count);
    must(clEnqueueWriteBuffer(queue_, buffers_[1], CL_TRUE, 0, bytes, result.data(), 0, nullptr,
                              nullptr));
    const std::size_t group = block_threads;
    const std::size_t all = group * own.blocks;
    const double seconds = seconds_of([&] {
      must(clEnqueueNDRangeKernel(queue_, kernel, 1, nullptr, &all, &group, 0, nullptr, nullptr));
      must(clFinish(queue_));
    });
    must(clEnqueueReadBuffer(queue_, buffers_[1], CL_TRUE, 0, bytes, result.data(), 0, nullptr,
                             nullptr));
    must(clReleaseKernel(kernel));
    check_result(own, result);
    return seconds;
  }

 private:
  cl_command_queue queue_ = nullptr;
  cl_program program_ = nullptr;
  std::array<cl_mem, 2> buffers_{};
};

double peak_bytes() {
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return 1024 * kibibytes;
}

double added_bytes(Simulator& simulator, const Case& own, unsigned threads) {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;  // The peak starts again from the present size.
  const double before = peak_bytes();
  simulator.launch(own, threads);
  must(static_cast<int>(cudaload::sim::take_findings().size()));
  return peak_bytes() - before;
}

void print_shadow_memory(Simulator& simulator) {
  for (const auto& [own, each] : memory_cases) {
    for (const unsigned threads : {1U, 0U}) {
      const double ratio =
          added_bytes(simulator, own, threads) / (own.blocks * block_threads * each);
      fmt::print("{:8.3f}x memory target <= {:<5} {:6} shadow of {} on {}\n", ratio, own.target,
                 ratio <= own.target ? "met" : "MISSED", own.name,
                 threads == 1 ? "one thread" : "all cores");
    }
  }
}

std::string add_simulated(Simulator& simulator, const Case& own) {
  std::string one = bench::add_measured(fmt::format("{}, simulator", own.name), 1,
                                        [&] { return simulator.time(own, 1); });
  bench::at_least_faster(0,
                         bench::add_measured(fmt::format("{}, all cores", own.name), 1,
                                             [&] { return simulator.time(own, 0); }),
                         one);
  return one;
}

}  // namespace

void bench::set_up() {
  static Simulator simulator;
  print_shadow_memory(simulator);
  static Oclgrind oclgrind;
  for (const Case& own : cases) {
    at_least_faster(own.target, add_simulated(simulator, own),
                    add_measured(fmt::format("{}, Oclgrind", own.name), 1,
                                 [&own] { return oclgrind.time(own); }));
  }
  for (const Case& own : atomic_cases) add_simulated(simulator, own);
}
