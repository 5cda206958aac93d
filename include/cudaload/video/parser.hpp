/** @file
 *  The parser, which finds the pictures in a stream. It needs no context. Use each one on one
 *  thread at a time. Failures are reported as error.hpp says.
 */
#pragma once

#include <cudaload/nvcuvid.h>

#include <cudaload/owner.hpp>
#include <cudaload/video/format.hpp>
#include <cudaload/video/packet.hpp>
#include <functional>
#include <limits>
#include <memory>

CUDALOAD_BEGIN_NAMESPACE
namespace video {

/** What a parser calls, on the thread that feeds it. Any may be empty. Once one has thrown or
 *  returned zero or false, none is called again until Parser::parse() or flush() has returned.
 */
struct ParserCallbacks {
  /** A sequence begins. Returns how many surfaces the decoder has. */
  std::function<unsigned(const CUVIDEOFORMAT&)> sequence;
  /** A picture is ready to decode. */
  std::function<bool(CUVIDPICPARAMS&)> decode;
  /** A picture is the next to show. Its surface may be reused as soon as this returns. */
  std::function<bool(const CUVIDPARSERDISPINFO&)> display;
};

namespace detail {

struct ParserTraits : OwnerTraits<HandleView<CUvideoparser>> {
  static constexpr bool in_context = false;
  static constexpr const char* call = "cuvidDestroyVideoParser";
  CUDALOAD_LOCAL static CUresult destroy(const View& parser) noexcept {
    return cuvidDestroyVideoParser(parser);
  }
};

// NVIDIA's parser carries on, and reports success, after a callback has failed.
struct ParserState {
  ParserCallbacks callbacks;
  bool busy = false;
  bool stopped = false;
  std::exception_ptr thrown;

  CUDALOAD_LOCAL ParserState() = default;
  CUDALOAD_LOCAL ~ParserState() = default;

  template <auto Member, typename Argument>
  CUDALOAD_LOCAL static int CUDAAPI call(void* user, Argument* argument) noexcept {
    auto& self = *static_cast<ParserState*>(user);
    if (self.stopped) return 0;
    if (argument == nullptr || !(self.callbacks.*Member)) return 1;
    int result = 0;
#if CUDALOAD_EXCEPTIONS
    try {
#endif
      result = static_cast<int>((self.callbacks.*Member)(*argument));
#if CUDALOAD_EXCEPTIONS
    } catch (...) {
      self.thrown = std::current_exception();
    }
#endif
    self.stopped = result == 0;
    return result;
  }
};

}  // namespace detail

/** Owns a parser and its callbacks. It cannot be released, because those would be lost. */
class Parser : public Owner<Parser, detail::ParserTraits> {
 public:
  CUDALOAD_OWNER(Parser);
  /** Owns nothing. */
  CUDALOAD_LOCAL Parser() = default;

  /** `display_delay` is how many more pictures are decoded before each is shown. Damaged pictures
   *  are passed on too. It is an error if the driver has no parser for the codec.
   */
  CUDALOAD_LOCAL Parser(Codec codec, ParserCallbacks callbacks, unsigned display_delay = 0,
                        Caller caller = Caller::here())
      : state_(std::make_unique<detail::ParserState>()) {
    state_->callbacks = std::move(callbacks);
    CUVIDPARSERPARAMS parameters{};
    parameters.CodecType = static_cast<cudaVideoCodec>(codec);
    parameters.ulMaxNumDecodeSurfaces = 1;
    parameters.ulErrorThreshold = 100;
    parameters.ulMaxDisplayDelay = display_delay;
    parameters.pUserData = state_.get();
    parameters.pfnSequenceCallback = detail::ParserState::call<&ParserCallbacks::sequence>;
    parameters.pfnDecodePicture = detail::ParserState::call<&ParserCallbacks::decode>;
    parameters.pfnDisplayPicture = detail::ParserState::call<&ParserCallbacks::display>;
    CUvideoparser parser = nullptr;
    if (CUDALOAD_CALL(cuvidCreateVideoParser(&parser, &parameters),
                      {"The codec is ", name(codec), "."})) {
      own(caller, parser);
    }
  }
  View release() = delete;

  /** Parses the bytes. Throws what a callback threw, and is false if one refused. NVIDIA's parser
   *  takes only the packet's `timestamp` and `ends_picture`, and gives the times back in
   *  rising order.
   */
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool parse(const Packet& packet,
                                              Caller caller = Caller::here()) {
    if (packet.size == 0) return true;
    if (packet.data == nullptr || packet.size > std::numeric_limits<std::int32_t>::max()) {
      return CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "parse", "A packet of ", packet.size,
                             " bytes is null or larger than 2 GiB.");
    }
    CUVIDSOURCEDATAPACKET raw{};
    if (packet.timestamp) raw.flags |= CUVID_PKT_TIMESTAMP;
    if (packet.ends_picture) raw.flags |= CUVID_PKT_ENDOFPICTURE;
    raw.payload = static_cast<const unsigned char*>(packet.data);
    raw.payload_size = static_cast<decltype(raw.payload_size)>(packet.size);
    raw.timestamp = packet.timestamp.value_or(0);
    return send(raw, caller);
  }

  /** Ends the stream, which passes on the pictures that are left. Fails as parse() does. */
  CUDALOAD_MUST_USE CUDALOAD_LOCAL bool flush(Caller caller = Caller::here()) {
    CUVIDSOURCEDATAPACKET raw{};
    raw.flags = CUVID_PKT_ENDOFSTREAM;
    return send(raw, caller);
  }

 private:
  CUDALOAD_LOCAL bool send(CUVIDSOURCEDATAPACKET& packet, Caller caller) {
    if (!*this) return CUDALOAD_REFUSE(CUDA_ERROR_INVALID_HANDLE, "parse", "The parser is empty.");
    if (!state_) return CUDALOAD_CALL(cuvidParseVideoData(get(), &packet));  // It was adopted.
    if (std::exchange(state_->busy, true)) {
      return CUDALOAD_REFUSE(CUDA_ERROR_ILLEGAL_STATE, "parse", "Called from its own callback.");
    }
    const CUresult result = cuvidParseVideoData(get(), &packet);
    state_->busy = false;
    const bool stopped = std::exchange(state_->stopped, false);
    if (state_->thrown) std::rethrow_exception(std::exchange(state_->thrown, nullptr));
    return !stopped &&
           cudaload::detail::check({"cuvidParseVideoData", caller.file, caller.line}, result);
  }

  std::unique_ptr<detail::ParserState> state_;
};

}  // namespace video
CUDALOAD_END_NAMESPACE
