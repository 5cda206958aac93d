/** @file
 *  A decoder that takes bytes and yields frames in device memory, in display order.
 */
#pragma once

#include <cudaload/video/detail/pipeline.hpp>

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

/** Decodes one stream after another. It follows changes of size and format, and its memory is
 *  bounded however long the input is. Use it on one thread at a time, which needs no
 *  current context.
 *
 *  Failures are reported as error.hpp says. A format or size that the GPU cannot decode is
 *  `CUDA_ERROR_NOT_SUPPORTED`. Damaged input gives an error, or frames that are flawed(). After a
 *  failure or a callback's exception, frames are missing, so every call fails until reset().
 */
class Decoder {
 public:
  /** An empty decoder. */
  CUDALOAD_LOCAL Decoder() = default;
  CUDALOAD_LOCAL Decoder(Decoder&&) noexcept = default;
  CUDALOAD_LOCAL Decoder& operator=(Decoder&&) noexcept = default;
  CUDALOAD_LOCAL ~Decoder() = default;
  /** A decoder in the current context, which it keeps alive. */
  CUDALOAD_LOCAL explicit Decoder(Codec codec, const DecoderOptions& options = {},
                                  Caller caller = Caller::here()) {
    if (options.delay > 8) {
      CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "Decoder", "The delay is ", options.delay,
                      ", and may be at most 8.");
      return;
    }
    auto made = std::make_unique<detail::Pipeline>(codec, options.stream, options.delay,
                                                   options.reserve, caller);
    if (made->context() != nullptr && made->restart()) pipeline_.reset(made.release());
  }

  /** False if it is empty. */
  CUDALOAD_LOCAL explicit operator bool() const noexcept { return pipeline_ != nullptr; }

  /** Decodes the bytes, and calls `on_frame(const FrameView&)` for each frame that is now due, with
   *  the decoder's context current. The frame is valid during that call, and for work that the call
   *  queues on its stream. What `on_frame` throws comes out of here, without crossing the driver.
   */
  template <typename OnFrame,
            typename = std::enable_if_t<!std::is_same_v<std::decay_t<OnFrame>, Caller>>>
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool decode(const Packet& packet, OnFrame&& on_frame,
                                               Caller caller = Caller::here()) {
    return run("decode", caller, [&] { return pipeline().feed(packet, passing_to(on_frame)); });
  }
  /** Ends the stream, and hands over the frames that are left. Another stream may follow. It is an
   *  error if there was input but no picture to start from, unless reset() led past the last one.
   */
  template <typename OnFrame,
            typename = std::enable_if_t<!std::is_same_v<std::decay_t<OnFrame>, Caller>>>
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool flush(OnFrame&& on_frame, Caller caller = Caller::here()) {
    return run("flush", caller, [&] { return pipeline().finish(passing_to(on_frame)); });
  }

  /** As the other decode(), but returns copies to keep. All of them are in memory at once. */
  [[nodiscard]] CUDALOAD_LOCAL std::vector<Frame> decode(const Packet& packet,
                                                         Caller caller = Caller::here()) {
    std::vector<Frame> frames;
    run("decode", caller, [&] { return pipeline().feed(packet, copying_to(frames, caller)); });
    return frames;
  }
  /** As the other flush(), but returns copies to keep. */
  [[nodiscard]] CUDALOAD_LOCAL std::vector<Frame> flush(Caller caller = Caller::here()) {
    std::vector<Frame> frames;
    run("flush", caller, [&] { return pipeline().finish(copying_to(frames, caller)); });
    return frames;
  }

  /** Drops the waiting input and frames, as before a seek or after a failure. The stream's headers
   *  are kept, and frames come again from the next key frame.
   */
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool reset(Caller caller = Caller::here()) {
    if (state_ == State::failed) state_ = State::ready;
    return run("reset", caller, [&] { return pipeline().seek(); });
  }

 private:
  enum class State { ready, busy, failed };

  template <typename OnFrame>
  CUDALOAD_LOCAL static detail::Pipeline::Sink passing_to(OnFrame& on_frame) {
    return [&on_frame](const FrameView& frame) {
      on_frame(frame);
      return true;
    };
  }

  // The frames' stream is never null, so either kind of default stream does the same.
  CUDALOAD_LOCAL static detail::Pipeline::Sink copying_to(std::vector<Frame>& frames,
                                                          Caller caller) {
    return [&frames, caller](const FrameView& frame) {
      Frame copy(frame, caller);
      return copy && frames.emplace_back(std::move(copy));
    };
  }

  template <typename Step>
  CUDALOAD_LOCAL bool run(const char* operation, Caller caller, Step step) {
    if (!pipeline_) {
      return CUDALOAD_REFUSE(CUDA_ERROR_INVALID_HANDLE, operation, "The decoder is empty.");
    }
    if (state_ != State::ready) {
      return CUDALOAD_REFUSE(CUDA_ERROR_ILLEGAL_STATE, operation,
                             state_ == State::busy ? "The decoder was called from its own callback."
                                                   : "An earlier call failed. Call reset().");
    }
    struct Outcome {
      State& state;
      bool succeeded = false;
      ~Outcome() { state = succeeded ? State::ready : State::failed; }
    } outcome{state_};
    state_ = State::busy;
    pipeline().caller = caller;
    const CurrentContext scope{ContextView(pipeline().context()), caller};
    outcome.succeeded = scope && step();
    return outcome.succeeded;
  }

  // The pipeline's type is private to each module, which the type of a member may not be.
  struct Delete {
    CUDALOAD_LOCAL void operator()(void* made) const noexcept {
      delete static_cast<detail::Pipeline*>(made);
    }
  };
  CUDALOAD_LOCAL detail::Pipeline& pipeline() noexcept {
    return *static_cast<detail::Pipeline*>(pipeline_.get());
  }

  std::unique_ptr<void, Delete> pipeline_;
  State state_ = State::ready;
};

}  // namespace video
CUDALOAD_END_NAMESPACE
