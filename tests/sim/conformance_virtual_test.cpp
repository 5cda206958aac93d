// Virtual memory: the same results on the simulator and on a GPU, and the simulator's findings.
#include "sim/virtual_memory.hpp"

using namespace test;
using sim::Kind;

CONFORMS("Copies and kernels run across mappings that lie side by side") {
  const CUmemAllocationProp properties = device_memory();
  CHECK(get(cuMemGetAllocationGranularity, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM) ==
        granule);
  const CUdeviceptr first = reserve(8);
  for (const CUdeviceptr at : {first, first + granule}) {
    const auto memory = create(1);
    OK(cuMemMap(at, granule, 0, memory, 0));
    OK(cuMemRelease(memory));
  }
  OK(allow(first, 2));
  const CUdeviceptr across = first + granule - 8;
  OK(cuMemsetD32(first, 1, granule / 2));
  OK(cuMemcpyHtoD(across + 4, Numbers{2, 3}.data(), 8));
  OK(scale(kernel("scale"), across, 4));
  CHECK(download(across, 4) == Numbers{8, 10, 12, 8});

  CUdeviceptr base = 0;
  std::size_t size = 0;
  OK(cuMemGetAddressRange(&base, &size, across + 12));
  CHECK((base == first + granule && size == granule));
  OK(cuPointerGetAttribute(&size, CU_POINTER_ATTRIBUTE_RANGE_SIZE, across));
  CHECK(size == 8 * granule);
  OK(cuMemUnmap(first, 4 * granule));
  OK(cuMemAddressFree(first, 8 * granule));
}

CONFORMS("Memory keeps its data when it is mapped somewhere else") {
  const CUdeviceptr first = reserve(1);
  const CUdeviceptr second = reserve(1);
  const auto memory = create(1);
  OK(cuMemMap(first, granule, 0, memory, 0));
  OK(allow(first, 1));
  OK(cuMemsetD32(first, 0, granule / 4));
  OK(cuMemsetD32(first + granule - 4, 7, 1));
  OK(cuCtxSynchronize());
  OK(cuMemRelease(memory));
  CHECK(get(cuMemRetainAllocationHandle, host_of(first + 5)) == memory);
  OK(cuMemUnmap(first, granule));
  OK(cuMemMap(second, granule, 0, memory, 0));
  const CUmemLocation device = device_memory().location;
  CHECK(get(cuMemGetAccess, &device, second) == CU_MEM_ACCESS_FLAGS_PROT_NONE);
  OK(allow(second, 1));
  CHECK(download(second + granule - 8, 2) == Numbers{0, 7});
}

CONFORMS("A graph goes on working when its addresses are mapped anew") {
  const CUdeviceptr first = reserve(1);
  CUstream stream = new_stream();
  CUgraphExec graph = nullptr;
  for (int round = 0; round < 2; ++round) {
    OK(cuMemMap(first, granule, 0, create(1), 0));
    REQUIRE(allow(first, 1) == CUDA_SUCCESS);
    if (round == 0)
      graph = instantiate(capture(stream, [&] { OK(cuMemsetD32Async(first, 5, 1, stream)); }));
    replay(graph, stream);
    CHECK(download(first, 1) == Numbers{5});
    OK(cuMemUnmap(first, granule));
  }
}

CONFORMS("Reservations and mappings are of whole granules, and are handled whole") {
  const CUmemAllocationProp properties = device_memory();
  CUdeviceptr first = 0;
  CUmemGenericAllocationHandle memory = 0;
  GIVES(INVALID_VALUE, cuMemAddressReserve(&first, 4096, 0, 0, 0));
  GIVES(INVALID_VALUE, cuMemAddressReserve(&first, granule, 3, 0, 0));
  GIVES(OUT_OF_MEMORY, cuMemAddressReserve(&first, std::size_t{1} << 60U, 0, 0, 0));
  GIVES(INVALID_VALUE, cuMemCreate(&memory, 4096, &properties, 0));
  CHECK(get(cuMemAddressReserve, granule, 16 * granule, 0, 0) % (16 * granule) == 0);
  first = reserve(4);
  memory = create(2);
  GIVES(NOT_SUPPORTED, cuMemMap(first, granule, 0, memory, 0));
  GIVES(INVALID_VALUE, cuMemMap(first + 4096, 2 * granule, 0, memory, 0));
  GIVES(INVALID_VALUE, allow(first, 2));
  OK(cuMemMap(first, 2 * granule, 0, memory, 0));
  GIVES(INVALID_VALUE, cuMemMap(first + granule, granule, 0, create(1), 0));
  GIVES(INVALID_VALUE, allow(first, 1));
  GIVES(INVALID_VALUE, allow(first, 3));
  GIVES(INVALID_VALUE, cuMemFree(first));
  GIVES(INVALID_VALUE, cuMemUnmap(first, granule));
  GIVES(INVALID_VALUE, cuMemAddressFree(first, 4 * granule));
  OK(cuMemUnmap(first, 2 * granule));
  GIVES(INVALID_VALUE, cuMemAddressFree(first, granule));
  OK(cuMemAddressFree(first, 4 * granule));
}

TEST_CASE("Virtual memory that is not mapped, or not allowed, is not touched") {
  sim::start();
  enter();
  const CUdeviceptr first = reserve(2);
  const auto memory = create(1);
  unsigned value = 0;
  GIVES(INVALID_VALUE, cuMemcpy(address_of(&value), first, 4));
  CHECK(sim::take_findings().size() == 1);
  OK(cuMemMap(first, granule, 0, memory, 0));
  GIVES(INVALID_VALUE, cuMemcpyDtoH(&value, first, 4));
  expect_finding(Kind::invalid_argument, "cuMemcpyDtoH", "cuMemSetAccess has not allowed");
  GIVES(NOT_SUPPORTED, cuMemMap(first + granule, granule, 0, memory, 0));
  expect_finding(Kind::not_modelled, "cuMemMap", "two addresses at once");
  OK(allow(first, 1, CU_MEM_ACCESS_FLAGS_PROT_READ));
  OK(cuMemcpyDtoH(&value, first, 4));
  GIVES(INVALID_VALUE, cuMemcpyDtoH(&value, first + granule - 2, 4));
  expect_finding(Kind::out_of_bounds, "cuMemcpyDtoH", "mapped memory");
  GIVES(INVALID_VALUE, cuMemsetD8(first, 0, 4));
  expect_finding(Kind::invalid_argument, "cuMemsetD8", "cuMemSetAccess has not allowed");
  OK(scale(kernel("scale"), first, 1));
  CHECK(cuCtxSynchronize() != CUDA_SUCCESS);
  expect_finding(Kind::kernel_failed, "cuLaunchKernel", "mapped memory");
}

TEST_CASE("Created memory counts until it is both released and unmapped") {
  start();
  const auto room = [] {
    std::size_t free = 0;
    OK(cuMemGetInfo(&free, nullptr));
    return free;
  };
  const std::size_t before = room();
  const std::size_t leaks = sim::leaks().size();
  const CUdeviceptr first = reserve(16384);
  const auto memory = create(1);
  OK(cuMemMap(first, granule, 0, memory, 0));
  CHECK(sim::leaks().size() == leaks + 3);
  OK(cuMemRelease(memory));
  GIVES(INVALID_VALUE, cuMemRelease(memory));
  expect_finding(Kind::double_free, "cuMemRelease", "an earlier cuMemRelease");
  CHECK(room() == before - granule);
  OK(cuMemUnmap(first, granule));
  CHECK(room() == before);
  GIVES(INVALID_VALUE, cuMemsetD8(first, 0, 4));
  expect_finding(Kind::use_after_free, "cuMemsetD8", "an earlier cuMemUnmap");
  OK(cuMemAddressFree(first, 16384 * granule));
  CHECK(sim::leaks().size() == leaks);
}
