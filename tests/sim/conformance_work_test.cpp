// Devices, contexts, streams and kernels behave the same on the simulator and on a GPU.
#include <array>
#include <atomic>
#include <functional>
#include <string>
#include <thread>

#include "support.hpp"
#include "support/files.hpp"

using namespace test;

namespace {

// What calls give once the current context has a sticky error, which even a reset does not end.
void check_sticky(CUresult code, const std::function<CUresult(CUmodule)>& cause) {
  CUcontext context = get(cuCtxGetCurrent);
  CUmodule module = get(cuModuleLoadData, ptx);
  CUstream stream = get(cuStreamCreate, 0);
  CUevent event = get(cuEventCreate, 0);
  CUdeviceptr data = allocate(64);
  void* pinned = get(cuMemAllocHost, 64);
  CUcontext other = get(create_context, 0, 0);
  OK(cuCtxPopCurrent(nullptr));
  OK(cause(module));
  CHECK(cuCtxSynchronize() == code);
  OK(cuCtxPushCurrent(other));
  CHECK(cuCtxSynchronize() == code);
  OK(cuCtxDestroy(other));
  CHECK(cuMemcpyDtoH(pinned, data, 4) == code);
  CHECK(cuStreamQuery(stream) == code);
  CHECK(cuEventRecord(event, stream) == code);
  CHECK(cuEventQuery(event) == code);
  CHECK(cuMemFree(data) == code);
  CHECK(cuMemFreeHost(pinned) == code);
  CHECK(cuEventDestroy(event) == code);
  CHECK(cuStreamDestroy(stream) == code);
  CHECK(cuModuleUnload(module) == code);
  CHECK(cuMemAlloc(&data, 64) == code);
  CHECK(get(cuCtxGetDevice) == 0);
  CHECK(get(cuDeviceGetCount) > 0);
  OK(cuCtxPushCurrent(context));
  OK(cuCtxPopCurrent(nullptr));
  CHECK(get(cuDevicePrimaryCtxRetain, 0) == context);
  OK(cuDevicePrimaryCtxRelease(0));
  OK(cuDevicePrimaryCtxReset(0));
  CHECK(cuDevicePrimaryCtxRetain(&context, 0) == code);
  CHECK(create_context(&context) == code);
}

void check_before_init() {
  int count = 0;
  CUcontext context = nullptr;
  GIVES(NOT_INITIALIZED, cuDeviceGetCount(&count));
  GIVES(NOT_INITIALIZED, cuCtxGetCurrent(&context));
  CHECK(get(cuDriverGetVersion) > 0);
  OK(cuInit(0));
  CHECK(get(cuDeviceGetCount) > 0);
}

}  // namespace

TEST_CASE("Calls before cuInit fail") {
  if (isolated({{"CUDALOAD_DRIVER", "sim"}})) check_before_init();
}

TEST_CASE("Calls before cuInit fail on a GPU", "[gpu]") {
  require_visible_gpu();
  if (isolated()) check_before_init();
}

CONFORMS("Devices describe themselves") {
  const int count = get(cuDeviceGetCount);
  int value = 0;
  CHECK(get(cuDeviceGet, 0) == 0);
  GIVES(INVALID_VALUE, cuInit(1));
  GIVES(INVALID_DEVICE, cuDeviceGet(&value, count));
  GIVES(INVALID_DEVICE, cuDeviceGet(&value, -1));
  CHECK(get(cuDeviceGetAttribute, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0) == 32);
  CHECK(get(cuDeviceGetAttribute, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 0) == 64);
  GIVES(INVALID_DEVICE, cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_WARP_SIZE, count));
  GIVES(INVALID_VALUE, cuDeviceGetAttribute(&value, {}, 0));
  GIVES(INVALID_DEVICE, cuDeviceCanAccessPeer(&value, 0, count));
  GIVES(INVALID_DEVICE,
        cuDeviceGetP2PAttribute(&value, CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED, 0, 0));

  std::array<char, 64> text{};
  OK(cuDeviceGetName(text.data(), 4, 0));
  CHECK(std::string(text.data()).size() == 3);
  GIVES(INVALID_VALUE, cuDeviceGetPCIBusId(text.data(), 5, 0));
  OK(cuDeviceGetPCIBusId(text.data(), 64, 0));
  const std::string id = text.data();
  CHECK(id.size() == 12);
  CHECK(get(cuDeviceGetByPCIBusId, id.c_str()) == 0);
  CHECK(get(cuDeviceGetByPCIBusId, id.substr(0, 10).c_str()) == 0);
  GIVES(INVALID_DEVICE, cuDeviceGetByPCIBusId(&value, "7777:ee:1f.0"));
  GIVES(INVALID_VALUE, cuDeviceGetByPCIBusId(&value, "gpu"));

  const char* name = "";
  OK(cuGetErrorName(CUDA_ERROR_NOT_READY, &name));
  CHECK(std::string(name) == "CUDA_ERROR_NOT_READY");
  GIVES(INVALID_VALUE, cuGetErrorString(static_cast<CUresult>(998), &name));
  CHECK(name == nullptr);
}

CONFORMS("Each thread has a stack of contexts") {
  CUcontext primary = get(cuCtxGetCurrent);
  CUcontext own = get(create_context, CU_CTX_SCHED_YIELD, 0);
  CHECK(get(cuCtxGetCurrent) == own);
  CHECK(get(cuCtxGetFlags) == CU_CTX_SCHED_YIELD);
  CUcontext elsewhere = own;
  std::thread([&] { cuCtxGetCurrent(&elsewhere); }).join();
  CHECK(elsewhere == nullptr);

  OK(cuCtxPushCurrent(own));
  OK(cuCtxSetCurrent(primary));
  CHECK(get(cuCtxPopCurrent) == primary);
  CHECK(get(cuCtxGetCurrent) == own);
  OK(cuCtxPushCurrent(primary));
  OK(cuCtxSetCurrent(nullptr));
  CHECK(get(cuCtxGetCurrent) == own);
  OK(cuCtxDestroy(own));
  CHECK(get(cuCtxPopCurrent) == primary);
  GIVES(INVALID_CONTEXT, cuCtxPopCurrent(&own));
  OK(cuCtxSetCurrent(nullptr));

  GIVES(INVALID_VALUE, cuCtxPushCurrent(nullptr));
  GIVES(INVALID_VALUE, cuCtxDestroy(nullptr));
  GIVES(INVALID_CONTEXT, cuCtxDestroy(primary));
  GIVES(INVALID_VALUE, create_context(&own, CU_CTX_SCHED_SPIN | CU_CTX_SCHED_YIELD));
  GIVES(INVALID_VALUE, create_context(&own, 0x1000));
  GIVES(INVALID_DEVICE, create_context(&own, 0, 99));
}

CONFORMS("With no current context, only calls that name their object work") {
  CUdeviceptr data = allocate(64);
  void* pinned = get(cuMemAllocHost, 64);
  CUstream stream = get(cuStreamCreate, 0);
  CUevent event = get(cuEventCreate, 0);
  CUmodule module = get(cuModuleLoadData, ptx);
  CUfunction small = get(cuModuleGetFunction, module, "small");
  OK(cuCtxPopCurrent(nullptr));

  CUdeviceptr other = 0;
  CUstream no_stream = nullptr;
  CUevent no_event = nullptr;
  CUmodule no_module = nullptr;
  int value = 0;
  GIVES(INVALID_CONTEXT, cuMemAlloc(&other, 64));
  GIVES(INVALID_CONTEXT, cuMemcpyHtoD(data, &value, 4));
  GIVES(INVALID_CONTEXT, cuMemsetD8(data, 0, 4));
  GIVES(INVALID_CONTEXT, cuCtxGetDevice(&value));
  GIVES(INVALID_CONTEXT, cuCtxSynchronize());
  GIVES(INVALID_CONTEXT, cuStreamCreate(&no_stream, 0));
  GIVES(INVALID_CONTEXT, cuEventCreate(&no_event, 0));
  GIVES(INVALID_CONTEXT, cuModuleLoadData(&no_module, ptx));
  GIVES(INVALID_CONTEXT, cuStreamQuery(nullptr));
  GIVES(INVALID_CONTEXT, cuEventRecord(event, nullptr));
  GIVES(INVALID_CONTEXT, launch(small));
  GIVES(INVALID_CONTEXT, cuMemGetAddressRange(&other, nullptr, data));

  OK(launch(small, 1, stream));
  OK(cuMemcpyHtoDAsync(data, pinned, 4, stream));
  OK(cuMemsetD8Async(data, 0, 4, stream));
  OK(cuMemFreeAsync(get(cuMemAllocAsync, 64, stream), stream));
  OK(cuEventRecord(event, stream));
  OK(cuEventSynchronize(event));
  OK(cuStreamSynchronize(stream));
  OK(cuPointerGetAttribute(&value, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, data));
  OK(cuModuleGetFunction(&small, module, "small"));
  OK(cuModuleGetGlobal(&other, nullptr, module, "step"));
  OK(cuEventDestroy(event));
  OK(cuStreamDestroy(stream));
  OK(cuModuleUnload(module));
  OK(cuMemFree(data));
  OK(cuMemFreeHost(pinned));
  OK(cuMemFree(0));
}

CONFORMS("The primary context is counted, and a reset ends its memory") {
  CUcontext context = get(cuCtxGetCurrent);
  unsigned flags = 0;
  const auto is_active = [&] {
    int active = 0;
    OK(cuDevicePrimaryCtxGetState(0, &flags, &active));
    return active != 0;
  };
  CHECK(get(cuDevicePrimaryCtxRetain, 0) == context);
  OK(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_BLOCKING_SYNC));
  CHECK(is_active());
  CHECK(flags == CU_CTX_SCHED_BLOCKING_SYNC);
  CHECK(get(cuCtxGetFlags) == (CU_CTX_SCHED_BLOCKING_SYNC | CU_CTX_MAP_HOST));
  GIVES(INVALID_VALUE, cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_MASK));

  CUdeviceptr data = allocate(64);
  CUdeviceptr other = 0;
  OK(cuDevicePrimaryCtxReset(0));
  CHECK_FALSE(is_active());
  CHECK(flags == 0);
  CHECK(get(cuCtxGetCurrent) == context);
  GIVES(CONTEXT_IS_DESTROYED, cuMemAlloc(&other, 64));
  GIVES(CONTEXT_IS_DESTROYED, cuCtxSynchronize());
  OK(cuCtxSetCurrent(context));
  CHECK(get(cuDevicePrimaryCtxRetain, 0) == context);
  GIVES(INVALID_VALUE, cuMemFree(data));

  OK(cuDevicePrimaryCtxRelease(0));
  OK(cuDevicePrimaryCtxRelease(0));
  CHECK(is_active());
  OK(cuDevicePrimaryCtxRelease(0));
  CHECK_FALSE(is_active());
  GIVES(CONTEXT_IS_DESTROYED, cuMemAlloc(&other, 64));
  GIVES(INVALID_CONTEXT, cuDevicePrimaryCtxRelease(0));
  OK(cuDevicePrimaryCtxReset(0));
}

CONFORMS("A context that another thread destroys stays current here, and fails") {
  CUcontext context = get(create_context, 0, 0);
  CUresult destroyed = CUDA_ERROR_UNKNOWN;
  std::thread([&] { destroyed = cuCtxDestroy(context); }).join();
  OK(destroyed);
  CUdeviceptr data = 0;
  GIVES(CONTEXT_IS_DESTROYED, cuMemAlloc(&data, 64));
  CHECK(get(cuCtxPopCurrent) == context);
  OK(cuMemAlloc(&data, 64));
}

CONFORMS("A context keeps its limits and cache configuration") {
  CHECK(get(cuCtxGetLimit, CU_LIMIT_STACK_SIZE) == 1024);
  CHECK(get(cuCtxGetLimit, CU_LIMIT_MALLOC_HEAP_SIZE) == 8 << 20);
  OK(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 2040));
  OK(cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, 16 << 20));
  GIVES(INVALID_VALUE, cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 1 << 20));
  GIVES(INVALID_VALUE, cuCtxSetLimit(CU_LIMIT_MAX_L2_FETCH_GRANULARITY, 256));
  CHECK(get(cuCtxGetLimit, CU_LIMIT_STACK_SIZE) == 2048);
  CHECK(get(cuCtxGetLimit, CU_LIMIT_MALLOC_HEAP_SIZE) == 16 << 20);
  CHECK(get(cuCtxGetCacheConfig) == CU_FUNC_CACHE_PREFER_NONE);
  OK(cuCtxSetCacheConfig(CU_FUNC_CACHE_PREFER_L1));
  CHECK(get(cuCtxGetCacheConfig) == CU_FUNC_CACHE_PREFER_L1);
  unsigned version = 0;
  OK(cuCtxGetApiVersion(nullptr, &version));
  CHECK(version == 3020);
  get(create_context, 0, 0);
  CHECK(get(cuCtxGetLimit, CU_LIMIT_STACK_SIZE) == 1024);
}

CONFORMS("Streams keep their flags, priority and context") {
  int least = 1;
  int greatest = 1;
  OK(cuCtxGetStreamPriorityRange(&least, &greatest));
  CHECK((least == 0 && greatest < 0));
  CUstream stream = get(cuStreamCreateWithPriority, CU_STREAM_NON_BLOCKING, -100);
  int priority = 0;
  unsigned flags = 0;
  CUcontext context = nullptr;
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_ACTIVE;
  OK(cuStreamGetPriority(stream, &priority));
  OK(cuStreamGetFlags(stream, &flags));
  OK(cuStreamGetCtx(stream, &context));
  OK(cuStreamIsCapturing(stream, &capture));
  CHECK(priority == greatest);
  CHECK(flags == CU_STREAM_NON_BLOCKING);
  CHECK(context == get(cuCtxGetCurrent));
  CHECK(capture == CU_STREAM_CAPTURE_STATUS_NONE);
  OK(cuStreamDestroy(stream));
  GIVES(INVALID_VALUE, cuStreamCreate(&stream, 0x10));
  GIVES(INVALID_HANDLE, cuStreamDestroy(nullptr));
  GIVES(INVALID_HANDLE, cuStreamDestroy(CU_STREAM_PER_THREAD));
}

CONFORMS("Work waits behind a host callback, in order") {
  CUstream stream = get(cuStreamCreate, CU_STREAM_NON_BLOCKING);
  CUstream follower = get(cuStreamCreate, CU_STREAM_NON_BLOCKING);
  CUevent start = get(cuEventCreate, 0);
  CUevent done = get(cuEventCreate, 0);
  CUfunction function = kernel("scale");
  const CUdeviceptr data = filled(1, 0);
  auto* result = static_cast<unsigned*>(get(cuMemAllocHost, 4));
  *result = 0;
  OK(scale(function, data, 1, stream));
  OK(cuEventRecord(start, stream));

  Gate gate(stream);
  unsigned pageable = 7;
  OK(cuMemcpyHtoDAsync(data, &pageable, 4, stream));
  pageable = 0;
  OK(scale(function, data, 1, stream));
  OK(cuEventRecord(done, stream));
  OK(cuStreamWaitEvent(follower, done, 0));
  OK(cuMemcpyDtoHAsync(result, data, 4, follower));
  float milliseconds = 0;
  GIVES(NOT_READY, cuStreamQuery(stream));
  GIVES(NOT_READY, cuStreamQuery(follower));
  GIVES(NOT_READY, cuEventQuery(done));
  GIVES(NOT_READY, cuEventElapsedTime(&milliseconds, start, done));
  OK(cuStreamQuery(nullptr));
  CHECK(*result == 0);

  OK(cuEventSynchronize(start));
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  gate.open();
  OK(cuStreamDestroy(stream));
  OK(cuStreamSynchronize(follower));
  CHECK(*result == 20);
  OK(cuEventElapsedTime(&milliseconds, start, done));
  CHECK(milliseconds >= 4);
}

CONFORMS("The legacy stream and blocking streams wait for each other") {
  CUstream blocking = get(cuStreamCreate, 0);
  CUstream apart = get(cuStreamCreate, CU_STREAM_NON_BLOCKING);
  CUevent event = get(cuEventCreate, 0);
  {
    Gate gate(blocking);
    GIVES(NOT_READY, cuStreamQuery(nullptr));
    OK(cuStreamQuery(CU_STREAM_PER_THREAD));
    OK(cuEventRecord(event, CU_STREAM_LEGACY));
    GIVES(NOT_READY, cuEventQuery(event));
  }
  OK(cuCtxSynchronize());
  Gate gate(nullptr);
  OK(cuStreamQuery(blocking));
  OK(cuEventRecord(event, apart));
  OK(cuEventSynchronize(event));
  OK(cuEventRecord(event, CU_STREAM_PER_THREAD));
  GIVES(NOT_READY, cuEventQuery(event));
  gate.open();
  OK(cuEventSynchronize(event));
}

CONFORMS("Host callbacks run on another thread") {
  struct Seen {
    CUstream stream = nullptr;
    CUresult status = CUDA_ERROR_UNKNOWN;
    std::thread::id thread = std::this_thread::get_id();
  } seen;
  const auto callback = [](CUstream stream, CUresult status, void* out) {
    *static_cast<Seen*>(out) = {stream, status};
  };
  CUstream stream = get(cuStreamCreate, 0);
  GIVES(INVALID_VALUE, cuStreamAddCallback(stream, callback, &seen, 1));
  GIVES(INVALID_VALUE, cuLaunchHostFunc(stream, nullptr, nullptr));
  OK(cuStreamAddCallback(stream, callback, &seen, 0));
  OK(cuStreamSynchronize(stream));
  CHECK(seen.stream == stream);
  OK(seen.status);
  CHECK(seen.thread != std::this_thread::get_id());
}

CONFORMS("Events check their flags, their state and their context") {
  CUevent timed = nullptr;
  GIVES(INVALID_VALUE, cuEventCreate(&timed, 0x100));
  GIVES(INVALID_VALUE, cuEventCreate(&timed, CU_EVENT_INTERPROCESS));
  timed = get(cuEventCreate, CU_EVENT_BLOCKING_SYNC);
  CUevent untimed = get(cuEventCreate, CU_EVENT_DISABLE_TIMING);
  float milliseconds = 1;
  OK(cuEventQuery(timed));
  OK(cuEventSynchronize(timed));
  OK(cuStreamWaitEvent(nullptr, timed, 0));
  GIVES(INVALID_HANDLE, cuEventElapsedTime(&milliseconds, timed, timed));
  OK(cuEventRecord(timed, nullptr));
  OK(cuEventRecordWithFlags(untimed, nullptr, 0));
  OK(cuCtxSynchronize());
  GIVES(INVALID_HANDLE, cuEventElapsedTime(&milliseconds, timed, untimed));
  OK(cuEventElapsedTime(&milliseconds, timed, timed));
  CHECK(milliseconds == 0);
  GIVES(INVALID_VALUE, cuStreamWaitEvent(nullptr, timed, 8));
  GIVES(ILLEGAL_STATE, cuStreamWaitEvent(nullptr, timed, CU_EVENT_WAIT_EXTERNAL));
  GIVES(ILLEGAL_STATE, cuEventRecordWithFlags(timed, nullptr, CU_EVENT_RECORD_EXTERNAL));

  CUfunction small = kernel("small");
  get(create_context, 0, 0);
  GIVES(INVALID_HANDLE, cuEventRecord(timed, nullptr));
  GIVES(INVALID_HANDLE, launch(small));
  OK(cuStreamWaitEvent(nullptr, timed, 0));
  GIVES(INVALID_HANDLE, cuEventQuery(nullptr));
  GIVES(INVALID_HANDLE, cuEventDestroy(nullptr));
}

CONFORMS("A module has the kernels and globals of its PTX") {
  const TemporaryFolder folder;
  write_file(folder / "kernels.ptx", ptx);
  CUmodule module = get(cuModuleLoad, (folder / "kernels.ptx").c_str());
  const auto global = [&](const char* name, std::size_t expected_bytes) {
    std::size_t bytes = 0;
    const CUdeviceptr address = get(cuModuleGetGlobal, &bytes, module, name);
    CHECK(bytes == expected_bytes);
    return address;
  };
  CHECK(download(global("table", 8), 2) == Numbers{0x100201, 0});
  CHECK(download<float>(global("halves", 8), 2) == std::vector{0.5F, -1.5F});
  CHECK(download(global("zeros", 48), 12) == Numbers(12, 0));
  GIVES(INVALID_VALUE, cuMemFree(global("step", 4)));

  const CUdeviceptr data = allocate(4);
  OK(cuMemsetD32(data, 1, 1));
  OK(cuMemsetD32(global("step", 4), 10, 1));
  CUfunction function = get(cuModuleGetFunction, module, "scale");
  CHECK(get(cuFuncGetModule, function) == module);
  CHECK(get(cuModuleGetFunction, module, "scale") == function);
  OK(scale(function, data, 1));
  CHECK(download(data, 1) == Numbers{22});

  CUdeviceptr address = 0;
  GIVES(NOT_FOUND, cuModuleGetFunction(&function, module, "commented_out"));
  GIVES(NOT_FOUND, cuModuleGetGlobal(&address, nullptr, module, "absent"));
  GIVES(INVALID_VALUE, cuModuleGetGlobal(&address, nullptr, module, "scale"));
  GIVES(INVALID_VALUE, cuModuleGetGlobal(nullptr, nullptr, module, "step"));
  OK(cuModuleUnload(module));
  GIVES(INVALID_HANDLE, cuModuleUnload(nullptr));
}

CONFORMS("A bad image is refused, with a log") {
  CUmodule module = nullptr;
  GIVES(FILE_NOT_FOUND, cuModuleLoad(&module, "no such file.ptx"));
  GIVES(INVALID_IMAGE, cuModuleLoadData(&module, "this is no code at all"));
  GIVES(INVALID_IMAGE, cuModuleLoadData(&module, ""));
  GIVES(INVALID_PTX, cuModuleLoadData(&module, ".version 8.0\n.target sm_999\n.address_size 64\n"));
  std::array<char, 256> log{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, 2> values{log.data(), host_of(log.size())};
  const char* broken = ".version 7.0\n.target sm_52\n.address_size 64\n.entry f(int x) { ret; }\n";
  GIVES(INVALID_PTX, cuModuleLoadDataEx(&module, broken, 2, options.data(), values.data()));
  CHECK(std::string(log.data()).find("line 4") != std::string::npos);
  GIVES(INVALID_VALUE, cuModuleLoadData(&module, nullptr));
}

CONFORMS("A launch takes its arguments in each way, and checks its shape") {
  CUfunction function = kernel("scale");
  struct {
    unsigned factor;
    CUdeviceptr data;
  } packed{3, allocate(24)};
  OK(cuMemsetD32(packed.data, 1, 6));
  std::size_t size = sizeof packed;
  std::array<void*, 5> extra{host_of(1), &packed, host_of(2), &size, nullptr};
  std::array<void*, 2> list{&packed.factor, &packed.data};
  OK(cuLaunchKernel(function, 2, 1, 1, 2, 1, 1, 0, nullptr, nullptr, extra.data()));
  const CUlaunchConfig config{1, 1, 1, 5, 1, 1, 0, nullptr, nullptr, 0};
  OK(cuLaunchKernelEx(&config, function, list.data(), nullptr));
  CHECK(download(packed.data, 6) == Numbers{45, 45, 45, 45, 12, 1});
  GIVES(INVALID_VALUE,
        cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, list.data(), extra.data()));
  GIVES(INVALID_VALUE, launch(function));

  CUfunction small = kernel("small");
  const auto shaped = [&](unsigned grid_y, unsigned block_z, unsigned shared) {
    return cuLaunchKernel(small, 1, grid_y, 1, 1, 1, block_z, shared, nullptr, nullptr, nullptr);
  };
  CHECK(get(cuFuncGetAttribute, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, small) == 64);
  OK(launch(small, 64));
  GIVES(INVALID_VALUE, launch(small, 65));
  GIVES(INVALID_VALUE, launch(small, 0));
  GIVES(INVALID_VALUE, scale(function, packed.data, 1025));
  GIVES(INVALID_VALUE, shaped(0, 1, 0));
  GIVES(INVALID_VALUE, shaped(65536, 1, 0));
  GIVES(INVALID_VALUE, shaped(1, 1, 60000));
  OK(cuFuncSetAttribute(small, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 60000));
  OK(shaped(1, 1, 60000));
  GIVES(INVALID_VALUE,
        cuFuncSetAttribute(small, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1 << 20));
  GIVES(INVALID_VALUE, cuFuncSetAttribute(small, CU_FUNC_ATTRIBUTE_NUM_REGS, 1));
  GIVES(INVALID_HANDLE, launch(nullptr));
}

CONFORMS_IN_FAULT("A kernel that traps leaves a sticky error") {
  check_sticky(CUDA_ERROR_LAUNCH_FAILED,
               [](CUmodule module) { return launch(get(cuModuleGetFunction, module, "crash")); });
}

CONFORMS_IN_FAULT("A kernel that is given a wild pointer leaves a sticky error") {
  check_sticky(CUDA_ERROR_ILLEGAL_ADDRESS, [](CUmodule module) {
    return scale(get(cuModuleGetFunction, module, "scale"), 4096, 1);
  });
}

CONFORMS("A host callback that has begun is still waited for") {
  const auto slow = [](void* own) {
    auto& stage = *static_cast<std::atomic<unsigned>*>(own);
    stage = 1;
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    stage = 2;
  };
  auto* numbers = static_cast<unsigned*>(get(cuMemAllocHost, 8));
  const std::vector<std::function<CUresult(CUstream)>> waits{
      [](CUstream) { return cuCtxSynchronize(); },
      [](CUstream) { return cuStreamSynchronize(CU_STREAM_LEGACY); },
      [&](CUstream own) {
        return cuMemcpyAsync(address_of(numbers), address_of(numbers + 1), 4, own);
      }};
  for (const auto& wait : waits) {
    std::atomic<unsigned> stage{0};
    CUstream stream = new_stream(CU_STREAM_DEFAULT);
    OK(cuLaunchHostFunc(stream, slow, &stage));
    while (stage == 0) std::this_thread::yield();
    OK(wait(stream));
    CHECK(stage == 2);
    OK(cuStreamSynchronize(stream));
  }
}
