/** @file
 *  The decoder's input.
 */
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudaload/video/format.hpp>
#include <iterator>
#include <optional>
#include <utility>

CUDALOAD_BEGIN_NAMESPACE
namespace video {

/** Compressed bytes that someone else owns. For VP8, VP9 and AV1 they are one frame. For the other
 *  codecs they are a piece, of any size, of the elementary stream.
 */
struct Packet {
  const void* data = nullptr;
  std::size_t size = 0;
  /** The time of the next picture that begins here. A Decoder gives it back with that picture's
   *  frame, whatever the order. A frame without one is timed from the frame before it and the frame
   *  rate, in units of 100 ns.
   */
  std::optional<std::int64_t> timestamp;
  /** Whether a picture ends with these bytes, which spares waiting for the next one to begin. */
  bool ends_picture = false;
  /** Whether pictures that begin here only serve to decode others, and give no frame. A container
   *  says so of what was trimmed.
   */
  bool hidden = false;
  /** Whether bytes are known to be missing or wrong. Every picture that the packet overlaps
   *  is then flawed(), or the next one if it overlaps none.
   */
  bool damaged = false;
  /** What the container says. Frames get it if the stream itself names no matrix. */
  Colour colour;
  /** Whether `timestamp` only tells the packet's place in the stream, as in AVI. Frames then get
   *  such times in rising order.
   */
  bool stamped_in_decoding_order = false;

  CUDALOAD_LOCAL Packet() = default;
  /** `count` bytes at `bytes`. */
  CUDALOAD_LOCAL Packet(const void* bytes, std::size_t count,
                        std::optional<std::int64_t> time = {}) noexcept
      : data(bytes), size(count), timestamp(time) {}
  /** The bytes of a vector, string or other contiguous container. */
  template <typename Bytes, typename = decltype(std::data(std::declval<const Bytes&>()))>
  CUDALOAD_LOCAL Packet(const Bytes& bytes, std::optional<std::int64_t> time = {}) noexcept
      : Packet(std::data(bytes), std::size(bytes) * sizeof(*std::data(bytes)), time) {}
};

}  // namespace video
CUDALOAD_END_NAMESPACE
