/** @file
 *  Setting every element of device, managed or pinned memory to one value, of any type. It is
 *  thread-safe, and reports failures as error.hpp says.
 */
#pragma once

#include <cudaload/detail/filling.hpp>

CUDALOAD_BEGIN_NAMESPACE

/** Queues the filling of a span, buffer or PitchedSpan on a stream. The value is copied at once. */
template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename Memory>
CUDALOAD_MUST_USE CUDALOAD_LOCAL bool fill(const Memory& memory,
                                           const typename Memory::element_type& value,
                                           const StreamView& stream,
                                           Caller caller = Caller::here()) {
  static_assert(!std::is_const_v<typename Memory::element_type>, "The destination is const.");
  if (detail::has_failed(memory) || detail::has_failed(stream))
    return detail::refuse_failed("fill", caller);
  return detail::fill_side<PerThread>(detail::side_of(memory, caller), &value, sizeof value, stream,
                                      caller);
}

/** Fills it in the order of the default stream, and waits. */
template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename Memory>
CUDALOAD_MUST_USE CUDALOAD_LOCAL bool fill(const Memory& memory,
                                           const typename Memory::element_type& value,
                                           Caller caller = Caller::here()) {
  const StreamView stream;
  const detail::Blocking blocking(!PerThread);
  return detail::may_block<PerThread>("fill", caller) &&
         cudaload::fill<PerThread>(memory, value, stream, caller) &&
         stream.synchronize<PerThread>(caller);
}

CUDALOAD_END_NAMESPACE
