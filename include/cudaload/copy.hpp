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

/** Copies in the order of the default stream, and waits. As in the C API, a copy from pageable host
 *  memory to a device waits only until the source can be used again.
 */
template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename To, typename From>
bool copy(To&& to, const From& from) {
  return detail::copy_views<PerThread>(detail::plain_view(to), detail::plain_view(from), {});
}

/** Queues the copy on a stream. Both sides must last until it is done. */
template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename To, typename From>
bool copy(To&& to, const From& from, const StreamView& stream) {
  return detail::copy_views<PerThread>(detail::plain_view(to), detail::plain_view(from),
                                       {true, stream});
}

/** Copies between the device memory of two contexts, and waits. It needs no peer access. */
template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename To, typename From>
bool copy_peer(To&& to, const ContextView& to_context, const From& from,
               const ContextView& from_context) {
  return detail::copy_views<PerThread>(detail::plain_view(to), detail::plain_view(from),
                                       {false, nullptr, true, to_context, from_context});
}

/** Queues that copy on a stream. */
template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename To, typename From>
bool copy_peer(To&& to, const ContextView& to_context, const From& from,
               const ContextView& from_context, const StreamView& stream) {
  return detail::copy_views<PerThread>(detail::plain_view(to), detail::plain_view(from),
                                       {true, stream, true, to_context, from_context});
}

/** The one element of a span, such as a module's global. It is an error if there are more or none.
 */
template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename T>
[[nodiscard]] std::remove_const_t<T> read_value(const DeviceSpan<T>& from) {
  std::remove_const_t<T> value{};
  cudaload::copy<PerThread>(HostSpan<std::remove_const_t<T>>(&value, 1), from);
  return value;
}

/** Sets the one element of a span. It is an error if there are more or none. */
template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename T>
bool write_value(const DeviceSpan<T>& to, const typename DeviceSpan<T>::value_type& value) {
  return cudaload::copy<PerThread>(to, HostSpan<const T>(&value, 1));
}

CUDALOAD_END_NAMESPACE
