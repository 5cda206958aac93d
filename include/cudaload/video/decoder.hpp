/** @file
 *  A decoder that takes bytes and yields frames in device memory, in display order.
 */
#pragma once

#include <cudaload/video/pipeline.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace video {

/** Optional settings of a Decoder. */
struct DecoderOptions {
  /** With a stream, a frame is ready only for work queued there, and the host does not wait. With
   *  none, the decoder has its own, and a frame is complete when it is handed over.
   */
  CUstream stream = nullptr;
  /** How many pictures, up to 8, the hardware works ahead. Zero gives the lowest latency. */
  unsigned delay = 4;
  /** Room to keep for larger pictures, so that a change of size needs no new hardware decoder. */
  Size reserve;
};

/** Decodes one stream after another. It follows changes of size and format, and its memory does
 *  not grow with the input. Use it on one thread at a time, which needs no current context.
 *
 *  Failures are reported as error.hpp says. A format or size that the GPU cannot decode is
 *  `CUDA_ERROR_NOT_SUPPORTED`. Damaged input gives an error, or frames that are flawed(). After a
 *  failure or a callback's exception, frames are missing, so every call fails until reset().
 */
class Decoder {
 public:
  /** An empty decoder. */
  Decoder() = default;
  /** A decoder in the current context, which it keeps alive. */
  explicit Decoder(Codec codec, const DecoderOptions& options = {}) {
    if (options.delay > 8) {
      CUDALOAD_REJECT(CUDA_ERROR_INVALID_VALUE, "Decoder", "The delay is ", options.delay,
                      ", and may be at most 8.");
      return;
    }
    auto made =
        std::make_unique<detail::Pipeline>(codec, options.stream, options.delay, options.reserve);
    if (made->context() != nullptr && made->restart()) pipeline_ = std::move(made);
  }

  /** False if it is empty. */
  explicit operator bool() const noexcept { return pipeline_ != nullptr; }

  /** Decodes the bytes, and calls `on_frame(const FrameView&)` for each frame that is now due, with
   *  the decoder's context current. The frame is valid during that call, and for work that the call
   *  queues on its stream. What `on_frame` throws comes out of here, without crossing the driver.
   */
  template <typename OnFrame>
  bool decode(const Packet& packet, OnFrame&& on_frame) {
    return run("decode", [&] { return pipeline_->feed(packet, passing_to(on_frame)); });
  }
  /** Ends the stream, and hands over the frames that are left. Another stream may follow. It is an
   *  error if there was input but no picture in it.
   */
  template <typename OnFrame>
  bool flush(OnFrame&& on_frame) {
    return run("flush", [&] { return pipeline_->finish(passing_to(on_frame)); });
  }

  /** As the other decode(), but returns copies to keep. All of them are in memory at once. */
  [[nodiscard]] std::vector<Frame> decode(const Packet& packet) {
    std::vector<Frame> frames;
    run("decode", [&] { return pipeline_->feed(packet, copying_to(frames)); });
    return frames;
  }
  /** As the other flush(), but returns copies to keep. */
  [[nodiscard]] std::vector<Frame> flush() {
    std::vector<Frame> frames;
    run("flush", [&] { return pipeline_->finish(copying_to(frames)); });
    return frames;
  }

  /** Drops the stream and its waiting frames, as before a seek or after a failure. */
  bool reset() {
    if (state_ == State::failed) state_ = State::ready;
    return run("reset", [&] { return pipeline_->restart(); });
  }

 private:
  enum class State { ready, busy, failed };

  template <typename OnFrame>
  static detail::Pipeline::Sink passing_to(OnFrame& on_frame) {
    return [&on_frame](const FrameView& frame) {
      on_frame(frame);
      return true;
    };
  }

  // The frames' stream is never null, so either kind of default stream does the same.
  static detail::Pipeline::Sink copying_to(std::vector<Frame>& frames) {
    return [&frames](const FrameView& frame) {
      Frame copy(frame);
      return copy && frames.emplace_back(std::move(copy));
    };
  }

  template <typename Step>
  bool run(const char* operation, Step step) {
    if (!pipeline_) {
      return CUDALOAD_REJECT(CUDA_ERROR_INVALID_HANDLE, operation, "The decoder is empty.");
    }
    if (state_ != State::ready) {
      return CUDALOAD_REJECT(CUDA_ERROR_ILLEGAL_STATE, operation,
                             state_ == State::busy ? "The decoder was called from its own callback."
                                                   : "An earlier call failed. Call reset().");
    }
    struct Outcome {
      State& state;
      bool succeeded = false;
      ~Outcome() { state = succeeded ? State::ready : State::failed; }
    } outcome{state_};
    state_ = State::busy;
    const CurrentContext scope{ContextView(pipeline_->context())};
    outcome.succeeded = scope && step();
    return outcome.succeeded;
  }

  std::unique_ptr<detail::Pipeline> pipeline_;
  State state_ = State::ready;
};

}  // namespace video
CUDALOAD_END_NAMESPACE
