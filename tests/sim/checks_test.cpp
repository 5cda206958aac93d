// The rules that the simulator checks, and what only it can show: several devices, stale handles.
#include <algorithm>
#include <array>
#include <atomic>
#include <cudaload/table.hpp>
#include <map>
#include <random>
#include <sstream>
#include <thread>

#include "support.hpp"

using namespace test;
using sim::Kind;

namespace {

std::string hex(CUdeviceptr address) {
  std::ostringstream text;
  text << "0x" << std::hex << address;
  return text.str();
}

int device_of(CUdeviceptr address) {
  int device = -1;
  OK(cuPointerGetAttribute(&device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address));
  return device;
}

}  // namespace

TEST_CASE("Misused memory is named in a finding") {
  start();
  const CUdeviceptr data = allocate(100);
  const std::string object =
      "100 bytes of device memory at " + hex(data) + " (device 0, from cuMemAlloc)";
  std::array<char, 128> host{};
  CHECK(download(data, 1) != Numbers{0});
  CHECK_THAT(sim::take_findings(), IsEmpty());

  GIVES(INVALID_VALUE, cuMemcpyHtoD(data + 90, host.data(), 11));
  expect_finding(Kind::out_of_bounds, "cuMemcpyHtoD", "11 bytes from offset 90 of the " + object);
  GIVES(INVALID_VALUE, cuMemsetD32(data, 0, SIZE_MAX / 4 + 2));
  expect_finding(Kind::out_of_bounds, "cuMemsetD32", object);
  OK(cuMemFree(data));
  CHECK(allocate(100) != data);
  GIVES(INVALID_VALUE, cuMemFree(data));
  expect_finding(Kind::double_free, "cuMemFree", object);
  GIVES(INVALID_VALUE, cuMemcpy(address_of(host.data()), data + 4, 4));
  expect_finding(Kind::use_after_free, "cuMemcpy", "cuMemFree released the " + object);

  void* pinned = get(cuMemAllocHost, 64);
  OK(cuMemFreeHost(pinned));
  GIVES(INVALID_VALUE, cuMemcpyDtoH(pinned, allocate(64), 4));
  expect_finding(Kind::use_after_free, "cuMemcpyDtoH", "pinned memory");
}

TEST_CASE("Stale handles and a missing context are named in a finding") {
  start();
  CUstream stream = get(cuStreamCreate, 0);
  CUevent event = get(cuEventCreate, 0);
  CUfunction function = kernel("small");
  const CUdeviceptr data = allocate(64);
  OK(cuStreamDestroy(stream));
  GIVES(INVALID_HANDLE, cuStreamDestroy(stream));
  expect_finding(Kind::double_free, "cuStreamDestroy", "from cuStreamCreate");
  GIVES(INVALID_HANDLE, cuEventRecord(event, stream));
  expect_finding(Kind::use_after_free, "cuEventRecord", "cuStreamDestroy released stream");
  GIVES(INVALID_HANDLE, cuStreamQuery(reinterpret_cast<CUstream>(event)));
  expect_finding(Kind::invalid_argument, "cuStreamQuery", "not a live stream");
  OK(cuModuleUnload(get(cuFuncGetModule, function)));
  GIVES(INVALID_HANDLE, launch(function));
  expect_finding(Kind::use_after_free, "cuLaunchKernel", "kernel \"small\"");

  OK(cuDevicePrimaryCtxReset(0));
  GIVES(CONTEXT_IS_DESTROYED, cuCtxSynchronize());
  expect_finding(Kind::use_after_reset, "cuCtxSynchronize", "cuDevicePrimaryCtxReset");
  enter();
  GIVES(INVALID_VALUE, cuMemsetD8(data, 0, 1));
  expect_finding(Kind::use_after_reset, "cuMemsetD8", hex(data));
  GIVES(INVALID_HANDLE, cuEventDestroy(event));
  expect_finding(Kind::use_after_reset, "cuEventDestroy", "from cuEventCreate");
  OK(cuCtxSetCurrent(nullptr));
  GIVES(INVALID_CONTEXT, cuStreamCreate(&stream, 0));
  expect_finding(Kind::no_context, "cuStreamCreate", "no context is current");
}

TEST_CASE("What is never released is a leak, also when its context ends") {
  start();
  expect_finding(Kind::leak, "cuDevicePrimaryCtxRetain", "device 0", sim::leaks());
  const CUdeviceptr data = allocate(64);
  const CUdeviceptr pooled = get(cuMemAllocAsync, 32, nullptr);
  OK(cuModuleUnload(get(cuModuleLoadData, ptx)));
  CHECK(sim::leaks().size() == 3);
  OK(cuDevicePrimaryCtxRelease(0));
  expect_finding(Kind::leak, "cuMemAlloc", hex(data));
  expect_finding(Kind::leak, "cuMemAllocAsync", hex(pooled), sim::leaks());
  OK(cuMemFree(pooled));
  CHECK_THAT(sim::leaks(), IsEmpty());
}

TEST_CASE("Each kind of memory knows its device") {
  start(3);
  enter(2);
  std::array<char, 64> own{};
  std::size_t pitch = 0;
  OK(cuMemHostRegister(own.data(), own.size(), 0));
  const std::array all{allocate(8),
                       address_of(get(cuMemAllocHost, 8)),
                       address_of(own.data()),
                       get(cuMemAllocManaged, 8, CU_MEM_ATTACH_GLOBAL),
                       get(cuMemAllocPitch, &pitch, 8, 8, 4),
                       get(cuMemAllocAsync, 8, nullptr)};
  enter(1);
  for (const CUdeviceptr address : all) CHECK(device_of(address) == 2);
  CHECK(get(cuMemGetInfo, nullptr) == get(cuDeviceTotalMem, 1));
}

TEST_CASE("Peer access goes one way, and follows the topology") {
  CUcontext first = start(3);
  sim::set_peer(0, 2, false);
  CHECK(get(cuDeviceCanAccessPeer, 0, 2) == 0);
  CHECK(get(cuDeviceCanAccessPeer, 2, 0) == 1);
  CHECK(get(cuDeviceGetP2PAttribute, CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED, 0, 1) == 1);
  const CUdeviceptr local = allocate(4);
  CUcontext third = enter(2);
  CUcontext second = enter(1);
  const CUdeviceptr remote = allocate(4);
  OK(cuMemsetD32(remote, 1, 1));

  enter(0);
  OK(cuMemcpyPeer(local, first, remote, second, 4));
  CHECK(download(local, 1) == Numbers{1});
  GIVES(PEER_ACCESS_UNSUPPORTED, cuCtxEnablePeerAccess(third, 0));
  GIVES(PEER_ACCESS_NOT_ENABLED, cuCtxDisablePeerAccess(second));
  OK(cuCtxEnablePeerAccess(second, 0));
  GIVES(PEER_ACCESS_ALREADY_ENABLED, cuCtxEnablePeerAccess(second, 0));
  OK(scale(kernel("scale"), remote, 1));
  CHECK(download(remote, 1) == Numbers{8});
  CHECK_THAT(sim::take_findings(), IsEmpty());

  CUdeviceptr forbidden = remote;
  SECTION("the other way") {
    enter(1);
    forbidden = local;
  }
  SECTION("once it is disabled") { OK(cuCtxDisablePeerAccess(second)); }
  SECTION("for the memory of a pool, which has its own list") {
    CUmemoryPool pool = get(cuDeviceGetDefaultMemPool, 1);
    forbidden = get(cuMemAllocFromPoolAsync, 4, pool, nullptr);
    CUmemAccessDesc access{};
    access.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    access.flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
    GIVES(INVALID_DEVICE, cuMemPoolSetAccess(get(cuDeviceGetDefaultMemPool, 2), &access, 1));
    OK(cuMemPoolSetAccess(pool, &access, 1));
    OK(scale(kernel("scale"), forbidden, 1));
    access.flags = CU_MEM_ACCESS_FLAGS_PROT_NONE;
    OK(cuMemPoolSetAccess(pool, &access, 1));
  }
  OK(scale(kernel("scale"), forbidden, 1));
  GIVES(ILLEGAL_ADDRESS, cuCtxSynchronize());
  expect_finding(Kind::no_peer_access, "cuLaunchKernel", hex(forbidden));
}

TEST_CASE("A kernel's pointers are checked, also inside a structure") {
  start();
  struct Span {
    std::size_t size;
    CUdeviceptr data;
  } span{1, allocate(4)};
  void* argument = &span;
  int runs = 0;
  sim::define_kernel("sum", [&](const sim::Launch&, Span) { ++runs; });
  CUfunction function = get(cuModuleGetFunction, get(cuModuleLoadData, "\177ELF"), "sum");
  OK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, &argument, nullptr));
  OK(cuMemFree(span.data));
  OK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, &argument, nullptr));
  GIVES(ILLEGAL_ADDRESS, cuCtxSynchronize());
  expect_finding(Kind::use_after_free, "cuLaunchKernel", "argument 0 of kernel \"sum\"");
  CHECK(runs == 1);
}

TEST_CASE("A launch fails clearly without a host function that fits") {
  sim::start();
  enter();
  CUfunction function = kernel("scale");
  sim::define_kernel("scale", [](const sim::Launch&, float*) {});
  GIVES(NOT_SUPPORTED, scale(function, allocate(4), 1));
  expect_finding(Kind::no_kernel, "cuLaunchKernel", "(4, 8), but those of its host function (8)");

  sim::define_global("counter", 4);
  CUmodule binary = get(cuModuleLoadFatBinary, "\x50\xed\x55\xba");
  CHECK(download(get(cuModuleGetGlobal, nullptr, binary, "counter"), 1) == Numbers{0});
  GIVES(NOT_FOUND, cuModuleGetFunction(&function, binary, "other"));
  expect_finding(Kind::no_kernel, "cuModuleGetFunction", "\"other\"");

  sim::define_kernel("small", [](const sim::Launch&) { throw std::runtime_error("bug"); });
  OK(launch(kernel("small")));
  GIVES(LAUNCH_FAILED, cuCtxSynchronize());
  expect_finding(Kind::kernel_failed, "cuLaunchKernel", "CUDA_ERROR_LAUNCH_FAILED");
}

TEST_CASE("A kernel is called once for each thread of the grid") {
  start();
  std::map<std::array<unsigned, 6>, int> calls;
  sim::define_kernel("small", [&](const sim::Thread& t) {
    ++calls[{t.block_idx.x, t.block_idx.y, t.block_idx.z, t.thread_idx.x, t.thread_idx.y,
             t.thread_idx.z}];
  });
  OK(cuLaunchKernel(kernel("small"), 2, 3, 4, 5, 3, 2, 0, nullptr, nullptr, nullptr));
  CHECK(calls.size() == 720);
  CHECK(calls[{1, 2, 3, 4, 2, 1}] == 1);
}

TEST_CASE("What is not modelled is missing, and does not pretend to succeed") {
  const cudaload::Status cuda = sim::start();
  enter();
  int width = 0;
  CHECK_FALSE(cuda.has("cuMemAlloc_v1"));
  CHECK(cuda.has("cuMemcpyHtoD_v2_ptds"));
  GIVES(NOT_SUPPORTED,
        cuFuncGetAttribute(&width, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, kernel("small")));
  expect_finding(Kind::not_modelled, "cuFuncGetAttribute", "does not model");
}

TEST_CASE("A host callback must not call the driver, and a sticky error skips queued work") {
  start();
  CUresult seen = CUDA_SUCCESS;
  const auto query = [](void* out) { *static_cast<CUresult*>(out) = cuStreamQuery(nullptr); };
  OK(cuLaunchHostFunc(nullptr, query, &seen));
  OK(cuCtxSynchronize());
  GIVES(NOT_PERMITTED, seen);
  expect_finding(Kind::forbidden_call, "cuStreamQuery", "host callback");

  Gate gate(nullptr);
  const auto keep = [](CUstream, CUresult status, void* out) {
    *static_cast<CUresult*>(out) = status;
  };
  OK(launch(kernel("crash")));
  OK(cuStreamAddCallback(nullptr, keep, &seen, 0));
  OK(cuLaunchHostFunc(nullptr, query, &seen));
  gate.open();
  sim::reset();
  GIVES(LAUNCH_FAILED, seen);
}

TEST_CASE("The per-thread variants use the calling thread's own stream") {
  CUcontext context = start();
  const auto& table = cudaload::table();
  Gate gate(CU_STREAM_PER_THREAD);
  GIVES(NOT_READY, table.cuStreamQuery_ptsz(nullptr));
  CUresult elsewhere = CUDA_ERROR_UNKNOWN;
  std::thread([&] {
    cuCtxSetCurrent(context);
    elsewhere = table.cuStreamQuery_ptsz(nullptr);
  }).join();
  OK(elsewhere);
}

TEST_CASE("Random allocations are each found from any of their addresses") {
  start();
  std::mt19937 random(7);
  std::map<CUdeviceptr, std::size_t> live;
  std::size_t used = 0;
  for (int step = 0; step < 4000; ++step) {
    const std::size_t bytes = 1 + random() % (std::size_t{1} << random() % 22);
    used += live[allocate(bytes)] = bytes;
    const auto [start, size] = *std::next(live.begin(), static_cast<int>(random() % live.size()));
    std::size_t found = 0;
    REQUIRE(get(cuMemGetAddressRange, &found,
                start + (step % 2 == 0 ? size - 1 : random() % size)) == start);
    REQUIRE(found == size);
    if (live.size() < 200) continue;
    OK(cuMemFree(start));
    REQUIRE(cuMemGetAddressRange(nullptr, nullptr, start) == CUDA_ERROR_NOT_FOUND);
    live.erase(start);
    used -= size;
  }
  CHECK(get(cuMemGetInfo, nullptr) == get(cuDeviceTotalMem, 0) - used);
}

TEST_CASE("PTX as a compiler writes it is read, and damaged PTX is refused without a crash") {
  start();
  const std::string text = R"(/* made by nvcc */ .version 8.0
.target sm_90a, debug
.file 1 "a{.cu"
.extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);
.extern .shared .align 16 .b8 dynamic[];
.global .attribute(.managed) .align 8 .f64 scale = 0d4000000000000000;
.global .align 2 .s16 open[] = {-1, 010}, second;
.global .align 8 .u64 pointer = generic(scale);
.global .texref texture;
.func (.param .b32 r) helper(.param .b32 a) { { ret; } }
.visible .entry k(.param .u64 .ptr .global .align 4 p, .param .align 4 .b8 s[12]) { ret; }
)";
  CUmodule module = get(cuModuleLoadData, text.c_str());
  std::size_t bytes = 0;
  CUdeviceptr address = 0;
  CHECK(*host_of<double>(get(cuModuleGetGlobal, nullptr, module, "scale")) == 2);
  CHECK(download(get(cuModuleGetGlobal, &bytes, module, "open"), 1) == Numbers{0x8ffff});
  CHECK(bytes == 4);
  OK(cuModuleGetGlobal(&address, nullptr, module, "second"));
  CHECK(*host_of<CUdeviceptr>(get(cuModuleGetGlobal, nullptr, module, "pointer")) ==
        get(cuModuleGetGlobal, nullptr, module, "scale"));
  sim::define_kernel("k", [](const sim::Launch&) {});
  GIVES(NOT_SUPPORTED, launch(get(cuModuleGetFunction, module, "k")));
  expect_finding(Kind::no_kernel, "cuLaunchKernel", "(8, 12)");
  OK(cuModuleUnload(module));

  std::mt19937 random(11);
  std::map<CUresult, int> results;
  for (int round = 0; round < 2000; ++round) {
    std::string damaged = text;
    damaged[random() % text.size()] = text[random() % text.size()];
    damaged.erase(random() % text.size(), random() % 40);
    const CUresult result = cuModuleLoadData(&module, damaged.c_str());
    ++results[result];
    if (result == CUDA_SUCCESS) OK(cuModuleUnload(module));
  }
  CHECK(results[CUDA_ERROR_INVALID_PTX] > 0);
  CHECK(results[CUDA_SUCCESS] + results[CUDA_ERROR_INVALID_PTX] +
            results[CUDA_ERROR_INVALID_IMAGE] ==
        2000);
  CHECK(sim::leaks().size() == 1);
}

TEST_CASE("Threads share the simulator") {
  CUcontext context = start();
  CUfunction function = kernel("scale");
  std::atomic<int> callbacks{0};
  std::atomic<int> wrong{0};
  const auto work = [&](unsigned seed) {
    const auto must = [&](CUresult result) { wrong += result != CUDA_SUCCESS ? 1 : 0; };
    const auto count = [](void* total) { ++*static_cast<std::atomic<int>*>(total); };
    for (unsigned round = 0; round < 60; ++round) {
      CUstream stream = nullptr;
      CUevent event = nullptr;
      CUdeviceptr data = 0;
      Numbers numbers(round % 4 == 0 ? 40'000 : 8, seed + round);
      must(cuCtxPushCurrent(context));
      must(cuStreamCreate(&stream, round % 2));
      must(cuEventCreate(&event, 0));
      must(cuMemAllocAsync(&data, 4 * numbers.size(), stream));
      must(cuLaunchHostFunc(stream, count, &callbacks));
      must(cuMemcpyHtoDAsync(data, numbers.data(), 4 * numbers.size(), stream));
      must(scale(function, data, 8, stream));
      must(cuEventRecord(event, stream));
      must(cuStreamDestroy(stream));
      must(cuStreamWaitEvent(nullptr, event, 0));
      must(cuMemcpyDtoH(numbers.data(), data, 32));
      wrong += numbers[7] != (seed + round + 3) * 2 ? 1 : 0;
      must(cuEventDestroy(event));
      must(cuMemFree(data));
      must(cuCtxPopCurrent(nullptr));
      wrong += sim::leaks().empty() ? 1 : 0;
    }
  };
  std::vector<std::thread> threads;
  threads.reserve(8);
  for (unsigned i = 0; i < 8; ++i) threads.emplace_back(work, 1000 * i);
  for (std::thread& thread : threads) thread.join();
  CHECK(wrong == 0);
  CHECK(callbacks == 480);
  CHECK_THAT(sim::take_findings(), IsEmpty());
}
