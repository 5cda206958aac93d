/** @file
 *  Device memory that grows in place. Failures are reported as error.hpp says; owner.hpp has the
 *  rules for threads.
 */
#pragma once

#include <cudaload/detail/reservation.hpp>

CUDALOAD_BEGIN_NAMESPACE

/** Owns a range of addresses, and puts device memory behind as much of it as is in use. Growing
 *  copies nothing, and pointers and queued work stay valid. It needs a device with virtual memory
 *  management. It cannot be released or adopted.
 */
template <typename T>
class GrowingBuffer : public Owner<GrowingBuffer<T>, detail::ReservationTraits<T>> {
 public:
  CUDALOAD_OWNER(GrowingBuffer);
  CUDALOAD_NO_PART_OF_TEMPORARY(GrowingBuffer);
  /** Owns nothing. */
  CUDALOAD_LOCAL GrowingBuffer() = default;

  /** Reserves addresses for up to `most` elements on the current context's device. That takes no
   *  memory, and the size is zero.
   */
  CUDALOAD_LOCAL explicit GrowingBuffer(std::size_t most, Caller caller = Caller::here()) {
    if (auto* range = detail::Reservation::make(detail::bytes_for<T>(most, caller), caller))
      this->own(caller, {range, 0, most});
    this->expect(most != 0);
  }

  /** The most elements that it can have. */
  [[nodiscard]] CUDALOAD_LOCAL std::size_t max_size() const noexcept { return this->most_; }

  /** Sets the number of elements. New ones are not initialized, and shrinking keeps the memory.
   *  After a failure it is as it was. No other thread may use this object meanwhile.
   */
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool resize(std::size_t count, Caller caller = Caller::here()) {
    if (detail::has_failed(*this)) return detail::refuse_failed("resize", caller);
    if (count > max_size()) {
      return CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "resize", count,
                             " elements are more than the ", max_size(), " that were reserved.");
    }
    if (this->range_ == nullptr) return true;
    if (!this->range_->back(count * sizeof(T), caller)) return false;
    this->as_view() = {this->range_, count, max_size()};
    return true;
  }

 private:
  using GrowingBuffer::Owner::adopt;
  using GrowingBuffer::Owner::release;
};

CUDALOAD_END_NAMESPACE
