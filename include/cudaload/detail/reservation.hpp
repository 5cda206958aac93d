// A range of device addresses, whose start has memory behind it.
#pragma once

#include <cudaload/memory.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

class Reservation {
 public:
  CUDALOAD_LOCAL Reservation() = default;

  // Null for no bytes, and after a failure.
  CUDALOAD_LOCAL static Reservation* make(std::size_t bytes, Caller caller) {
    Reservation range;
    range.memory_.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    range.memory_.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    if (bytes == 0 || !CUDALOAD_CALL(cuCtxGetDevice(&range.memory_.location.id)) ||
        !CUDALOAD_CALL(cuMemGetAllocationGranularity(&range.granule_, &range.memory_,
                                                     CU_MEM_ALLOC_GRANULARITY_RECOMMENDED)) ||
        !multiply((bytes - 1) / range.granule_ + 1, range.granule_, range.reserved_, caller) ||
        !CUDALOAD_CALL(cuMemAddressReserve(&range.start_, range.reserved_, 0, 0, 0),
                       {range.reserved_, " bytes of addresses."}))
      return nullptr;
    if (auto* made = new (std::nothrow) Reservation(range)) return made;
    cuMemAddressFree(range.start_, range.reserved_);
    CUDALOAD_REFUSE(CUDA_ERROR_OUT_OF_MEMORY, "GrowingBuffer", "On the host.");
    return nullptr;
  }

  [[nodiscard]] CUDALOAD_LOCAL CUdeviceptr start() const noexcept { return start_; }

  // Puts memory behind the first bytes, which are within the range.
  CUDALOAD_LOCAL bool back(std::size_t bytes, Caller caller) {
    if (bytes <= backed_) return true;
    const std::size_t more = ((bytes - backed_ - 1) / granule_ + 1) * granule_;
    const CUdeviceptr at = start_ + backed_;
    CUmemGenericAllocationHandle memory = 0;
    if (!CUDALOAD_CALL(cuMemCreate(&memory, more, &memory_, 0), {more, " bytes."})) return false;
    const CUresult mapped = cuMemMap(at, more, 0, memory, 0);
    // The mapping keeps the memory.
    cuMemRelease(memory);
    if (!check({"cuMemMap", caller.file, caller.line}, mapped)) return false;
    const CUmemAccessDesc access{memory_.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    const CUresult opened = cuMemSetAccess(at, more, &access, 1);
    if (opened == CUDA_SUCCESS) {
      backed_ += more;
    } else {
      cuMemUnmap(at, more);
    }
    return check({"cuMemSetAccess", caller.file, caller.line}, opened);
  }

  // One call unmaps neighbouring mappings, if it takes each of them whole.
  [[nodiscard]] CUDALOAD_LOCAL CUresult free() const noexcept {
    const CUresult unmapped = backed_ != 0 ? cuMemUnmap(start_, backed_) : CUDA_SUCCESS;
    return unmapped == CUDA_SUCCESS ? cuMemAddressFree(start_, reserved_) : unmapped;
  }

 private:
  CUmemAllocationProp memory_{};
  CUdeviceptr start_ = 0;
  std::size_t granule_ = 0;
  std::size_t reserved_ = 0;
  std::size_t backed_ = 0;
};

template <typename T>
struct ReservationTraits;

template <typename T>
class ReservedSpan : public DeviceSpan<T> {
 public:
  CUDALOAD_LOCAL ReservedSpan() = default;
  CUDALOAD_LOCAL ReservedSpan(Reservation* range, std::size_t count, std::size_t most) noexcept
      : DeviceSpan<T>(range->start(), count), range_(range), most_(most) {}
  CUDALOAD_NO_VIEW_OF_TEMPORARY(ReservedSpan);

 protected:
  friend struct ReservationTraits<T>;
  Reservation* range_ = nullptr;
  std::size_t most_ = 0;
};

template <typename T>
struct ReservationTraits : OwnerTraits<ReservedSpan<T>> {
  static constexpr const char* call = "cuMemUnmap or cuMemAddressFree";
  CUDALOAD_LOCAL static CUresult destroy(const ReservedSpan<T>& memory) noexcept {
    const CUresult result = memory.range_->free();
    delete memory.range_;
    return result;
  }
  // Virtual memory belongs to the device, and a reset of the context leaves it alone.
  CUDALOAD_LOCAL static CUresult destroy_orphan(const ReservedSpan<T>& memory) noexcept {
    return destroy(memory);
  }
};

}  // namespace detail
CUDALOAD_END_NAMESPACE
