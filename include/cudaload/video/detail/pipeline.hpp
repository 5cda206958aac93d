// The inside of a Decoder: it joins a feeder, a parser and a hardware decoder.
#pragma once

#include <cudaload/video/detail/clock.hpp>
#include <cudaload/video/detail/frame_feeders.hpp>
#include <cudaload/video/detail/h264.hpp>
#include <cudaload/video/detail/hardware.hpp>
#include <cudaload/video/detail/hevc.hpp>
#include <cudaload/video/detail/lineage.hpp>
#include <cudaload/video/detail/mpeg.hpp>
#include <cudaload/video/detail/splitter.hpp>
#include <cudaload/video/parser.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

CUDALOAD_LOCAL inline std::unique_ptr<Feeder> make_feeder(Codec codec, const Outlet& outlet) {
  const auto split = [&](auto syntax) {
    return std::make_unique<Splitter>(outlet, std::move(syntax));
  };
  switch (codec) {
    case Codec::mpeg1:
    case Codec::mpeg2: return split(std::make_unique<Mpeg2Syntax>());
    case Codec::mpeg4: return split(std::make_unique<Mpeg4Syntax>());
    case Codec::vc1: return split(std::make_unique<Vc1Syntax>());
    case Codec::hevc: return split(std::make_unique<HevcSyntax>());
    case Codec::jpeg: return std::make_unique<JpegFeeder>(outlet);
    case Codec::vp8: return std::make_unique<Vp8Feeder>(outlet);
    case Codec::vp9: return std::make_unique<Vp9Feeder>(outlet);
    case Codec::av1: return std::make_unique<Av1Feeder>(outlet);
    default: return split(std::make_unique<H264Syntax>());
  }
}

// Keeps a stream alive, and waits for it in the end.
struct CUDALOAD_LOCAL DrainTraits : OwnerTraits<StreamView> {
  static constexpr const char* call = "cuStreamSynchronize";
  static CUresult destroy(const View& stream) noexcept { return cuStreamSynchronize(stream); }
};
struct CUDALOAD_LOCAL Drain : Owner<Drain, DrainTraits> {
  using Owner::Owner;
};

// Its stream is never null, so it does not matter which default stream a source file has. The
// parser runs with no delay, so that the feeder knows what each callback is about, and frames wait
// here.
class CUDALOAD_LOCAL Pipeline {
 public:
  using Sink = std::function<bool(const FrameView&)>;

  Caller caller;  // Of the Decoder's function that is running.

  Pipeline(Codec codec, CUstream stream, unsigned delay, Size reserve, Caller made_by)
      : caller(made_by), codec_(codec), delay_(delay), lineage_(codec), hardware_(reserve, caller) {
    if (stream == nullptr) own_stream_ = Stream(caller);
    if (stream == nullptr) stream = own_stream_.get();
    stream_ = Drain::adopt(stream, nullptr, {stream}, caller);
  }
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  [[nodiscard]] CUcontext context() const noexcept { return stream_.owning_context(); }

  // Forgets the stream, and keeps the hardware decoder for the next one.
  bool restart() {
    ParserCallbacks callbacks;
    callbacks.sequence = [this](const CUVIDEOFORMAT& format) { return begin(format); };
    callbacks.decode = [this](CUVIDPICPARAMS& picture) { return decode(picture); };
    callbacks.display = [this](const CUVIDPARSERDISPINFO& picture) { return show(picture, true); };
    Outlet outlet;
    outlet.parse = [this](std::string_view bytes, bool ends_picture) {
      if (state_.priming) return prime(bytes);
      Packet packet(bytes);
      packet.ends_picture = ends_picture;
      return parser_.parse(packet, caller);
    };
    outlet.check_size = [this](Size size) { return check_size(size); };
    outlet.show_again = [this](int surface) { return show({surface, 1, 0, 0, 0}, false); };
    feeder_ = make_feeder(codec_, outlet);
    lineage_ = Lineage(codec_);
    state_ = {};
    parser_ = Parser(codec_, std::move(callbacks), 0, caller);
    return static_cast<bool>(parser_);
  }

  // Forgets the place in the stream, but not its headers, which may never come again.
  bool seek() {
    const std::string headers = feeder_ ? feeder_->headers() : std::string();
    const bool was_playing = state_.resumed || lineage_.started();
    if (!restart()) return false;
    Packet packet(headers);
    packet.ends_picture = true;
    state_.priming = true;
    // Headers that the parser refuses were damaged, and the stream may yet bring good ones.
    if (!feeder_->feed(packet) && !restart()) return false;
    state_.priming = false;
    state_.resumed = was_playing;
    return true;
  }

  bool feed(const Packet& packet, const Sink& sink) {
    sink_ = &sink;
    if (packet.data == nullptr && packet.size != 0)
      return parser_.parse(packet, caller);  // It refuses.
    state_.bytes += packet.size;
    return feeder_->feed(packet);
  }

  bool finish(const Sink& sink) {
    sink_ = &sink;
    if (!feeder_->finish() || !parser_.flush(caller) || !deliver_down_to(0)) return false;
    // A seek may land after the last key frame.
    if (state_.bytes == 0 || lineage_.started() || (state_.resumed && feeder_->saw_picture())) {
      return restart();
    }
    if (state_.sequence && !supported(*state_.sequence)) return false;
    return CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "flush", "There is no ", name(codec_),
                           " picture in the ", state_.bytes,
                           " bytes of input that decoding can start from. Check the codec. ",
                           "A container such as MP4 needs a Source.");
  }

 private:
  // What a surface holds.
  struct Picture {
    Sequence sequence;
    Facts facts;
    Marks marks;
    bool complete = false;  // False if it needs pictures from before the start.
  };
  // A frame that is due, and waits while the hardware works ahead.
  struct Waiting {
    CUVIDPARSERDISPINFO picture;
    Colour container;
    bool damaged = false;  // The packet that shows it was, which need not be the one that held it.
  };
  struct StreamState {
    std::uint64_t bytes = 0;
    bool priming = false;
    bool resumed = false;
    Size checked;
    std::optional<Sequence> sequence;
    bool sequence_is_new = false;
    std::array<std::optional<Picture>, most_surfaces> surfaces;
    std::deque<Waiting> waiting;
    Clock clock;
  };

  bool prime(std::string_view headers) noexcept {
    CUVIDSOURCEDATAPACKET packet{};
    packet.payload = reinterpret_cast<const unsigned char*>(headers.data());
    packet.payload_size = static_cast<decltype(packet.payload_size)>(headers.size());
    return cuvidParseVideoData(parser_, &packet) == CUDA_SUCCESS;
  }

  // The driver takes as long to answer as to decode several pictures.
  std::optional<Capabilities> limits_for(Format format) {
    for (const Capabilities& known : limits_) {
      if (known.format == format) return known;
    }
    const auto found = query(format, caller);
    if (found) limits_.push_back(*found);
    return found;
  }

  std::optional<Capabilities> supported(Sequence& sequence) {
    const auto limits = limits_for(sequence.format());
    return limits && check_support(sequence, *limits, caller) ? limits : std::nullopt;
  }

  bool check_size(Size size) {
    if (std::exchange(state_.checked, size) == size) return true;
    const auto limits = limits_for({codec_});
    if (!limits) return false;
    const bool within =
        size.width <= limits->max_size.width && size.height <= limits->max_size.height;
    return within || !limits->supported || reject_size(name(codec_), size, *limits, caller);
  }

  // What it means for the hardware depends on the picture that follows.
  unsigned begin(const CUVIDEOFORMAT& format) {
    Sequence next{format};
    // Old drivers do not say how many surfaces a stream needs.
    const unsigned needed =
        format.min_num_decode_surfaces != 0 ? format.min_num_decode_surfaces : 20;
    next.surfaces = std::min(needed + delay_, most_surfaces);
    if (hardware_.has_room_for(next)) next.surfaces = hardware_.surfaces();
    state_.sequence = next;
    state_.sequence_is_new = true;
    return next.surfaces;
  }

  bool prepare_hardware(const CUVIDPICPARAMS& picture, const Facts& facts) {
    Sequence& next = *state_.sequence;
    // AV1 says at a key frame how large its pictures may become.
    const bool key =
        !lineage_.started() || (codec_ == Codec::vp9 ? facts.closed : picture.intra_pic_flag != 0);
    const bool cramped = key && !hardware_.was_asked_for(facts.largest);
    if (!std::exchange(state_.sequence_is_new, false) && !cramped && hardware_.is_set_for(next)) {
      return true;
    }
    const auto limits = supported(next);
    if (!limits) return false;
    if (!cramped && hardware_.is_set_for(next)) return true;
    if (!deliver_down_to(0) || !settle(std::nullopt) || !wait()) return false;
    if (!cramped && hardware_.has_room_for(next)) return hardware_.resize(next);
    if (!key && codec_ == Codec::vp9) return hardware_.grow(next, *limits);
    if (!key && codec_ == Codec::av1) {
      return hardware_.reject_growth(next, "beyond what this GPU or driver can keep room for");
    }
    for (auto& held : state_.surfaces) {
      if (held && held->complete) held.reset();
    }
    return hardware_.rebuild(next, facts.largest, *limits);
  }

  [[nodiscard]] bool check_surface(int surface) const {
    return (state_.sequence && static_cast<unsigned>(surface) < state_.sequence->surfaces) ||
           CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "decode",
                           "The stream is damaged: a picture belongs to no sequence.");
  }

  std::optional<Picture>& picture_in(int surface) noexcept {
    return state_.surfaces[static_cast<unsigned>(surface)];
  }

  // The parser takes a surface back once it has said to show it.
  bool vacate(int surface) {
    const auto uses = [&](const Waiting& each) { return each.picture.picture_index == surface; };
    while (std::any_of(state_.waiting.begin(), state_.waiting.end(), uses)) {
      if (!deliver_down_to(state_.waiting.size() - 1)) return false;
    }
    return settle(surface);
  }

  bool decode(CUVIDPICPARAMS& picture) {
    const int surface = picture.CurrPicIdx;
    if (!check_surface(surface)) return false;
    const auto [facts, marks] = feeder_->decoding(
        {reinterpret_cast<const char*>(picture.pBitstreamData), picture.nBitstreamDataLen},
        surface);
    const bool second_field = picture.second_field != 0 && picture_in(surface);
    if ((second_field && !lineage_.started()) || !lineage_.admits(picture, facts)) {
      picture_in(surface) = Picture{};
      return true;
    }
    if (!second_field && (!prepare_hardware(picture, facts) || !vacate(surface))) return false;
    if (codec_ == Codec::av1 && !vacate(av1_surface_without_grain(picture))) return false;
    const bool complete = lineage_.add(picture, facts, marks.damaged);
    if (!second_field) picture_in(surface) = Picture{*state_.sequence, facts, marks, complete};
    return hardware_.decode(picture, facts.closed);
  }

  // Trades a decoding time for the earliest among the pictures that have not been shown.
  void take_earliest_time(Marks& marks) noexcept {
    const auto trades = [](const Marks& each) {
      return each.stamped_in_decoding_order && each.timestamp;
    };
    if (!trades(marks)) return;
    for (auto& other : state_.surfaces) {
      if (other && trades(other->marks) && other->marks.timestamp < marks.timestamp) {
        other->marks.timestamp.swap(marks.timestamp);
      }
    }
  }

  bool show(CUVIDPARSERDISPINFO picture, bool by_parser) {
    if (static_cast<unsigned>(picture.picture_index) >= most_surfaces ||
        !picture_in(picture.picture_index)) {
      return CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "decode",
                             "The stream is damaged: it shows a picture that it does not have.");
    }
    Picture& shown = *picture_in(picture.picture_index);
    take_earliest_time(shown.marks);
    const Marks marks = feeder_->showing(shown.marks);
    shown.marks.timestamp.reset();
    picture.timestamp = state_.clock.time(
        marks.timestamp, by_parser ? std::optional<std::int64_t>(picture.timestamp) : std::nullopt);
    if (marks.hidden || !shown.complete) return true;
    // VP9 and AV1 can show a picture from before a change of size.
    if (!hardware_.is_set_for(shown.sequence)) {
      if (!deliver_down_to(0) || !settle(std::nullopt) || !wait()) return false;
      if (!hardware_.resize(shown.sequence)) return false;
    }
    state_.waiting.push_back({picture, marks.colour, marks.damaged});
    return deliver_down_to(delay_);
  }

  bool deliver_down_to(std::size_t count) {
    for (; state_.waiting.size() > count; state_.waiting.pop_front()) {
      if (!deliver(state_.waiting.front())) return false;
    }
    return true;
  }

  bool deliver(const Waiting& due) {
    const int surface = due.picture.picture_index;
    const Picture& picture = *picture_in(surface);
    MappedFrame mapped(hardware_.decoder(), due.picture, stream_, caller);
    if (!mapped || (own_stream_ && !wait()) || !settle(surface)) return false;
    FrameView frame = picture.sequence.view(mapped, picture.facts.crop);
    const Colour colour = picture.sequence.colour(picture.facts.colour, due.container);
    frame.colour_matrix = colour.matrix;
    frame.full_range = colour.full_range;
    frame.timestamp = due.picture.timestamp;
    frame.progressive = due.picture.progressive_frame != 0;
    frame.integrity = due.damaged ? Integrity::damaged : lineage_.verdict(surface);
    frame.stream = stream_;
    return (*sink_)(frame) && mapped.close(caller);
  }

  bool wait() { return CUDALOAD_CALL(cuStreamSynchronize(stream_)); }

  bool settle(std::optional<int> up_to) {
    return lineage_.settle(up_to, [this](int surface) -> std::optional<Integrity> {
      cuvidDecodeStatus status = hardware_.decoder().status(surface, caller);
      if (status == cuvidDecodeStatus_InProgress) {
        // Mapping is the only way to wait for a picture.
        MappedFrame mapped(hardware_.decoder(), {surface, 1, 0, 0, 0}, stream_, caller);
        if (!mapped || !wait() || !mapped.close(caller)) return std::nullopt;
        status = hardware_.decoder().status(surface, caller);
      }
      if (status == cuvidDecodeStatus_Success) return Integrity::intact;
      if (status == cuvidDecodeStatus_Error_Concealed) return Integrity::concealed;
      return status == cuvidDecodeStatus_Error ? Integrity::damaged : Integrity::unknown;
    });
  }

  Codec codec_;
  unsigned delay_;
  std::vector<Capabilities> limits_;
  std::unique_ptr<Feeder> feeder_;
  Lineage lineage_;
  StreamState state_;
  const Sink* sink_ = nullptr;
  Stream own_stream_{no_handle};
  Hardware hardware_;
  Drain stream_;  // After the hardware decoder, so that it is waited for first.
  Parser parser_;
};

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
