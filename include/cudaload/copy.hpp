/** @file
 *  Copies, with the destination first as in the C API. They are thread-safe, and report failures as
 *  error.hpp says.
 *
 *  Each side is a span, a buffer, a C array or a container such as `std::vector`; a PitchedSpan; or
 *  an array or a box of one. Element types and sizes must be the same, and the sides must not
 *  overlap. Linear memory stands for rows with no gap between them. Arrays are compared in bytes.
 */
#pragma once

#include <cudaload/detail/transfer.hpp>

CUDALOAD_BEGIN_NAMESPACE

/** Copies in the order of the default stream, and waits until the data has arrived, so that work
 *  on any stream can use it. stager.hpp has a faster way for large pageable memory.
 */
template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename To, typename From>
CUDALOAD_MUST_USE CUDALOAD_LOCAL bool copy(To&& to, const From& from,
                                           Caller caller = Caller::here()) {
  return detail::copy_views<PerThread>(detail::plain_view(to, caller),
                                       detail::plain_view(from, caller), {}, caller);
}

/** Queues the copy on a stream. Both sides must last until it is done. */
template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename To, typename From>
CUDALOAD_MUST_USE CUDALOAD_LOCAL bool copy(To&& to, const From& from, const StreamView& stream,
                                           Caller caller = Caller::here()) {
  return detail::usable(stream, "copy", caller) &&
         detail::copy_views<PerThread>(detail::plain_view(to, caller),
                                       detail::plain_view(from, caller), {true, stream}, caller);
}

/** Copies between the device memory of two contexts, and waits. It needs no peer access. */
template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename To, typename From>
CUDALOAD_MUST_USE CUDALOAD_LOCAL bool copy_peer(To&& to, const ContextView& to_context,
                                                const From& from, const ContextView& from_context,
                                                Caller caller = Caller::here()) {
  return detail::copy_views<PerThread>(detail::plain_view(to, caller),
                                       detail::plain_view(from, caller),
                                       {false, nullptr, true, to_context, from_context}, caller);
}

/** Queues that copy on a stream. */
template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename To, typename From>
CUDALOAD_MUST_USE CUDALOAD_LOCAL bool copy_peer(To&& to, const ContextView& to_context,
                                                const From& from, const ContextView& from_context,
                                                const StreamView& stream,
                                                Caller caller = Caller::here()) {
  return detail::usable(stream, "copy", caller) &&
         detail::copy_views<PerThread>(detail::plain_view(to, caller),
                                       detail::plain_view(from, caller),
                                       {true, stream, true, to_context, from_context}, caller);
}

/** The one element of a span, such as a module's global. It is an error if there are more or none.
 */
template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename T>
[[nodiscard]] CUDALOAD_LOCAL std::remove_const_t<T> read_value(const DeviceSpan<T>& from,
                                                               Caller caller = Caller::here()) {
  std::remove_const_t<T> value{};
  static_cast<void>(
      cudaload::copy<PerThread>(HostSpan<std::remove_const_t<T>>(&value, 1), from, caller));
  return value;
}

/** Sets the one element of a span. It is an error if there are more or none. */
template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename T>
CUDALOAD_MUST_USE CUDALOAD_LOCAL bool write_value(const DeviceSpan<T>& to,
                                                  const typename DeviceSpan<T>::value_type& value,
                                                  Caller caller = Caller::here()) {
  return cudaload::copy<PerThread>(to, HostSpan<const T>(&value, 1), caller);
}

CUDALOAD_END_NAMESPACE
