/** @file
 *  Setting every element of device, managed or pinned memory to one value, of any type. It is
 *  thread-safe, and reports failures as error.hpp says.
 */
#pragma once

#include <cudaload/detail/filling.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace detail {

template <bool PerThread, typename Memory>
CUDALOAD_LOCAL bool fill_view(const Memory& memory, const typename Memory::element_type& value,
                              const StreamView& stream, Waits waits, Caller caller) {
  static_assert(!std::is_const_v<typename Memory::element_type>, "The destination is const.");
  if (has_failed(memory) || has_failed(stream)) return refuse_failed("fill", caller);
  return StreamUse<PerThread>(stream, waits, "fill", caller) &&
         fill_side<PerThread>(side_of(memory, caller), &value, sizeof value, stream, caller) &&
         (waits == Waits::no || CUDALOAD_CALL(cuStreamSynchronize(stream)));
}

}  // namespace detail

/** Queues the filling of a span, buffer or PitchedSpan on a stream. The value is copied at once. */
template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename Memory>
CUDALOAD_MUST_USE CUDALOAD_LOCAL bool fill(const Memory& memory,
                                           const typename Memory::element_type& value,
                                           const StreamView& stream,
                                           Caller caller = Caller::here()) {
  return detail::fill_view<PerThread>(memory, value, stream, detail::Waits::no, caller);
}

/** Fills it in the order of the default stream, and waits. */
template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename Memory>
CUDALOAD_MUST_USE CUDALOAD_LOCAL bool fill(const Memory& memory,
                                           const typename Memory::element_type& value,
                                           Caller caller = Caller::here()) {
  return detail::fill_view<PerThread>(memory, value, {}, detail::Waits::yes, caller);
}

CUDALOAD_END_NAMESPACE
