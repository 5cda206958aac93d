// Memory behaves the same on the simulator and on a GPU.
#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <random>

#include "support.hpp"

using namespace test;
using Bytes = std::vector<unsigned char>;

namespace {

constexpr std::size_t mebibyte = 1 << 20;

template <typename T>
T attribute(CUpointer_attribute which, CUdeviceptr address) {
  T value{};
  OK(cuPointerGetAttribute(&value, which, address));
  return value;
}

cuuint64_t amount(CUmemoryPool pool, CUmemPool_attribute which) {
  cuuint64_t value = 0;
  OK(cuMemPoolGetAttribute(pool, which, &value));
  return value;
}

template <typename Shape>
Shape upload_shape(CUdeviceptr to, std::size_t to_pitch, const void* from, std::size_t width,
                   std::size_t height) {
  Shape shape{};
  shape.srcMemoryType = CU_MEMORYTYPE_HOST;
  shape.srcHost = from;
  shape.srcPitch = shape.WidthInBytes = width;
  shape.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  shape.dstDevice = to;
  shape.dstPitch = to_pitch;
  shape.Height = height;
  return shape;
}

}  // namespace

CONFORMS("Device memory is allocated, counted and freed once") {
  std::size_t before = 0;
  std::size_t during = 0;
  std::size_t total = 0;
  OK(cuMemGetInfo(&before, &total));
  CHECK(total == get(cuDeviceTotalMem, 0));
  const CUdeviceptr data = allocate(64 * mebibyte);
  CHECK(data % 256 == 0);
  OK(cuMemGetInfo(&during, nullptr));
  CHECK(during <= total - 64 * mebibyte);

  CUdeviceptr base = 0;
  std::size_t size = 0;
  OK(cuMemGetAddressRange(&base, &size, data + 77));
  CHECK((base == data && size == 64 * mebibyte));
  GIVES(NOT_FOUND, cuMemGetAddressRange(&base, &size, address_of(&size)));

  GIVES(INVALID_VALUE, cuMemFree(data + 256));
  GIVES(INVALID_VALUE, cuMemFreeHost(host_of(data)));
  OK(cuMemFree(data));
  GIVES(INVALID_VALUE, cuMemFree(data));
  GIVES(INVALID_VALUE, cuMemcpyHtoD(data, &size, 1));
  GIVES(INVALID_VALUE, cuMemsetD8(data, 0, 1));
  GIVES(INVALID_VALUE, cuMemFree(address_of(&size)));
  OK(cuMemFree(0));
  GIVES(INVALID_VALUE, cuMemAlloc(&base, 0));
  GIVES(INVALID_VALUE, cuMemAlloc(nullptr, 1));
}

CONFORMS("An absurd size is out of memory") {
  CUdeviceptr data = 0;
  std::size_t pitch = 0;
  GIVES(OUT_OF_MEMORY, cuMemAlloc(&data, get(cuDeviceTotalMem, 0) + 1));
  GIVES(OUT_OF_MEMORY, cuMemAlloc(&data, std::size_t{1} << 60));
  GIVES(OUT_OF_MEMORY, cuMemAlloc(&data, SIZE_MAX));
  GIVES(OUT_OF_MEMORY, cuMemAllocPitch(&data, &pitch, 1 << 30, 1 << 30, 4));
  GIVES(OUT_OF_MEMORY, cuMemAllocAsync(&data, std::size_t{1} << 60, nullptr));
  OK(cuMemFree(allocate(16)));
}

CONFORMS("Copies carry data and stay within bounds") {
  const CUdeviceptr a = allocate(4096);
  const CUdeviceptr b = allocate(4096);
  Numbers numbers(2048);
  std::iota(numbers.begin(), numbers.end(), 0);
  OK(cuMemcpyHtoD(a, numbers.data(), 4096));
  OK(cuMemcpyDtoD(b, a + 8, 16));
  OK(cuMemcpy(b + 16, address_of(&numbers[9]), 4));
  OK(cuMemcpyAsync(b + 20, a + 400, 4, nullptr));
  CHECK(download(b, 6) == Numbers{2, 3, 4, 5, 9, 100});
  OK(cuMemcpy(address_of(numbers.data()), address_of(&numbers[7]), 4));
  CHECK(numbers[0] == 7);

  GIVES(INVALID_VALUE, cuMemcpyHtoD(a, numbers.data(), 4097));
  GIVES(INVALID_VALUE, cuMemcpyDtoH(numbers.data(), a + 4000, 97));
  GIVES(INVALID_VALUE, cuMemcpyDtoD(b + 1, a, 4096));
  GIVES(INVALID_VALUE, cuMemcpy(b, a + 1, 4096));
  GIVES(INVALID_VALUE, cuMemcpyHtoDAsync(a + 1, numbers.data(), 4096, nullptr));
  GIVES(INVALID_VALUE, cuMemcpyHtoD(0, numbers.data(), 4));
  GIVES(INVALID_VALUE, cuMemcpyDtoD(b, address_of(numbers.data()), 4));
  GIVES(INVALID_VALUE, cuMemcpyHtoD(address_of(numbers.data()), numbers.data(), 4));
  OK(cuMemcpyHtoD(0, nullptr, 0));
  OK(cuMemcpyDtoD(0, 0, 0));
  GIVES(INVALID_VALUE, cuMemcpyHtoD(a, nullptr, 4));
  GIVES(INVALID_VALUE, cuMemcpyDtoH(nullptr, a, 4));
}

CONFORMS("Memsets write each width and check alignment") {
  const CUdeviceptr data = allocate(512);
  OK(cuMemsetD32(data, 0x01020304, 128));
  OK(cuMemsetD16Async(data + 4, 0x0506, 2, nullptr));
  OK(cuMemsetD8(data + 8, 7, 3));
  CHECK(download(data, 4) == Numbers{0x01020304, 0x05060506, 0x01070707, 0x01020304});
  OK(cuMemsetD2D32(data, 8, 9, 1, 2));
  OK(cuMemsetD2D8Async(data + 4, 8, 0, 4, 2, nullptr));
  OK(cuMemsetD2D16(data + 2, 8, 1, 1, 2));
  CHECK(download(data, 5) == Numbers{0x10009, 0, 0x10009, 0, 0x01020304});

  GIVES(INVALID_VALUE, cuMemsetD32(data + 2, 0, 1));
  GIVES(INVALID_VALUE, cuMemsetD16(data + 1, 0, 1));
  GIVES(INVALID_VALUE, cuMemsetD32(data, 0, 129));
  GIVES(INVALID_VALUE, cuMemsetD2D32(data, 6, 0, 1, 2));
  GIVES(INVALID_VALUE, cuMemsetD2D8(data, 4, 0, 8, 2));
  GIVES(INVALID_VALUE, cuMemsetD2D8(data, 256, 0, 8, 3));
  OK(cuMemsetD8(0, 0, 0));
}

CONFORMS("Pitched memory takes 2D copies") {
  CUdeviceptr data = 0;
  std::size_t pitch = 0;
  GIVES(INVALID_VALUE, cuMemAllocPitch(&data, &pitch, 100, 3, 3));
  GIVES(INVALID_VALUE, cuMemAllocPitch(&data, &pitch, 0, 3, 4));
  OK(cuMemAllocPitch(&data, &pitch, 100, 3, 4));
  CHECK(pitch == 512);
  const Bytes rows{1, 2, 3, 4, 5, 6, 7, 8};
  auto shape = upload_shape<CUDA_MEMCPY2D>(data, pitch, rows.data(), 2, 2);
  shape.dstXInBytes = 5;
  shape.dstY = shape.srcY = 1;
  OK(cuMemcpy2D(&shape));
  CHECK(download<unsigned char>(data + pitch + 5, 2) == Bytes{3, 4});
  CHECK(download<unsigned char>(data + 2 * pitch + 5, 2) == Bytes{5, 6});

  const auto changed = [&](auto change) {
    CUDA_MEMCPY2D other = shape;
    change(other);
    return cuMemcpy2D(&other);
  };
  GIVES(INVALID_VALUE, changed([](auto& s) { s.Height = 3; }));
  GIVES(INVALID_VALUE, changed([](auto& s) { s.srcPitch = 1; }));
  GIVES(INVALID_VALUE, changed([](auto& s) { s.dstY = 0, s.dstXInBytes = 511; }));
  GIVES(INVALID_VALUE, changed([](auto& s) { s.srcMemoryType = {}; }));
  OK(changed([](auto& s) { s.Height = 0; }));
  OK(changed([](auto& s) { s.Height = 1, s.srcY = 0, s.srcPitch = 0; }));
  GIVES(INVALID_VALUE, changed([](auto& s) { s.Height = 1, s.srcY = 0, s.srcPitch = 1; }));
  OK(changed([](auto& s) { s.dstMemoryType = CU_MEMORYTYPE_UNIFIED; }));
  GIVES(INVALID_VALUE, cuMemcpy2D(nullptr));
}

CONFORMS("Random 3D copies agree with a model, and fail just when they do not fit") {
  constexpr std::size_t pitch = 32;
  constexpr std::size_t rows = 8;
  constexpr std::size_t slices = 4;
  std::mt19937 random(4);
  const auto below = [&](std::size_t limit) { return std::size_t{random() % limit}; };
  Bytes model(pitch * rows * slices);
  const CUdeviceptr data = allocate(model.size());
  OK(cuMemsetD8(data, 0, model.size()));
  for (int round = 0; round < 300; ++round) {
    const std::array<std::size_t, 3> size{1 + below(20), 2 + below(4), 2 + below(2)};
    const std::array<std::size_t, 3> at{below(20), below(5), below(3)};
    Bytes box(size[0] * size[1] * size[2]);
    std::generate(box.begin(), box.end(), [&] { return static_cast<unsigned char>(random()); });
    auto shape = upload_shape<CUDA_MEMCPY3D>(data, pitch, box.data(), size[0], size[1]);
    shape.srcHeight = size[1];
    shape.dstHeight = rows;
    shape.Depth = size[2];
    shape.dstXInBytes = at[0];
    shape.dstY = at[1];
    shape.dstZ = at[2];
    const bool fits =
        at[0] + size[0] <= pitch && at[1] + size[1] <= rows && at[2] + size[2] <= slices;
    CAPTURE(size, at);
    const CUresult result = round % 2 == 0 ? cuMemcpy3D(&shape) : cuMemcpy3DAsync(&shape, nullptr);
    REQUIRE(result == (fits ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE));
    for (std::size_t row = 0; fits && row < size[1] * size[2]; ++row) {
      const std::size_t to = ((at[2] + row / size[1]) * rows + at[1] + row % size[1]) * pitch;
      std::memcpy(&model[to + at[0]], &box[row * size[0]], size[0]);
    }
    REQUIRE(download<unsigned char>(data, model.size()) == model);
  }
}

CONFORMS("Pinned memory is mapped, and kernels write to it") {
  void* host = nullptr;
  GIVES(INVALID_VALUE, cuMemHostAlloc(&host, 64, 0x80));
  OK(cuMemHostAlloc(&host, 4096, CU_MEMHOSTALLOC_PORTABLE));
  CHECK(get(cuMemHostGetFlags, host) == (CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP));
  CUdeviceptr mapped = get(cuMemHostGetDevicePointer, host, 0);
  CHECK(mapped == address_of(host));
  OK(cuMemsetD32(mapped, 5, 2));
  OK(scale(kernel("scale"), mapped, 1));
  OK(cuCtxSynchronize());
  CHECK(static_cast<unsigned*>(host)[0] == 16);
  CHECK(attribute<unsigned>(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, mapped) == CU_MEMORYTYPE_HOST);

  GIVES(INVALID_VALUE, cuMemcpyHtoD(allocate(8192), host, 4097));
  GIVES(INVALID_VALUE, cuMemHostGetDevicePointer(&mapped, host, 1));
  GIVES(INVALID_VALUE, cuMemHostGetDevicePointer(&mapped, &mapped, 0));
  GIVES(INVALID_VALUE, cuMemHostRegister(host, 64, 0));
  GIVES(INVALID_VALUE, cuMemHostUnregister(host));
  GIVES(INVALID_VALUE, cuMemFree(address_of(host)));
  OK(cuMemFreeHost(host));
  GIVES(INVALID_VALUE, cuMemFreeHost(host));
  OK(cuMemFreeHost(nullptr));
  CHECK(get(cuMemAllocHost, 0) == nullptr);
}

CONFORMS("The program's own memory is registered once") {
  Numbers own(8192, 1);
  OK(cuMemHostRegister(&own[2048], 8192, CU_MEMHOSTREGISTER_DEVICEMAP));
  GIVES(HOST_MEMORY_ALREADY_REGISTERED, cuMemHostRegister(&own[2048], 8192, 0));
  GIVES(HOST_MEMORY_ALREADY_REGISTERED, cuMemHostRegister(own.data(), 32768, 0));
  CHECK(get(cuMemHostGetFlags, &own[2048]) == CU_MEMHOSTALLOC_DEVICEMAP);
  OK(scale(kernel("scale"), get(cuMemHostGetDevicePointer, &own[2049], 0), 1));
  OK(cuCtxSynchronize());
  CHECK(own[2049] == 8);
  GIVES(INVALID_VALUE, cuMemHostUnregister(&own[2049]));
  GIVES(INVALID_VALUE, cuMemFreeHost(&own[2048]));
  OK(cuMemHostUnregister(&own[2048]));
  GIVES(HOST_MEMORY_NOT_REGISTERED, cuMemHostUnregister(&own[2048]));
  GIVES(INVALID_VALUE, cuMemHostRegister(own.data(), 0, 0));
  GIVES(INVALID_VALUE, cuMemHostRegister(nullptr, 64, 0));
  GIVES(INVALID_VALUE, cuMemHostUnregister(nullptr));
}

CONFORMS("Managed memory is shared by the host and kernels") {
  CUdeviceptr data = 0;
  GIVES(INVALID_VALUE, cuMemAllocManaged(&data, 64, 0));
  GIVES(INVALID_VALUE, cuMemAllocManaged(&data, 0, CU_MEM_ATTACH_GLOBAL));
  REQUIRE(cuMemAllocManaged(&data, 4096, CU_MEM_ATTACH_GLOBAL) == CUDA_SUCCESS);
  *host_of<unsigned>(data) = 4;
#if CUDA_VERSION >= 13000
  const auto device = [](int id) {
    CUmemLocation location{};
    location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    location.id = id;
    return location;
  };
  const auto prefetch = [&](CUdeviceptr at, int to) {
    return cuMemPrefetchAsync(at, 64, device(to), 0, nullptr);
  };
#else
  const auto device = [](int id) { return id; };
  const auto prefetch = [](CUdeviceptr at, int to) {
    return cuMemPrefetchAsync(at, 64, to, nullptr);
  };
#endif
  OK(cuMemAdvise(data, 64, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, device(0)));
  GIVES(INVALID_VALUE, cuMemAdvise(allocate(64), 64, CU_MEM_ADVISE_SET_READ_MOSTLY, device(0)));
  OK(prefetch(data, 0));
  GIVES(INVALID_VALUE, prefetch(allocate(64), 0));
  GIVES(INVALID_DEVICE, prefetch(data, 99));
  OK(scale(kernel("scale"), data, 1));
  OK(cuCtxSynchronize());
  CHECK(*host_of<unsigned>(data) == 14);
  CHECK(attribute<unsigned>(CU_POINTER_ATTRIBUTE_IS_MANAGED, data) == 1);
  CHECK(attribute<unsigned>(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, data) == CU_MEMORYTYPE_DEVICE);
  CHECK(attribute<void*>(CU_POINTER_ATTRIBUTE_HOST_POINTER, data + 4) == host_of(data + 4));
  OK(cuMemFree(data));
}

CONFORMS("A pointer knows its allocation") {
  const CUdeviceptr data = allocate(1000);
  CHECK(attribute<CUcontext>(CU_POINTER_ATTRIBUTE_CONTEXT, data) == get(cuCtxGetCurrent));
  CHECK(attribute<int>(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, data) == 0);
  CHECK(attribute<CUdeviceptr>(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, data + 9) == data + 9);
  CHECK(attribute<CUdeviceptr>(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, data + 9) == data);
  CHECK(attribute<std::size_t>(CU_POINTER_ATTRIBUTE_RANGE_SIZE, data + 9) == 1000);
  CHECK(attribute<unsigned>(CU_POINTER_ATTRIBUTE_IS_MANAGED, data) == 0);
  CHECK(attribute<unsigned>(CU_POINTER_ATTRIBUTE_MAPPED, data) == 1);
  CHECK(attribute<CUmemoryPool>(CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, data) == nullptr);
  CHECK(attribute<cuuint64_t>(CU_POINTER_ATTRIBUTE_BUFFER_ID, data) !=
        attribute<cuuint64_t>(CU_POINTER_ATTRIBUTE_BUFFER_ID, allocate(8)));
  const unsigned on = 1;
  OK(cuPointerSetAttribute(&on, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, data));
  CHECK(attribute<unsigned>(CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, data) == 1);

  // Each answer is written with its own width, over a pattern that shows it.
  constexpr cuuint64_t pattern = 0xeeeeeeeeeeeeeeee;
  constexpr cuuint64_t high = pattern << 32;
  std::array<cuuint64_t, 8> values{};
  std::array kinds{CU_POINTER_ATTRIBUTE_MEMORY_TYPE,    CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                   CU_POINTER_ATTRIBUTE_IS_MANAGED,     CU_POINTER_ATTRIBUTE_CONTEXT,
                   CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_HOST_POINTER,
                   CU_POINTER_ATTRIBUTE_MAPPED,         CU_POINTER_ATTRIBUTE_SYNC_MEMOPS};
  const auto all_of = [&](CUdeviceptr address) {
    std::vector<void*> outs;
    outs.reserve(values.size());
    values.fill(pattern);
    for (cuuint64_t& value : values) outs.push_back(&value);
    OK(cuPointerGetAttributes(8, kinds.data(), outs.data(), address));
    return values;
  };
  using Values = decltype(values);
  const CUdeviceptr own = address_of(&on);
  const cuuint64_t context = address_of(get(cuCtxGetCurrent));
  CHECK(all_of(data) == Values{high + 2, high, high, context, data, 0, high + 1, high + 1});
  CHECK(all_of(own) == Values{high, high + 0xfffffffe, high, 0, 0, own, high, high});
  GIVES(INVALID_VALUE, cuPointerGetAttribute(values.data(), CU_POINTER_ATTRIBUTE_MEMORY_TYPE, own));
  GIVES(INVALID_VALUE,
        cuPointerGetAttribute(values.data(), CU_POINTER_ATTRIBUTE_HOST_POINTER, data));
}

CONFORMS("A pool keeps freed memory up to its threshold") {
  CUmemPoolProps properties{};
  CUmemoryPool pool = nullptr;
  GIVES(INVALID_VALUE, cuMemPoolCreate(&pool, &properties));
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = 99;
  GIVES(INVALID_VALUE, cuMemPoolCreate(&pool, &properties));
  properties.location.id = 0;
  REQUIRE(cuMemPoolCreate(&pool, &properties) == CUDA_SUCCESS);
  CUstream stream = get(cuStreamCreate, 0);
  const auto cycle = [&] {
    const CUdeviceptr data = get(cuMemAllocFromPoolAsync, mebibyte, pool, stream);
    CHECK(attribute<CUmemoryPool>(CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, data) == pool);
    CHECK(attribute<CUcontext>(CU_POINTER_ATTRIBUTE_CONTEXT, data) == nullptr);
    CHECK(amount(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT) == mebibyte);
    OK(cuMemFreeAsync(data, stream));
    OK(cuStreamSynchronize(stream));
    return amount(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT);
  };
  CHECK(cycle() == 0);
  cuuint64_t value = UINT64_MAX;
  OK(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &value));
  CHECK(cycle() >= mebibyte);
  OK(cuMemPoolTrimTo(pool, 0));
  CHECK(amount(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT) == 0);
  CHECK(amount(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH) == mebibyte);
  GIVES(INVALID_VALUE, cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH, &value));
  value = 0;
  GIVES(INVALID_VALUE, cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &value));
  OK(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH, &value));
  CHECK(amount(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH) == 0);

  CHECK(get(cuMemPoolGetAccess, pool, &properties.location) == CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
  const CUmemAccessDesc none{properties.location, CU_MEM_ACCESS_FLAGS_PROT_NONE};
  GIVES(INVALID_DEVICE, cuMemPoolSetAccess(pool, &none, 1));
  OK(cuDeviceSetMemPool(0, pool));
  CHECK(get(cuDeviceGetMemPool, 0) == pool);
  const CUdeviceptr last = get(cuMemAllocAsync, 64, stream);
  OK(cuMemPoolDestroy(pool));
  CHECK(get(cuDeviceGetMemPool, 0) == get(cuDeviceGetDefaultMemPool, 0));
  OK(cuMemsetD8Async(last, 1, 64, stream));
  OK(cuMemFreeAsync(last, stream));
  GIVES(INVALID_VALUE, cuMemPoolDestroy(get(cuDeviceGetDefaultMemPool, 0)));
}

CONFORMS("Stream-ordered and plain memory are freed by either call") {
  CHECK(get(cuMemAllocAsync, 0, nullptr) == 0);
  OK(cuMemFreeAsync(0, nullptr));
  OK(cuMemFreeAsync(allocate(64), nullptr));
  const CUdeviceptr data = get(cuMemAllocAsync, 64, nullptr);
  OK(cuMemsetD32Async(data, 6, 16, nullptr));
  CHECK(download(data + 60, 1) == Numbers{6});
  OK(cuMemFree(data));
  GIVES(INVALID_VALUE, cuMemFreeAsync(data, nullptr));
  GIVES(NOT_SUPPORTED, cuMemFreeAsync(get(cuMemAllocManaged, 64, CU_MEM_ATTACH_GLOBAL), nullptr));
}

CONFORMS("Memory is copied and freed across contexts") {
  CUcontext first = get(cuCtxGetCurrent);
  const CUdeviceptr a = allocate(64);
  OK(cuMemsetD32(a, 8, 16));
  OK(cuCtxSynchronize());
  CUcontext second = get(create_context, 0, 0);
  const CUdeviceptr b = allocate(64);
  OK(cuMemcpyPeer(b, second, a, first, 4));
  OK(cuMemcpyPeerAsync(b + 4, second, a, first, 4, nullptr));
  OK(cuMemcpyDtoD(b + 8, a, 4));
  const unsigned nine = 9;
  auto shape = upload_shape<CUDA_MEMCPY3D_PEER>(b + 12, 4, &nine, 4, 1);
  shape.Depth = shape.srcHeight = shape.dstHeight = 1;
  shape.srcContext = first;
  shape.dstContext = second;
  OK(cuMemcpy3DPeer(&shape));
  CHECK(download(b, 4) == Numbers{8, 8, 8, 9});
  GIVES(INVALID_VALUE, cuMemcpyPeer(b, second, a, first, 65));
  GIVES(PEER_ACCESS_UNSUPPORTED, cuCtxEnablePeerAccess(first, 0));
  GIVES(PEER_ACCESS_UNSUPPORTED, cuCtxEnablePeerAccess(second, 0));
  GIVES(INVALID_VALUE, cuCtxEnablePeerAccess(first, 1));
  GIVES(PEER_ACCESS_NOT_ENABLED, cuCtxDisablePeerAccess(first));
  CHECK(get(cuDeviceCanAccessPeer, 0, 0) == 0);
  OK(scale(kernel("scale"), a, 1));
  CHECK(download(a, 1) == Numbers{22});
  OK(cuMemFree(a));

  const CUdeviceptr pooled = get(cuMemAllocAsync, 64, nullptr);
  OK(cuCtxDestroy(second));
  GIVES(INVALID_VALUE, cuMemFree(b));
  OK(cuMemFree(pooled));
}

// A driver may give less than PTX promises: release 580 gave 256 for these.
TEST_CASE("A module's variable has the alignment that it asks for") {
  start();
  constexpr const char* code =
      ".version 7.0\n.target sm_52\n.address_size 64\n"
      ".visible .global .align 4096 .b8 a[8]; .visible .global .align 4096 .b8 b[8];";
  CUmodule module = get(cuModuleLoadData, code);
  for (const char* name : {"a", "b"})
    CHECK(get(cuModuleGetGlobal, nullptr, module, name) % 4096 == 0);
}
