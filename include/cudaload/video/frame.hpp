/** @file
 *  Decoded frames in device memory. Any number of threads may read one. Failures are reported as
 *  error.hpp says.
 */
#pragma once

#include <cudaload/copy.hpp>
#include <cudaload/video/format.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace video {

/** What is known about a picture's data, and that of the pictures that it may be predicted from.
 *  The worst of them counts.
 */
enum class Integrity {
  unknown,    ///< The driver does not tell for this codec or GPU.
  intact,     ///< No error was found.
  concealed,  ///< It had errors, which were papered over.
  damaged,    ///< It had errors.
};

/** A cropped frame that someone else owns.
 *
 *  Samples of 8 bits take one byte. Deeper ones take two, with the value in the high bits. Plane 0
 *  is Y. In 4:2:0 and 4:2:2, plane 1 has U and V interleaved, as in NV12 and P010. In 4:4:4,
 *  planes 1 and 2 are U and V. The planes that a format does not have are empty.
 */
struct FrameView {
  Size size;
  Format format;
  std::array<PitchedSpan<const std::uint8_t>, 3> planes;  ///< Their widths are in bytes.
  std::int64_t timestamp = 0;                             ///< See Packet::timestamp.
  Integrity integrity = Integrity::unknown;
  bool progressive = true;     ///< False if it is two fields woven together.
  bool full_range = false;     ///< Whether samples span their whole range.
  unsigned colour_matrix = 2;  ///< As in ITU-T H.273: 1 is BT.709, 2 is not stated.
  CUstream stream = nullptr;   ///< The stream on which to queue work that reads it.

  /** Whether errors were found in it, or in a picture that it may be predicted from. */
  [[nodiscard]] CUDALOAD_LOCAL bool flawed() const noexcept {
    return integrity == Integrity::concealed || integrity == Integrity::damaged;
  }

  /** Its size with the planes one after another, and no padding. */
  [[nodiscard]] CUDALOAD_LOCAL std::size_t size_bytes() const noexcept {
    std::size_t total = 0;
    for (const auto& plane : planes) total += plane.extent().width * plane.extent().height;
    return total;
  }

  /** Copies it in that form to the start of a span, buffer or container, on the host or the device,
   *  and waits for the copy. It is an error if there is too little room.
   */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM, typename To>
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool copy_to(To&& to, Caller caller = Caller::here()) const {
    const auto room = cudaload::detail::as_span(to);
    static_assert(!std::is_const_v<typename decltype(room)::element_type>,
                  "The destination is const.");
    if (room.size_bytes() < size_bytes()) {
      return CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "copy_to", "A frame of ", size_bytes(),
                             " bytes does not fit in ", room.size_bytes(), ".");
    }
    CUdeviceptr next = room.get();
    for (const auto& plane : planes) {
      if (!plane) continue;
      const Extent extent = plane.extent();
      const PitchedSpan<std::uint8_t> packed(next, extent, extent.width, room.memory_type);
      if (!cudaload::copy<PerThread>(packed, plane, stream, caller)) return false;
      next += extent.width * extent.height;
    }
    return StreamView(stream).synchronize<PerThread>(caller);
  }
};

/** Owns a copy of a frame, which outlasts its decoder and is ready for any stream. */
class Frame : public FrameView {
 public:
  /** An empty frame. */
  CUDALOAD_LOCAL Frame() = default;
  CUDALOAD_LOCAL Frame(Frame&&) noexcept = default;
  CUDALOAD_LOCAL Frame& operator=(Frame&&) noexcept = default;
  CUDALOAD_LOCAL ~Frame() = default;
  /** Copies the frame to new memory in the current context. */
  template <bool PerThread = CUDALOAD_PER_THREAD_STREAM>
  CUDALOAD_LOCAL explicit Frame(const FrameView& from, Caller caller = Caller::here())
      : memory_(from.size_bytes(), caller) {
    if (!memory_ || !from.copy_to<PerThread>(memory_, caller)) return;
    FrameView::operator=(from);
    stream = nullptr;
    CUdeviceptr next = memory_.get();
    for (auto& plane : planes) {
      if (!plane) continue;
      plane = {next, plane.extent(), plane.extent().width};
      next += plane.extent().width * plane.extent().height;
    }
  }

  /** False if it was moved from, or the copy failed and nothing was thrown. */
  CUDALOAD_LOCAL explicit operator bool() const noexcept { return memory_ && planes[0]; }
  /** All the planes, one after another. */
  [[nodiscard]] CUDALOAD_LOCAL DeviceSpan<const std::uint8_t> bytes() const& noexcept {
    return memory_.view();
  }
  [[nodiscard]] DeviceSpan<const std::uint8_t> bytes() const&& = delete;

 private:
  DeviceBuffer<std::uint8_t> memory_;
};

}  // namespace video
CUDALOAD_END_NAMESPACE
