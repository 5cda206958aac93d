// What a line of a text trace says, and which memory it comes from.
#include <cuda.h>
#include <cudaload/table.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "loader/fake_driver.hpp"
#include "trace/support.hpp"

using test::says;

namespace {

bool traced_on_fake(const test::TemporaryFolder& folder, test::Environment more = {}) {
  more["CUDALOAD_TRACE"] = folder / "calls.txt";
  return test::on_fake("recording_driver", more);
}

template <typename Handle>
Handle handle(std::uintptr_t number) {
  return reinterpret_cast<Handle>(number);  // NOLINT(performance-no-int-to-ptr)
}

// An answer that writes a value through an argument.
template <typename Value>
auto writing(Value value, std::size_t position = 0) {
  return [=](const fake::Call& call) {
    *call.get<Value*>(position) = value;
    return 0;
  };
}

}  // namespace

TEST_CASE("A line has named arguments, names for numbers, the outputs and the result") {
  const test::TemporaryFolder folder;
  if (!traced_on_fake(folder)) return;
  test::Recorder driver;
  test::OwnTrace trace;

  CUdeviceptr memory = 0;
  driver.answer = writing<CUdeviceptr>(0x7000);
  cuMemAllocManaged(&memory, 1024, CU_MEM_ATTACH_HOST);
  CHECK(trace.line() ==
        "cuMemAllocManaged(bytesize=1024, flags=CU_MEM_ATTACH_HOST) = CUDA_SUCCESS, dptr=0x7000");
  CUevent event = nullptr;
  cuEventCreate(&event, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | 0x100);
  CHECK_THAT(trace.line(), says("(Flags=CU_EVENT_DISABLE_TIMING|CU_EVENT_BLOCKING_SYNC|0x100)"));

  int value = 0;
  driver.answer = writing(-3);
  cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_WARP_SIZE, -1);
  CHECK(trace.line() ==
        "cuDeviceGetAttribute(attrib=CU_DEVICE_ATTRIBUTE_WARP_SIZE, dev=-1) = CUDA_SUCCESS, pi=-3");
  float time = 0;
  driver.answer = writing(0.1F);
  cuEventElapsedTime(&time, nullptr, event);
  CHECK_THAT(trace.line(), says("(hStart=NULL, hEnd=0x7000) = CUDA_SUCCESS, pMilliseconds=0.1"));
  const char* name = nullptr;
  driver.answer = writing<const char*>("words", 1);
  cuGetErrorString(CUDA_ERROR_NOT_READY, &name);
  CHECK(trace.line() ==
        R"(cuGetErrorString(error=CUDA_ERROR_NOT_READY) = CUDA_SUCCESS, pStr="words")");

  driver.answer = [](const fake::Call&) { return 1; };
  cuMemAlloc(nullptr, 8);
  CHECK(trace.line() == "cuMemAlloc_v2(dptr=NULL, bytesize=8) = CUDA_ERROR_INVALID_VALUE");
  cuMemAlloc(&memory, 8);
  CHECK(trace.line() == "cuMemAlloc_v2(bytesize=8) = CUDA_ERROR_INVALID_VALUE");

  const auto all = test::lines(test::read_file(std::getenv("CUDALOAD_TRACE")));
  CHECK_THAT(all.back(), Catch::Matchers::Matches(R"(\d+\.\d{6} \[\d+\] cu.* <[\d.]+ [num]?s>)"));
}

TEST_CASE("A launch shows its kernel's name and its shape, and a copy its size") {
  const test::TemporaryFolder folder;
  if (!traced_on_fake(folder)) return;
  test::Recorder driver;
  test::OwnTrace trace;
  const auto succeed = driver.answer;
  const auto launch = [&](CUfunction function) {
    trace.take();
    cuLaunchKernel(function, 4, 2, 1, 32, 1, 1, 0, CU_STREAM_LEGACY, nullptr, nullptr);
    return trace.line();
  };
  auto* const module = handle<CUmodule>(0x50);
  CUfunction function = nullptr;
  driver.answer = writing(handle<CUfunction>(0x60));
  cuModuleGetFunction(&function, module, "_Z3addIfEvPT_i");
  driver.answer = succeed;
  CHECK(
      launch(function) ==
      "cuLaunchKernel(f=\"void add<float>(float*, int)\", grid=4x2x1, block=32x1x1, "
      "sharedMemBytes=0, hStream=CU_STREAM_LEGACY, kernelParams=NULL, extra=NULL) = CUDA_SUCCESS");

  // The name goes with its module. The driver is asked about a handle once a launch has taken it.
  cuModuleUnload(module);
  driver.answer = [](const fake::Call&) { return CUDA_ERROR_INVALID_HANDLE; };
  driver.take();
  CHECK_THAT(launch(function), says("f=0x60) = CUDA_ERROR_INVALID_HANDLE"));
  CHECK(driver.take().size() == 1);
  driver.answer = [](const fake::Call& call) {
    if (call.symbol == "cuKernelGetName") *call.get<const char**>(0) = "f";
    return call.symbol == "cuFuncGetName" ? CUDA_ERROR_INVALID_HANDLE : CUDA_SUCCESS;
  };
  CHECK_THAT(launch(function), says("f=\"f\") = CUDA_SUCCESS"));
  driver.take();
  CHECK_THAT(launch(function), says("(f=\"f\", grid"));
  CHECK(driver.take().size() == 1);

  CUDA_MEMCPY2D copy{};
  copy.srcMemoryType = CU_MEMORYTYPE_HOST;
  copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.WidthInBytes = 100;
  copy.Height = 7;
  cuMemcpy2D(&copy);
  CHECK(trace.line() ==
        "cuMemcpy2D_v2(pCopy.srcMemoryType=CU_MEMORYTYPE_HOST, pCopy.dstMemoryType="
        "CU_MEMORYTYPE_ARRAY, pCopy.WidthInBytes=100, pCopy.Height=7, bytes=700) = CUDA_SUCCESS");
  cuMemsetD32(0x10, 0, 5);
  CHECK_THAT(trace.line(), says("N=5, bytes=20)"));
}

TEST_CASE("Text from outside stays on its line, within its buffer and within the limit") {
  const test::TemporaryFolder folder;
  if (!traced_on_fake(folder)) return;
  test::Recorder driver;
  test::OwnTrace trace;
  CUmodule module = nullptr;
  cuModuleLoad(&module, "a\"b\n\x1b[0m\xff{}");
  CHECK_THAT(trace.line(), says(R"(fname="a\"b\n\x1b[0m\xff{}")"));
  cuModuleLoad(&module, std::string(100000, 'x').c_str());
  CHECK_THAT(trace.line(), says("\"" + std::string(512, 'x') + "...\""));

  std::vector<char> unended = {'H', '2', '0', '0'};
  cuDeviceGetName(unended.data(), 4, 0);
  CHECK_THAT(trace.line(), says("name=\"H200\""));
  cuDeviceGetName(unended.data(), -1, 0);
  CHECK_THAT(trace.line(), says("name=\"\""));

  driver.answer = [](const fake::Call&) { return CUDA_ERROR_FILE_NOT_FOUND; };
  cuModuleLoad(&module, "absent.ptx");
  CHECK(trace.line() == R"(cuModuleLoad(fname="absent.ptx") = CUDA_ERROR_FILE_NOT_FOUND)");
  driver.answer = [](const fake::Call&) { return CUDA_ERROR_NOT_INITIALIZED; };
  cuModuleLoad(&module, handle<const char*>(0x8));
  CHECK(trace.line() == "cuModuleLoad(fname=0x8) = CUDA_ERROR_NOT_INITIALIZED");
}

TEST_CASE("A call appears once however it is made, and an adapter's own calls do not") {
  const test::TemporaryFolder folder;
  if (!traced_on_fake(folder, {{"CUDALOAD_HIDE", "cuMemPoolTrimTo,cuEventElapsedTime_v2"}})) return;
  test::Recorder driver;
  test::OwnTrace trace;
  void* looked_up = nullptr;
  REQUIRE(cuGetProcAddress("cuDeviceGetCount", &looked_up, 12000, 0, nullptr) == CUDA_SUCCESS);
  CHECK_THAT(trace.line(), says("symbol=\"cuDeviceGetCount\""));
  using Count = decltype(&cuDeviceGetCount);
  for (const Count function : {&cuDeviceGetCount, cudaload_get_table()->cuDeviceGetCount,
                               reinterpret_cast<Count>(looked_up),
                               reinterpret_cast<Count>(cudaload_symbol("cuDeviceGetCount"))}) {
    int count = 5;
    errno = EDOM;
    function(&count);
    CHECK(errno == EDOM);
    CHECK(trace.line() == "cuDeviceGetCount() = CUDA_SUCCESS, count=5");
    driver.expect("cuDeviceGetCount", &count);
  }

  float time = 0;
  reinterpret_cast<decltype(&cuEventElapsedTime)>(cudaload_symbol("cuEventElapsedTime_v2"))(
      &time, nullptr, nullptr);
  CHECK_THAT(trace.line(), says("cuEventElapsedTime_v2("));
  CHECK(driver.take().at(0).symbol == "cuEventElapsedTime");

  const CUresult missing = cuMemPoolTrimTo(nullptr, 1);
  CHECK_THAT(cudaload_explain(missing), says("is hidden by CUDALOAD_HIDE"));
  CHECK(trace.line() == "cuMemPoolTrimTo(pool=NULL, minBytesToKeep=1) = CUDA_ERROR_NOT_SUPPORTED");
}

TEST_CASE(
    "A look-up for a later CUDA is traced if the driver gives the function that cudaload knows") {
  const test::TemporaryFolder folder;
  if (!traced_on_fake(folder)) return;
  test::Recorder driver;
  const auto look_up = [](int version) {
    void* function = nullptr;
    cuGetProcAddress("cuMemFree", &function, version, 0, nullptr);
    return function;
  };
  driver.answer = [](const fake::Call& call) {
    return writing(handle<void*>(call.get<int>(2) < 99000 ? 0x10 : 0x20), 1)(call);
  };
  CHECK(look_up(98000) == cudaload_symbol("cuMemFree_v2"));
  CHECK(look_up(99000) == handle<void*>(0x20));
}

TEST_CASE("A call from inside another interrupts its line, which is then resumed") {
  const test::TemporaryFolder folder;
  if (!traced_on_fake(folder)) return;
  test::Recorder driver;
  driver.answer = [](const fake::Call& call) {
    return call.symbol == "cuMemFree_v2" ? cuInit(0) : 0;
  };
  cuMemFree(0x10);
  CHECK(test::OwnTrace().take() ==
        std::vector<std::string>{"cuMemFree_v2(dptr=0x10 <unfinished ...>",
                                 "cuInit(Flags=0) = CUDA_SUCCESS",
                                 "<... cuMemFree_v2 resumed>) = CUDA_SUCCESS"});
}

TEST_CASE("With nothing asked for, the table holds the driver's own function") {
  const test::Environment off = {
      {"CUDALOAD_TRACE", "0"}, {"CUDALOAD_LEAKS", " Off"}, {"CUDALOAD_FAIL", " "}};
  if (!test::on_fake("recording_driver", off)) return;
  cuMemFree(0);
  void* own = test::find_symbol(test::open_library(test::fake("recording_driver")), "cuMemFree_v2");
  CHECK(reinterpret_cast<void*>(cudaload_get_table()->cuMemFree) == own);
  CHECK(cudaload_symbol("cuMemFree_v2") == own);
}
