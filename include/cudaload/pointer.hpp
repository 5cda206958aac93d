/** @file
 *  What the driver knows of an address. It is thread-safe, and reports failures as error.hpp says.
 */
#pragma once

#include <cudaload/context.hpp>
#include <cudaload/span.hpp>

CUDALOAD_BEGIN_NAMESPACE

/** Where memory is. `host` is pinned or registered; `unknown` is any that CUDA has not seen. */
enum class MemoryKind { unknown, host, device, managed };

/** The result of pointer_attributes(). For unknown memory, every member is empty. */
struct PointerAttributes {
  MemoryKind kind = MemoryKind::unknown;
  ContextView context;             ///< Null for a pool's memory.
  Device device;                   ///< The device that it was allocated on or registered with.
  CUdeviceptr device_address = 0;  ///< The address in the current context's kernels, or 0.
  void* host_pointer = nullptr;    ///< The address on the host, or null.
  CUdeviceptr start = 0;           ///< Where the whole allocation starts.
  std::size_t bytes = 0;           ///< The size of the whole allocation.
};

/** Describes any address. One that CUDA does not know is no error. */
[[nodiscard]] CUDALOAD_LOCAL inline PointerAttributes pointer_attributes(
    CUdeviceptr address, Caller caller = Caller::here()) {
  PointerAttributes found{};
  unsigned type = 0;
  unsigned managed = 0;
  CUcontext context = nullptr;
  int device = 0;
  std::array<CUpointer_attribute, 8> keys{
      CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
      CU_POINTER_ATTRIBUTE_CONTEXT,          CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
      CU_POINTER_ATTRIBUTE_DEVICE_POINTER,   CU_POINTER_ATTRIBUTE_HOST_POINTER,
      CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, 8> values{
      &type,        &managed,    &context, &device, &found.device_address, &found.host_pointer,
      &found.start, &found.bytes};
  if (address == 0 ||
      !CUDALOAD_CALL(cuPointerGetAttributes(8, keys.data(), values.data(), address)) || type == 0)
    return {};
  found.kind = type == CU_MEMORYTYPE_HOST ? MemoryKind::host : MemoryKind::device;
  if (managed != 0) found.kind = MemoryKind::managed;
  found.context = context;
  found.device = Device(device);
  return found;
}

/** The same for a pointer. */
[[nodiscard]] CUDALOAD_LOCAL inline PointerAttributes pointer_attributes(
    const void* pointer, Caller caller = Caller::here()) {
  return pointer_attributes(detail::to_address(pointer), caller);
}

CUDALOAD_END_NAMESPACE
