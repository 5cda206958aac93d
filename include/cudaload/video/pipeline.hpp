// The inside of a Decoder: it joins a parser to a hardware decoder, which follows the stream.
#pragma once

#include <cudaload/detail/optional_calls.hpp>
#include <cudaload/video/parser.hpp>
#include <cudaload/video/sequence.hpp>
#include <cudaload/video/sps_scanner.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

inline cudaload::detail::OptionalCall has_reconfigure("cuvidReconfigureDecoder");

// Keeps a stream alive, and waits for it in the end.
struct DrainTraits : OwnerTraits<StreamView> {
  static constexpr const char* call = "cuStreamSynchronize";
  static CUresult destroy(const View& stream) noexcept { return cuStreamSynchronize(stream); }
};
struct Drain : Owner<Drain, DrainTraits> {
  using Owner::Owner;
};

// Its stream is never null, so it does not matter which default stream a source file has.
class Pipeline {
 public:
  using Sink = std::function<bool(const FrameView&)>;
  static constexpr unsigned most_surfaces = 32;

  Pipeline(Codec codec, CUstream stream, unsigned delay, Size reserve)
      : codec_(codec), delay_(delay), reserve_(reserve), scanner_(codec) {
    if (stream == nullptr) own_stream_ = Stream();
    if (stream == nullptr) stream = own_stream_.get();
    stream_ = Drain::adopt(stream, nullptr, {stream});
  }
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  [[nodiscard]] CUcontext context() const noexcept { return stream_.owning_context(); }

  // Forgets the stream, and keeps the hardware decoder for the next one.
  bool restart() {
    ParserCallbacks callbacks;
    callbacks.sequence = [this](const CUVIDEOFORMAT& format) { return begin(format); };
    callbacks.decode = [this](CUVIDPICPARAMS& picture) { return decode(picture); };
    callbacks.display = [this](const CUVIDPARSERDISPINFO& picture) { return show(picture); };
    parser_ = Parser(codec_, std::move(callbacks), delay_);
    scanner_ = SpsScanner(codec_);
    stream_state_ = {};
    return static_cast<bool>(parser_);
  }

  bool feed(Packet packet, const Sink& sink) {
    sink_ = &sink;
    if (packet.data == nullptr) return parser_.parse(packet);
    // Where a stream may be cut, short pieces keep a failure from costing the rest of a long input.
    const bool whole_frames = codec_ == Codec::vp8 || codec_ == Codec::vp9 || codec_ == Codec::av1;
    const std::size_t longest = whole_frames ? packet.size : std::size_t{1} << 24U;
    stream_state_.bytes += packet.size;
    while (packet.size != 0) {
      const auto* bytes = static_cast<const std::uint8_t*>(packet.data);
      Packet piece = packet;
      piece.size = scanner_.scan(bytes, std::min(packet.size, longest));
      piece.ends_picture = packet.ends_picture && piece.size == packet.size;
      if (!parser_.parse(piece) || !check_largest()) return false;
      stream_state_.next_margin = scanner_.margin();
      packet.data = bytes + piece.size;
      packet.size -= piece.size;
      packet.timestamp.reset();
    }
    return true;
  }

  bool finish(const Sink& sink) {
    sink_ = &sink;
    if (!parser_.flush()) return false;
    if (stream_state_.bytes != 0 && !stream_state_.shown) {
      return CUDALOAD_REJECT(CUDA_ERROR_INVALID_VALUE, "flush", "There is no ", name(codec_),
                             " picture in the ", stream_state_.bytes,
                             " bytes of input. Check the codec. ",
                             "A container such as MP4 needs a Source.");
    }
    return restart();
  }

 private:
  struct StreamState {
    std::uint64_t bytes = 0;
    bool shown = false;
    Size largest;
    Size margin;
    Size next_margin;
    std::array<std::optional<Size>, most_surfaces> margins;  // Of each surface that has a picture.
  };

  // The driver takes as long to answer as to decode several pictures.
  std::optional<Capabilities> limits_for(Format format) {
    for (const Capabilities& known : limits_) {
      if (known.format == format) return known;
    }
    const auto found = query(format);
    if (found) limits_.push_back(*found);
    return found;
  }

  bool check_largest() {
    const Size size = scanner_.largest();
    if (std::exchange(stream_state_.largest, size) == size) return true;
    const auto limits = limits_for({codec_});
    if (!limits) return false;
    const bool within =
        size.width <= limits->max_size.width && size.height <= limits->max_size.height;
    return within || !limits->supported || reject_size(name(codec_), size, *limits);
  }

  // The parser has shown every earlier picture by now.
  unsigned begin(const CUVIDEOFORMAT& format) {
    Sequence next{format};
    const auto limits = limits_for(next.format());
    if (!limits || !check_support(next, *limits)) return 0;
    // Old drivers do not say how many surfaces a stream needs.
    const unsigned needed =
        format.min_num_decode_surfaces != 0 ? format.min_num_decode_surfaces : 20;
    next.surfaces = std::min(needed + delay_, most_surfaces);
    stream_state_.margin = stream_state_.next_margin;

    const bool fits =
        hardware_ && next.format() == sequence_.format() && next.surfaces <= sequence_.surfaces &&
        next.coded().width <= reserved_.width && next.coded().height <= reserved_.height;
    if (fits) next.surfaces = sequence_.surfaces;
    if (!(fits && next.coded() == sequence_.coded()) && !rebuild(next, *limits, fits)) return 0;
    sequence_ = next;
    return next.surfaces;
  }

  bool rebuild(const Sequence& next, const Capabilities& limits, bool in_place) {
    // Queued work may still read the old frames.
    if (!CUDALOAD_CHECK(cuStreamSynchronize(stream_))) return false;
    if (in_place && has_reconfigure) {
      return hardware_.reconfigure(next.geometry<CUVIDRECONFIGUREDECODERINFO>());
    }
    reserved_ = {std::max(next.coded().width, reserve_.width),
                 std::max(next.coded().height, reserve_.height)};
    if (!limits.fits(reserved_)) reserved_ = next.coded();
    stream_state_.margins = {};
    if (!hardware_.close()) return false;
    hardware_ = PictureDecoder(next.create_info(reserved_));
    return static_cast<bool>(hardware_);
  }

  bool check_surface(int surface) const {  // NOLINT(*-nodiscard)
    return (hardware_ && static_cast<unsigned>(surface) < sequence_.surfaces) ||
           CUDALOAD_REJECT(CUDA_ERROR_INVALID_VALUE, "decode",
                           "The stream is damaged: a picture belongs to no sequence.");
  }

  bool decode(CUVIDPICPARAMS& picture) {
    if (!check_surface(picture.CurrPicIdx)) return false;
    // The parser begins no sequence for a change of margin alone.
    if (picture.intra_pic_flag != 0) stream_state_.margin = stream_state_.next_margin;
    stream_state_.margins[static_cast<std::size_t>(picture.CurrPicIdx)] = stream_state_.margin;
    return hardware_.decode(picture);
  }

  bool show(const CUVIDPARSERDISPINFO& picture) {
    if (!check_surface(picture.picture_index)) return false;
    const auto& margin = stream_state_.margins[static_cast<std::size_t>(picture.picture_index)];
    if (!margin) {
      return CUDALOAD_REJECT(CUDA_ERROR_INVALID_VALUE, "decode",
                             "The stream is damaged: it shows a picture that it does not have.");
    }
    MappedFrame mapped(hardware_, picture, stream_);
    if (!mapped || (own_stream_ && !CUDALOAD_CHECK(cuStreamSynchronize(stream_)))) return false;
    cuvidDecodeStatus status = hardware_.status(picture.picture_index);
    if (status == cuvidDecodeStatus_InProgress) {
      if (!CUDALOAD_CHECK(cuStreamSynchronize(stream_))) return false;
      status = hardware_.status(picture.picture_index);
    }
    FrameView frame = sequence_.view(mapped, *margin);
    frame.timestamp = picture.timestamp;
    frame.progressive = picture.progressive_frame != 0;
    frame.stream = stream_;
    if (status == cuvidDecodeStatus_Success) frame.integrity = Integrity::intact;
    if (status == cuvidDecodeStatus_Error_Concealed) frame.integrity = Integrity::concealed;
    if (status == cuvidDecodeStatus_Error) frame.integrity = Integrity::damaged;
    stream_state_.shown = true;
    return (*sink_)(frame) && mapped.close();
  }

  Codec codec_;
  unsigned delay_;
  Size reserve_;
  Size reserved_;
  std::vector<Capabilities> limits_;
  Sequence sequence_;
  SpsScanner scanner_;
  StreamState stream_state_;
  const Sink* sink_ = nullptr;
  Stream own_stream_{no_handle};
  PictureDecoder hardware_;
  Drain stream_;  // After the hardware decoder, so that it is waited for first.
  Parser parser_;
};

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
